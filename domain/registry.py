"""The games that Croupier referees."""

from typing import Any

from domain.mamma_mia import MammaMia
from domain.manni import Manni
from domain.ruleset import Ruleset

_versions: dict[tuple[str, int], Ruleset[Any]] = {}


def register(ruleset: Ruleset[Any]) -> None:
    _versions[ruleset.id, ruleset.version] = ruleset


def find(ruleset_id: str, version: int) -> Ruleset[Any] | None:
    """The rules that a stored game is pinned to."""
    return _versions.get((ruleset_id, version))


def current() -> dict[str, Ruleset[Any]]:
    """The latest version of each ruleset, by id: what new games are played with."""
    return {ruleset_id: _versions[ruleset_id, version] for ruleset_id, version in sorted(_versions)}


register(MammaMia())
register(Manni())
