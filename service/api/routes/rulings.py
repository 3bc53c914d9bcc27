"""The referee's decisions, explained."""

from domain.game.state import Game
from domain.game.views.rulings import ruling_on, rulings
from domain.ruleset import Ruling
from service.api.call import Call
from service.api.inputs import EventId
from service.api.operation import operation
from service.api.paging import LongPages, Page, page_of
from service.errors import NotFound


@operation("GET", "/v1/games/{game_id}/rulings")
async def list_rulings(call: Call, game_id: str, query: LongPages) -> Page[Ruling]:
    """List a game's rulings

    Each order's verdict, trick's winner, deal's score, and the result, with the rules and the evidence. They
    hold public facts only, and are the same for every viewer.
    """
    found = await _rulings(call, (await call.game(game_id)).game)
    return page_of(found, query, lambda ruling: ruling.event_id)


@operation("GET", "/v1/events/{event_id}/ruling")
async def get_ruling(call: Call, event_id: EventId) -> Ruling:
    """Explain an event

    The ruling that this event records. The event that played an order finds that order's ruling too.
    """
    ruling = ruling_on(await _rulings(call, await call.game_with(event_id)), str(event_id))
    if ruling is None:
        raise NotFound("ruling_not_found", f"No ruling concerns event {event_id}, or none has been made yet.")
    return ruling


async def _rulings(call: Call, game: Game) -> list[Ruling]:
    return await call.node.reading.run(rulings, await call.node.games.records(game))
