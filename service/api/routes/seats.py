"""Sitting down, standing up, seating bots and resigning."""

from typing import Annotated

from msgspec import Meta

from domain.game.log_format.commands import BotLevel
from domain.game.views.game import GameView
from service.api.call import Call
from service.api.inputs import Request
from service.api.operation import operation
from service.usecases.tables import SeatedGame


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


@operation("POST", "/v1/games/{game_id}/seats", "player", refusals=(409, 422))
async def take_seat(call: Call, game_id: str, body: SeatRequest) -> SeatedGame:
    """Sit down

    The last seat starts the game. A repeat gives the game as it is now, with the first receipt.
    """
    return await call.use.tables.sit_down(call.actor, game_id, body.seat, body.seed and body.seed.lower())


@operation("DELETE", "/v1/games/{game_id}/seats/me", "player", refusals=(409,))
async def leave_seat(call: Call, game_id: str) -> GameView:
    """Stand up

    Only before the start. Your seed leaves with you.
    """
    return await call.use.tables.stand_up(call.actor, game_id)


@operation("POST", "/v1/games/{game_id}/bots", "player", refusals=(409,))
async def seat_bots(call: Call, game_id: str, body: BotsRequest) -> GameView:
    """Fill the empty seats with bots

    Only the creator may. It starts the game, so sit down first if you mean to play.
    """
    return await call.use.tables.seat_bots(call.actor, game_id, body.level)


@operation("POST", "/v1/games/{game_id}/resignation", "player", refusals=(409,))
async def resign(call: Call, game_id: str) -> GameView:
    """Resign

    A bot plays your seat to the end, and it ranks below every seat that did not resign (G-2).
    """
    return await call.use.tables.resign(call.actor, game_id)
