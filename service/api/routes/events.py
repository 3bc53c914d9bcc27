"""The event feed."""

from msgspec import field

from domain.game.ids import event_id as id_of
from domain.game.state import Game
from domain.game.views.notices import notice
from domain.ruleset import Notice
from service.api import inputs
from service.api.call import Call
from service.api.inputs import As, EventId, Request
from service.api.operation import operation
from service.api.paging import LongPages, Page


class PerspectiveQuery(Request, frozen=True):
    perspective: As | None = field(default=None, name="as")
    """Whose eyes: `seat:N`, `spectator` or `all`. By default, the caller's own."""


class LogQuery(LongPages, frozen=True, kw_only=True):
    after: str | None = None
    """Only what follows the event with this id."""
    perspective: As | None = field(default=None, name="as")
    """Whose eyes: `seat:N`, `spectator` or `all`. By default, the caller's own."""

    def stretch(self, game: Game) -> tuple[int, int, str | None]:
        """The first and last event numbers of this page, and the cursor of the next."""
        after = max(
            inputs.position(self.after, game.id, "after"), inputs.position(self.cursor, game.id, "cursor")
        )
        last = min(after + self.limit, game.seq)
        return after + 1, last, id_of(game.id, last) if last < game.seq else None


@operation("GET", "/v1/games/{game_id}/events", refusals=(403, 409, 422))
async def list_events(call: Call, game_id: str, query: LogQuery) -> Page[Notice]:
    """List a game's events

    Every viewer sees every event, with only the fields that they may know.
    """
    game, perspective = await call.look((await call.game(game_id)).game, query.perspective)
    first, last, cursor = query.stretch(game)
    viewer = perspective.viewer(game)
    return Page(
        [notice(game, record, viewer) for record in await call.node.games.records(game, first, last)], cursor
    )


@operation("GET", "/v1/events/{event_id}", refusals=(403, 409, 422))
async def get_event(call: Call, event_id: EventId, query: PerspectiveQuery) -> Notice:
    """Read one event"""
    game, perspective = await call.look(await call.game_with(event_id), query.perspective)
    [record] = await call.node.games.records(game, event_id.seq, event_id.seq)
    return notice(game, record, perspective.viewer(game))
