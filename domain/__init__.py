"""Croupier's supported Python interface: what the author of a card game or a bot needs.

Only these names are a promise. Everything else in `domain` and `service` may change in any release.
"""

from domain.refusal import Illegal, Refusal, against
from domain.ruleset import (
    Action,
    Dice,
    Event,
    GameTool,
    Knowledge,
    Notice,
    Options,
    Outcome,
    Rule,
    Ruleset,
    Ruling,
    Shuffle,
    Tool,
    View,
    Viewer,
)
from domain.simulator import SimulatedGame, new_game
from domain.wording import DisplayNames

__all__ = [
    "Action",
    "Dice",
    "DisplayNames",
    "Event",
    "GameTool",
    "Illegal",
    "Knowledge",
    "Notice",
    "Options",
    "Outcome",
    "Refusal",
    "Rule",
    "Ruleset",
    "Ruling",
    "Shuffle",
    "SimulatedGame",
    "Tool",
    "View",
    "Viewer",
    "against",
    "new_game",
]
