"""Any game at any event."""

from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from domain.game.fold import fold, moments
from domain.game.log_format.record import Record
from domain.game.state import Game
from domain.game.views.game import GameView, Names, show
from domain.game.views.notices import notice
from domain.game.views.perspective import Perspective
from domain.ruleset import Notice
from service.api.call import Call
from service.api.inputs import EventId
from service.api.operation import operation
from service.api.paging import Page
from service.api.routes.events import LogQuery, PerspectiveQuery


class Replay(Struct, frozen=True):
    """One moment of a game."""

    event: Notice
    """The event."""
    game: GameView
    """The game just after it. Between the events of one move, `turn` is null and `legal` empty."""


@operation("GET", "/v1/events/{event_id}/replay", refusals=(403, 409, 422))
async def replay_event(call: Call, event_id: EventId, query: PerspectiveQuery) -> Replay:
    """Replay an event

    The game just after that event, exactly as that viewer saw it then, erased names aside. Until a game ends,
    a player may ask only for their own seat or `spectator`.
    """
    game, perspective = await call.look(await call.game_with(event_id), query.perspective)
    if event_id.seq == game.seq:
        records = await call.node.games.records(game, game.seq)
    else:
        records = await call.node.games.records(game, last=event_id.seq)
        game = await call.node.reading.run(fold, records)
    return _replay(game, records[-1], perspective, await call.node.accounts.names(game))


@operation("GET", "/v1/games/{game_id}/replay", refusals=(403, 409, 422))
async def replay_game(call: Call, game_id: str, query: LogQuery) -> Page[Replay]:
    """Replay a whole game

    The replay of each event, in order.
    """
    game, perspective = await call.look((await call.game(game_id)).game, query.perspective)
    first, last, cursor = query.stretch(game)
    if first > last:
        return Page([])
    records = await call.node.games.records(game, last=last)
    names = await call.node.accounts.names_of([*game.player_ids, *game.stood_up])
    return Page(await call.node.reading.run(_replays, records, first, perspective, names), cursor)


def _replays(records: Sequence[Record], first: int, perspective: Perspective, names: Names) -> list[Replay]:
    each = zip(moments(records), records, strict=True)
    return [_replay(game, record, perspective, names) for game, record in islice(each, first - 1, None)]


def _replay(game: Game, record: Record, perspective: Perspective, names: Names) -> Replay:
    return Replay(notice(game, record, perspective.viewer(game)), show(game, perspective, names))
