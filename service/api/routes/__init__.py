"""One module for each resource. A route parses, calls one use case and answers."""

from service.api.operation import Operation
from service.api.routes import (
    audits,
    disputes,
    events,
    feed,
    games,
    health,
    moves,
    players,
    replays,
    results,
    rulesets,
    rulings,
    seats,
    streams,
)

RESOURCES = (
    players,
    rulesets,
    games,
    seats,
    moves,
    events,
    streams,
    feed,
    results,
    replays,
    rulings,
    disputes,
    audits,
    health,
)


def operations() -> list[Operation]:
    """Every operation. Which there are depends on the rulesets that are registered."""
    declared = (value for module in RESOURCES for value in vars(module).values())
    return [*(value for value in declared if isinstance(value, Operation)), *rulesets.tools()]
