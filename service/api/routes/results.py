"""Standings, players' records and ratings."""

from service.api import inputs
from service.api.call import Call
from service.api.operation import operation
from service.api.paging import LongPages
from service.usecases.paging import Page
from service.usecases.results import PastRating, PlayerRecord, Ratings, Standings


class League(LongPages, frozen=True, kw_only=True):
    created_by: inputs.PlayerId
    """The organiser: the player who created the games."""
    label: inputs.SoughtLabel
    """The label that they gave them."""


@operation("GET", "/v1/standings")
async def get_standings(call: Call, query: League) -> Standings:
    """Read a league's standings

    One organiser's finished games with one label, summed for each player. A void game counts for nothing,
    and a private one only for its creator, its players and auditors. A game shows within about a second of
    its end. With no such games, the page is empty.
    """
    return await call.use.results.standings(call.actor, query.created_by, query.label, query.page)


@operation("GET", "/v1/players/{player_id}")
async def get_player(call: Call, player_id: str) -> PlayerRecord:
    """Read a player's record

    A void game counts for nothing, and a private one only for its creator, its players and auditors.
    """
    return await call.use.results.record(call.actor, player_id)


@operation("GET", "/v1/players/{player_id}/ratings/{ruleset}")
async def list_past_ratings(call: Call, player_id: str, ruleset: str, query: LongPages) -> Page[PastRating]:
    """List a player's rating after each game

    The latest first.
    """
    return await call.use.results.rating_history(player_id, ruleset, query.page)


@operation("GET", "/v1/rulesets/{ruleset}/ratings")
async def list_ratings(call: Call, ruleset: str, query: LongPages) -> Ratings:
    """List a ruleset's ratings

    The best first. Only `rated` games count, and in them only how the people ranked against each other.
    Erased and banned players are left out.
    """
    return await call.use.results.ratings(ruleset, query.page)
