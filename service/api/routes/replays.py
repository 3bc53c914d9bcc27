"""Any game at any event."""

from domain.game.ids import EventId
from service.api.call import Call
from service.api.operation import operation
from service.api.routes.events import LogQuery, PerspectiveQuery
from service.usecases.paging import Page
from service.usecases.replays import Replay


@operation("GET", "/v1/events/{event_id}/replay", refusals=(403, 409, 422))
async def replay_event(call: Call, event_id: EventId, query: PerspectiveQuery) -> Replay:
    """Replay an event

    The game just after that event, exactly as that viewer saw it then, erased names aside. Until a game ends,
    a player may ask only for their own seat or `spectator`.
    """
    return await call.use.replays.moment(call.actor, event_id, query.perspective)


@operation("GET", "/v1/games/{game_id}/replay", refusals=(403, 409, 422))
async def replay_game(call: Call, game_id: str, query: LogQuery) -> Page[Replay]:
    """Replay a whole game

    The replay of each event, in order.
    """
    return await call.use.replays.moments(call.actor, game_id, query.perspective, query.stretch(game_id))
