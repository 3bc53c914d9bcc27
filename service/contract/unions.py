"""The base types that stand for unions of whatever the registered games provide."""

from collections.abc import Iterable
from typing import Any, get_args, get_origin

from domain import registry
from domain.game.log_format.commands import Command
from domain.game.log_format.record import record_type
from domain.game.views.game import GameView
from domain.game.views.rulings import ResultRuling
from domain.game.views.table_notices import TABLE_NOTICES
from domain.ruleset import Action, Event, Notice, Options, Ruleset, Ruling, View
from service.api.routes.games import NewGame

BY_RULESET = (GameView, NewGame)
"""These, and their subclasses, have a form for each ruleset, told apart by the field `ruleset`."""

GROWING = (GameView, Notice, Options, Ruling)
"""Unions that may gain members within v1. A catch-all member lets an older generated client read those."""


def members(rulesets: Iterable[Ruleset[Any]]) -> dict[Any, list[Any]]:
    found: dict[Any, list[Any]] = {base: [] for base in (Action, Command, Event, Options, View)}
    found |= {Notice: [*TABLE_NOTICES], Ruling: [ResultRuling]}
    for ruleset in rulesets:
        commands, events = get_args(record_type(ruleset))
        found[Action] += ruleset.action_types
        found[Command] += [get_origin(command) or command for command in get_args(commands)]
        found[Event] += get_args(events)
        found[Notice] += ruleset.notice_types
        found[Options].append(ruleset.options_type)
        found[Ruling] += ruleset.ruling_types
        found[View].append(ruleset.view_type)
    return {base: list(dict.fromkeys(kinds)) for base, kinds in found.items()}


def notice_of(event: Any) -> Any:
    """The outgoing form of a stored event, if that is what it is."""
    if not issubclass(event, Event):
        return None
    notices = members(registry.current().values())[Notice]
    return next((kind for kind in notices if kind.__struct_config__.tag == event.__struct_config__.tag), None)
