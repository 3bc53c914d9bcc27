"""Creating, finding, reading and cancelling games."""

from typing import Annotated, Any

from msgspec import Meta, field

from domain.game.rulebook import LONGEST_MOVE_SECONDS
from domain.game.state import Status
from domain.game.views.game import GameView
from service.api import inputs
from service.api.call import Call
from service.api.inputs import As, Request
from service.api.operation import SIGNED, operation
from service.api.paging import ShortPages
from service.usecases.lobby import GameFilter
from service.usecases.paging import Page
from service.usecases.tables import TableSettings


class NewGame(Request, frozen=True):
    """A table to open."""

    ruleset: str
    """Which card game."""
    seats: int = 3
    """How many seats."""
    options: dict[str, Any] = field(default_factory=dict)
    """The ruleset's options."""
    private: bool = False
    """Whether only those with the invite can see it."""
    move_seconds: Annotated[int, Meta(ge=1, le=LONGEST_MOVE_SECONDS)] = 86_400
    """The time allowed for each move (G-1)."""


class GameSearch(ShortPages, frozen=True, kw_only=True):
    status: Status | None = None
    """Only games with this status."""
    ruleset: str | None = None
    """Only games of this ruleset."""
    mine: bool = False
    """Only games that I created or sit at."""
    my_turn: bool = False
    """Only games that wait for my move."""


class GameQuery(Request, frozen=True):
    after: str | None = None
    """With `wait`: the id of the last event that the client knows."""
    wait: Annotated[float, Meta(ge=0)] = 0
    """Seconds to wait for an event later than `after`. Anything over 30 counts as 30."""
    perspective: As | None = field(default=None, name="as")
    """Whose eyes: `seat:N`, `spectator` or `all`. By default, the caller's own."""


@operation("POST", "/v1/games", "player", status=201, refusals=(422,), headers=("Idempotency-Key",))
async def create_game(call: Call, body: NewGame) -> GameView:
    """Create a game

    The creator is not seated yet: players send their seeds only after they have seen `seed_commitment`.
    With an Idempotency-Key, a repeat gives the same game.
    """
    options = inputs.options(body.options, body.ruleset)
    settings = TableSettings(body.ruleset, body.seats, options, body.private, body.move_seconds)
    return await call.use.tables.create(call.actor, settings, inputs.idempotency_key(call.headers))


@operation("GET", "/v1/games")
async def list_games(call: Call, query: GameSearch) -> Page[GameView]:
    """List games

    The lobby and the history, newest first. Private games show only to their creator, their players and
    auditors.
    """
    wanted = GameFilter(status=query.status, ruleset=query.ruleset, mine=query.mine, my_turn=query.my_turn)
    return await call.use.lobby.search(call.actor, wanted, query.page)


@operation("GET", "/v1/games/{game_id}", refusals=(403, 409, 422))
async def get_game(call: Call, game_id: str, query: GameQuery) -> GameView:
    """Read a game

    With `after` and `wait` it is a long poll: it answers as soon as there is a later event, or else when
    the time is up.
    """
    after = inputs.position(query.after, game_id, "after")
    return await call.use.watching.game(
        call.actor, game_id, query.perspective, after, call.patience(query.wait)
    )


@operation("POST", "/v1/games/{game_id}/cancellation", "player", refusals=(409,), headers=SIGNED)
async def cancel_game(call: Call, game_id: str) -> GameView:
    """Cancel a waiting game

    Only its creator may.
    """
    return await call.use.tables.cancel(call.actor, game_id)
