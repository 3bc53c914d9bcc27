"""Sitting down, standing up, seating bots and resigning."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import astuple

from domain.audit.receipt import Receipt
from domain.game.log_format.commands import BotLevel, Command, LeaveSeat, Resign, SeatBots, TakeSeat
from domain.game.state import Game
from domain.game.views.game import GameView
from service.api.call import Call
from service.api.inputs import Request
from service.api.operation import operation
from service.api.routes.games import require_room_for_game
from service.play.repeats import earlier_transition


class SeatRequest(Request, frozen=True):
    """Where to sit, and what to add to the shuffle."""

    seat: int | None = None
    """By default, the lowest free seat."""
    seed: Annotated[str, Meta(pattern="^[0-9a-fA-F]{64}$", max_length=64)] | None = None
    """64 random hex digits for the shuffle. The operator can read them, and choose others to suit."""


class BotsRequest(Request, frozen=True):
    """The bots to seat."""

    level: BotLevel = "standard"
    """`random` picks any legal action; `standard` counts cards and plans."""


class SeatedGame(GameView, frozen=True):
    """A game, with the receipt for sitting down at it."""

    receipt: Receipt
    """Covers your seat and your seed. Keep it."""


@operation("POST", "/v1/games/{game_id}/seats", "player", refusals=(409, 422))
async def take_seat(call: Call, game_id: str, body: SeatRequest) -> SeatedGame:
    """Sit down

    The last seat starts the game. A repeat gives the game as it is now, with the first receipt.
    """
    me = call.me.id
    await require_room_for_game(call, game_id)
    command = TakeSeat(me, body.seat, body.seed and body.seed.lower())
    transition = await call.submit(game_id, command)
    sitting = transition
    if not transition.records:
        sitting = await earlier_transition(
            call.node.database, transition.head.game, lambda c: isinstance(c, TakeSeat) and c.player_id == me
        )
    receipt = await call.node.signer.sign(sitting.head, command)
    return SeatedGame(*astuple(await call.show(transition.head.game)), receipt=receipt)  # type: ignore[misc]


@operation("DELETE", "/v1/games/{game_id}/seats/me", "player", refusals=(409,))
async def leave_seat(call: Call, game_id: str) -> GameView:
    """Stand up

    Only before the start. Your seed leaves with you.
    """

    def plan(game: Game) -> Command:
        if call.me.id not in game.stood_up:  # Standing up from a private game must be safe to repeat too.
            call.admit(game)
        return LeaveSeat(call.me.id)

    return await call.show((await call.node.referee.submit(game_id, plan)).head.game)


@operation("POST", "/v1/games/{game_id}/bots", "player", refusals=(409,))
async def seat_bots(call: Call, game_id: str, body: BotsRequest) -> GameView:
    """Fill the empty seats with bots

    Only the creator may. It starts the game, so sit down first if you mean to play.
    """
    return await call.show((await call.submit(game_id, SeatBots(call.me.id, body.level))).head.game)


@operation("POST", "/v1/games/{game_id}/resignation", "player", refusals=(409,))
async def resign(call: Call, game_id: str) -> GameView:
    """Resign

    A bot plays your seat to the end, and it ranks below every seat that did not resign (G-2).
    """
    return await call.show((await call.submit(game_id, Resign(call.me.id))).head.game)
