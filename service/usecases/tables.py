"""Opening a table, sitting down at it, and leaving it."""

import hashlib
import secrets
import uuid
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from domain import registry
from domain.audit.receipt import Receipt
from domain.game.log_format.commands import (
    BotLevel,
    CancelGame,
    Command,
    CreateGame,
    LeaveSeat,
    Resign,
    SeatBots,
    TakeSeat,
)
from domain.game.log_format.options import recorded_options
from domain.game.state import Game
from domain.game.views.game import GameView
from domain.refusal import Illegal
from service.errors import Malformed
from service.play.referee import Referee
from service.receipt_signer import Signer
from service.usecases.access import GameAccess
from service.usecases.actor import Actor
from service.usecases.quotas import Quotas
from service.usecases.repeats import Repeats
from service.usecases.rulesets import unknown_ruleset


class TableSettings(Struct, frozen=True):
    ruleset: str
    seat_count: int
    options: dict[str, Any]
    private: bool
    move_seconds: int


class SeatedGame(GameView, frozen=True):
    """A game, with the receipt for sitting down at it."""

    receipt: Receipt
    """Covers your seat and your seed. Keep it."""


@dataclass
class Tables:
    _access: GameAccess
    _referee: Referee
    _repeats: Repeats
    _quotas: Quotas
    _signer: Signer

    async def create(self, actor: Actor, settings: TableSettings, idempotency_key: bytes | None) -> GameView:
        ruleset = registry.current().get(settings.ruleset)
        if ruleset is None:
            raise Illegal("unknown_ruleset", unknown_ruleset(settings.ruleset))
        try:
            options = recorded_options(ruleset, settings.options)
        except msgspec.ValidationError as error:
            raise Malformed("invalid_body", f"`options` does not fit {ruleset.title}: {error}.") from None
        me = actor.me.id
        game_id = _game_id(me, idempotency_key)
        await self._quotas.require_room_for_game(me, game_id)
        wanted = (ruleset.id, settings.seat_count, options, settings.private, settings.move_seconds)
        game = (
            await self._referee.create(CreateGame(game_id, me, ruleset.id, ruleset.version, *wanted[1:]))
        ).game
        setup = game.setup
        if (setup.ruleset, setup.seat_count, setup.options, setup.private, setup.move_seconds) != wanted:
            raise Illegal("idempotency_key_reused", "You have used this Idempotency-Key with another body.")
        return await self._access.show(actor, game)

    async def cancel(self, actor: Actor, game_id: str) -> GameView:
        return await self._command(actor, game_id, CancelGame(actor.me.id))

    async def sit_down(self, actor: Actor, game_id: str, seat: int | None, seed: str | None) -> SeatedGame:
        """A repeat gives the game as it is now, with the first receipt."""
        me = actor.me.id
        await self._quotas.require_room_for_game(me, game_id)
        command = TakeSeat(me, seat, seed)
        sitting = await self._access.submit(actor, game_id, command)
        game = sitting.head.game
        if not sitting.records:
            sitting = await self._repeats.first_time(
                game, lambda c: isinstance(c, TakeSeat) and c.player_id == me
            )
        receipt = await self._signer.sign(sitting.head, command)
        return SeatedGame(*astuple(await self._access.show(actor, game)), receipt=receipt)  # type: ignore[misc]

    async def stand_up(self, actor: Actor, game_id: str) -> GameView:
        def plan(game: Game) -> Command:
            if (
                actor.me.id not in game.stood_up
            ):  # Standing up from a private game must be safe to repeat too.
                actor.admit_to(game)
            return LeaveSeat(actor.me.id)

        return await self._access.show(actor, (await self._referee.submit(game_id, plan)).head.game)

    async def seat_bots(self, actor: Actor, game_id: str, level: BotLevel) -> GameView:
        return await self._command(actor, game_id, SeatBots(actor.me.id, level))

    async def resign(self, actor: Actor, game_id: str) -> GameView:
        return await self._command(actor, game_id, Resign(actor.me.id))

    async def _command(self, actor: Actor, game_id: str, command: Command) -> GameView:
        return await self._access.show(actor, (await self._access.submit(actor, game_id, command)).head.game)


def _game_id(player_id: str, idempotency_key: bytes | None) -> str:
    """A key decides the id, so a repeat meets its first game, and nothing need remember the key."""
    key = secrets.token_bytes(32) if idempotency_key is None else idempotency_key
    digest = hashlib.sha256(b"croupier/1/game" + player_id.encode() + key).digest()
    return str(uuid.UUID(bytes=digest[:16], version=4))
