"""Any game at any event."""

from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from domain.game.eyes import Eyes
from domain.game.fold import fold, moments
from domain.game.notices import notice
from domain.game.record import Record
from domain.game.state import Game
from domain.game.views import GameView, Names, show
from domain.ruleset import Notice
from service.api.call import Call
from service.api.inputs import EventId
from service.api.operation import operation
from service.api.paging import Page
from service.api.routes.events import EyesQuery, LogQuery


class Replay(Struct, frozen=True):
    """One moment of a game."""

    event: Notice
    """The event."""
    game: GameView
    """The game just after it. Between the events of one move, `turn` is null and `legal` empty."""


@operation("GET", "/v1/events/{event_id}/replay", refusals=(403, 409, 422))
async def replay_event(call: Call, event_id: EventId, query: EyesQuery) -> Replay:
    """Replay an event

    The game just after that event, exactly as that viewer saw it then, erased names aside. Until a game ends,
    a player may ask only for their own seat or `spectator`.
    """
    game, eyes = await call.look(await call.game_with(event_id), query.eyes)
    if event_id.seq == game.seq:
        records = await call.node.games.records(game, game.seq)
    else:
        records = await call.node.games.records(game, last=event_id.seq)
        game = await call.node.reading.think(fold, records)
    return _replay(game, records[-1], eyes, await call.node.accounts.names(game))


@operation("GET", "/v1/games/{game_id}/replay", refusals=(403, 409, 422))
async def replay_game(call: Call, game_id: str, query: LogQuery) -> Page[Replay]:
    """Replay a whole game

    The replay of each event, in order.
    """
    game, eyes = await call.look((await call.game(game_id)).game, query.eyes)
    first, last, cursor = query.stretch(game)
    if first > last:
        return Page([])
    records = await call.node.games.records(game, last=last)
    names = await call.node.accounts.names_of([*game.player_ids, *game.stood_up])
    return Page(await call.node.reading.think(_replays, records, first, eyes, names), cursor)


def _replays(records: Sequence[Record], first: int, eyes: Eyes, names: Names) -> list[Replay]:
    each = zip(moments(records), records, strict=True)
    return [_replay(game, record, eyes, names) for game, record in islice(each, first - 1, None)]


def _replay(game: Game, record: Record, eyes: Eyes, names: Names) -> Replay:
    return Replay(notice(game, record, eyes.viewer(game)), show(game, eyes, names))
