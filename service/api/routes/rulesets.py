"""The games on offer, and their rules."""

from typing import Any

from msgspec import Struct

from domain import registry
from domain.game.rulebook import RULES
from domain.mamma_mia import oven_check
from domain.mamma_mia.oven_check import OvenCheck, OvenReport
from domain.ruleset import Options, Rule, Ruleset
from service.api.call import Call
from service.api.operation import operation
from service.api.paging import LongPages, Page, page_of
from service.errors import NotFound


class RulesetView(Struct, frozen=True):
    """A card game that the service referees."""

    id: str
    """What to send as `ruleset`."""
    title: str
    """Its name."""
    rules_version: int
    """The version that new games are played by."""
    seat_counts: tuple[int, ...]
    """How many seats a game may have."""
    options: Options
    """Its options, with their defaults."""
    rules: tuple[Rule, ...]
    """Its rules, then those of every game."""


@operation("GET", "/v1/rulesets")
async def list_rulesets(call: Call, query: LongPages) -> Page[RulesetView]:
    """List the rulesets"""
    return page_of([shown(ruleset) for ruleset in registry.current().values()], query, lambda each: each.id)


@operation("GET", "/v1/rulesets/{ruleset}")
async def get_ruleset(call: Call, ruleset: str) -> RulesetView:
    """Read a ruleset"""
    if ruleset not in registry.current():
        raise NotFound("unknown_ruleset", unknown_ruleset(ruleset))
    return shown(registry.current()[ruleset])


@operation("POST", "/v1/rulesets/mamma_mia/oven-checks", refusals=(422,))
async def check_oven(call: Call, body: OvenCheck) -> OvenReport:
    """Judge any Mamma Mia! oven

    For a dispute at a real table, or a what-if. The code that judges live games does it, and nothing
    is stored.
    """
    return await call.node.reading.run(oven_check.check_oven, body)


def unknown_ruleset(asked: str) -> str:
    return f"There is no ruleset {asked!r}. There are: {', '.join(registry.current())}."


def shown(ruleset: Ruleset[Any]) -> RulesetView:
    rules = (*ruleset.rules, *RULES)
    return RulesetView(
        ruleset.id, ruleset.title, ruleset.version, ruleset.seat_counts, ruleset.options_type(), rules
    )
