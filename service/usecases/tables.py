"""Opening a table, sitting down at it, and leaving it."""

import hashlib
import secrets
import uuid
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import asdict, replace

from domain import registry
from domain.audit.receipt import Receipt
from domain.game.log import Transition
from domain.game.log_format.commands import (
    BotLevel,
    CancelGame,
    Command,
    CreateGame,
    LeaveSeat,
    PlayerCommand,
    Resign,
    RevealSeed,
    SeatBots,
    TakeSeat,
)
from domain.game.log_format.options import recorded_options
from domain.game.state import Game
from domain.game.views.game import GameView
from domain.refusal import Illegal
from service.errors import Malformed
from service.play.referee import Referee
from service.usecases.access import GameAccess
from service.usecases.actor import Actor
from service.usecases.quotas import Quotas
from service.usecases.receipts import Receipts
from service.usecases.rulesets import unknown_ruleset


class TableSettings(Struct, frozen=True):
    ruleset: str
    seat_count: int
    options: dict[str, Any]
    private: bool
    move_seconds: int


class Sitting(Struct, frozen=True):
    seat: int | None
    seed: str | None
    public_key: str | None
    seed_hash: str | None


class SeatedGame(GameView, frozen=True, kw_only=True):
    """A game, with the receipt for sitting down at it."""

    receipt: Receipt
    """Covers your seat, and your seed, key and seal. Keep it."""


@dataclass
class Tables:
    _access: GameAccess
    _referee: Referee
    _quotas: Quotas
    _receipts: Receipts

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
        table = (settings.seat_count, options, settings.private, settings.move_seconds)
        command = CreateGame(game_id, me, ruleset.id, ruleset.version, *table)
        head = await self._referee.create(command, self._quotas.open_games(me))
        if not _has_settings(head.game, settings):
            raise Illegal("idempotency_key_reused", "You have used this Idempotency-Key with another body.")
        return await self._access.show(actor, head)

    async def cancel(self, actor: Actor, game_id: str) -> GameView:
        return await self._command(actor, game_id, CancelGame(actor.me.id))

    async def sit_down(self, actor: Actor, game_id: str, sitting: Sitting) -> SeatedGame:
        me = actor.me.id
        command = TakeSeat(
            me, sitting.seat, sitting.seed, sitting.public_key or UNSET, sitting.seed_hash or UNSET
        )
        transition = await self._access.submit(actor, game_id, command, quota=self._quotas.open_games(me))
        return SeatedGame(**asdict(await self._reply(actor, transition, command)))

    async def reveal_seed(self, actor: Actor, game_id: str, seed: str) -> GameView:
        return await self._command(actor, game_id, RevealSeed(actor.me.id, seed))

    async def stand_up(self, actor: Actor, game_id: str) -> GameView:
        command = LeaveSeat(actor.me.id)

        def plan(game: Game) -> Command:
            # Standing up from a private game must be safe to repeat too.
            if actor.me.id not in game.stood_up:
                actor.admit_to(game)
            return actor.with_signature(command)

        return await self._reply(actor, await self._referee.submit(game_id, plan, share=actor.share), command)

    async def seat_bots(self, actor: Actor, game_id: str, level: BotLevel) -> GameView:
        return await self._command(actor, game_id, SeatBots(actor.me.id, level))

    async def resign(self, actor: Actor, game_id: str) -> GameView:
        return await self._command(actor, game_id, Resign(actor.me.id))

    async def _command(self, actor: Actor, game_id: str, command: PlayerCommand) -> GameView:
        return await self._reply(actor, await self._access.submit(actor, game_id, command), command)

    async def _reply(self, actor: Actor, transition: Transition, command: PlayerCommand) -> GameView:
        """A repeat gives the game as it is now, with the first receipt."""
        receipt = await self._receipts.for_command(
            actor, transition, lambda c: isinstance(c, type(command)) and c.player_id == command.player_id
        )
        return replace(await self._access.show(actor, transition.head), receipt=receipt)


def _has_settings(game: Game, asked: TableSettings) -> bool:
    """Options are read by the game's own rules, since a repeat may come after an upgrade has added some."""
    setup = game.setup
    try:
        options = msgspec.convert(asked.options, game.ruleset.options_type)
    except msgspec.ValidationError:
        return False
    found = (setup.ruleset, setup.seat_count, game.options, setup.private, setup.move_seconds)
    return found == (asked.ruleset, asked.seat_count, options, asked.private, asked.move_seconds)


def _game_id(player_id: str, idempotency_key: bytes | None) -> str:
    """A key decides the id, so a repeat meets its first game, and nothing need remember the key."""
    key = secrets.token_bytes(32) if idempotency_key is None else idempotency_key
    digest = hashlib.sha256(b"croupier/1/game" + player_id.encode() + key).digest()
    return str(uuid.UUID(bytes=digest[:16], version=4))
