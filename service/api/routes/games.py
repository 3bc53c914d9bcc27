"""Creating, finding, reading and cancelling games."""

import asyncio
import hashlib
import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec
from msgspec import Meta, field

from domain import registry
from domain.game.decisions.creation import full_options
from domain.game.log_format.commands import CancelGame, CreateGame
from domain.game.rulebook import LONGEST_MOVE_SECONDS
from domain.game.state import Game, Status
from domain.game.views.game import GameView, show
from domain.game.views.perspective import Perspective
from domain.refusal import Illegal
from service.api import inputs
from service.api.call import Call
from service.api.event_stream import dismiss_on_departure
from service.api.inputs import As, Request
from service.api.operation import operation
from service.api.paging import Page, ShortPages, read_time_cursor, time_cursor
from service.api.routes.rulesets import unknown_ruleset
from service.errors import Malformed, OverLimit, Unauthenticated, Unavailable
from service.store import lobby

log = logging.getLogger("croupier.api")

LONGEST_IDEMPOTENCY_KEY = 255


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
    ruleset = registry.current().get(body.ruleset)
    if ruleset is None:
        raise Illegal("unknown_ruleset", unknown_ruleset(body.ruleset))
    try:
        options = full_options(ruleset, body.options)
    except msgspec.ValidationError as error:
        raise Malformed("invalid_body", f"`options` does not fit {ruleset.title}: {error}.") from None
    game_id = _game_id(call.me.id, call.headers.get(b"idempotency-key"))
    await require_room_for_game(call, game_id)
    wanted = (ruleset.id, body.seats, options, body.private, body.move_seconds)
    command = CreateGame(game_id, call.me.id, ruleset.id, ruleset.version, *wanted[1:])
    game = (await call.node.referee.create(command)).game
    setup = game.setup
    if (setup.ruleset, setup.seat_count, setup.options, setup.private, setup.move_seconds) != wanted:
        raise Illegal("idempotency_key_reused", "You have used this Idempotency-Key with another body.")
    return await call.show(game)


@operation("GET", "/v1/games")
async def list_games(call: Call, query: GameSearch) -> Page[GameView]:
    """List games

    The lobby and the history, newest first. Private games show only to their creator, their players and
    auditors.
    """
    if (query.mine or query.my_turn) and call.caller is None:
        raise Unauthenticated("token_required", "`mine` and `my_turn` need your token.")
    if query.ruleset is not None and query.ruleset not in registry.current():
        raise Malformed("bad_query", unknown_ruleset(query.ruleset))
    search = lobby.Search(
        player_id=call.player_id,
        sees_private=call.is_auditor,
        status=query.status,
        ruleset=query.ruleset,
        mine=query.mine,
        my_turn=query.my_turn,
        before=read_time_cursor(query.cursor)[:2] if query.cursor else None,
    )
    found = await lobby.games(call.node.database, search, query.limit + 1)
    listed, items, cursor = [], [], None
    for game_id, created_at, head in found[: query.limit]:
        cursor = time_cursor(created_at, game_id)
        with _left_out_if_damaged(game_id):
            listed.append((await call.node.games.read(game_id, head)).game)
    names = await call.node.accounts.names(*listed)
    for game in filter(call.may_see, listed):
        with _left_out_if_damaged(game.id):
            items.append(show(game, Perspective(call.player_id), names))
    return Page(items, cursor if len(found) > query.limit else None)


@operation("GET", "/v1/games/{game_id}", refusals=(403, 409, 422))
async def get_game(call: Call, game_id: str, query: GameQuery) -> GameView:
    """Read a game

    With `after` and `wait` it is a long poll: it answers as soon as there is a later event, or else when
    the time is up.
    """
    game = (await call.game(game_id)).game
    after = inputs.position(query.after, game_id, "after")
    if query.wait and game.seq <= after:
        game = await _await_change(call, game_id, after, min(query.wait, 30))
    game, perspective = await call.look(game, query.perspective)
    return show(game, perspective, await call.node.accounts.names(game))


@operation("POST", "/v1/games/{game_id}/cancellation", "player", refusals=(409,))
async def cancel_game(call: Call, game_id: str) -> GameView:
    """Cancel a waiting game

    Only its creator may.
    """
    return await call.show((await call.submit(game_id, CancelGame(call.me.id))).head.game)


async def require_room_for_game(call: Call, game_id: str) -> None:
    limits = call.limiter.limits
    if limits and not await lobby.has_room(call.node.database, call.me.id, game_id, limits.open_games):
        detail = f"A player may have {limits.open_games} games open. Finish or cancel one first."
        raise OverLimit("too_many_open_games", detail, retry_after=60)


@contextmanager
def _left_out_if_damaged(game_id: str) -> Iterator[None]:
    """One log that cannot be read must not close the lobby for everybody."""
    try:
        yield
    except Unavailable:
        raise
    except Exception:
        log.exception("Game %s cannot be read, and is left out of a list.", game_id)


def _game_id(player_id: str, idempotency_key: bytes | None) -> str:
    if idempotency_key is None:
        return str(uuid.uuid4())
    if not 1 <= len(idempotency_key) <= LONGEST_IDEMPOTENCY_KEY:
        raise Malformed("bad_header", f"Idempotency-Key must have 1 to {LONGEST_IDEMPOTENCY_KEY} bytes.")
    digest = hashlib.sha256(b"croupier/1/game" + player_id.encode() + idempotency_key).digest()
    return str(uuid.UUID(bytes=digest[:16], version=4))


async def _await_change(call: Call, game_id: str, after: int, seconds: float) -> Game:
    with call.limiter.stream(call.account), call.node.hub.watch(game_id, call.caller) as watcher:
        channel = watcher.channel
        await call.node.games.read(game_id)
        departure = asyncio.create_task(dismiss_on_departure(watcher, call.receive))
        time_up = asyncio.get_running_loop().call_later(seconds, watcher.dismiss)
        try:
            with call.limiter.waiting():
                while not watcher.dismissed and channel.head is not None and channel.head.game.seq <= after:
                    await watcher.woken()
        finally:
            departure.cancel()
            time_up.cancel()
    await call.confirm_token()
    return (await call.game(game_id)).game
