"""One module for each resource. A route parses nothing itself: it authorises, calls and answers."""

from service.api.operation import Operation
from service.api.routes import (
    audits,
    disputes,
    events,
    games,
    health,
    moves,
    players,
    replays,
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
    replays,
    rulings,
    disputes,
    audits,
    health,
)
OPERATIONS = [
    value for module in RESOURCES for value in vars(module).values() if isinstance(value, Operation)
]
