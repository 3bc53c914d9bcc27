"""What types are called in the document. Generated clients use these names, so they are a promise."""

import sys
from typing import Any

from domain import registry
from domain.ruleset import Ruleset
from service.contract import docstrings

_RENAMED = {
    "BasicLevel": "BotLevel",
    "CommentView": "DisputeComment",
    "DisputeView": "Dispute",
    "GameView": "Game",
    "Notice": "Event",
    "OvenView": "Oven",
    "RecordOf": "Record",
    "Resolution": "DisputeOutcome",
    "ResolutionView": "Resolution",
    "RulesetView": "Ruleset",
    "SeatView": "Seat",
    "Side": "DisputeSide",
    "Status": "GameStatus",
    "VoidingView": "Voiding",
}


def of_type(kind: type) -> str:
    return _RENAMED.get(kind.__name__, kind.__name__)


def of_ruleset(ruleset: Ruleset[Any]) -> str:
    return ruleset.id.title().replace("_", "")


def for_ruleset(name: str, ruleset: Ruleset[Any]) -> str:
    """`NewGame` becomes `NewManniGame`."""
    return name.replace("Game", f"{of_ruleset(ruleset)}Game")


def of_aliases() -> dict[Any, tuple[str, str]]:
    """The name and description of each documented `Literal` or `dict` alias.

    A ruleset's own get its name in front, since the next game will have a `Card` too.
    """
    owners = {f"{type(ruleset).__module__}.": of_ruleset(ruleset) for ruleset in registry.current().values()}
    found: dict[Any, tuple[str, str]] = {}
    for module in sorted(sys.modules):
        owner = next((name for package, name in owners.items() if f"{module}.".startswith(package)), "")
        if owner or module.startswith("domain."):
            for name, value, description in docstrings.aliases(module):
                if hasattr(value, "__origin__"):
                    found.setdefault(value, (owner + _RENAMED.get(name, name), description))
    return found
