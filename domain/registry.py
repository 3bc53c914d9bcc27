"""The games that Croupier referees."""

from collections.abc import Iterable
from typing import Any

import msgspec

from domain import format_1
from domain.mamma_mia import MammaMia
from domain.manni import Manni
from domain.ruleset import Ruleset

_versions: dict[tuple[str, int], Ruleset[Any]] = {}


def register(ruleset: Ruleset[Any]) -> None:
    """Raises `ValueError` for rules that would change the meaning or the bytes of stored games."""
    if (ruleset.id, ruleset.version) in _versions:
        raise ValueError(
            f"Version {ruleset.version} of {ruleset.id!r} is already registered. "
            "Stored games are pinned to it, so give other rules another version."
        )
    if released := format_1.card_game(ruleset.id, ruleset.version):
        _require_same_bytes(ruleset.action_types, released.actions)
        _require_same_bytes(ruleset.event_types, released.events)
    _versions[ruleset.id, ruleset.version] = ruleset


def find(ruleset_id: str, version: int) -> Ruleset[Any] | None:
    """The rules that a stored game is pinned to."""
    return _versions.get((ruleset_id, version))


def current() -> dict[str, Ruleset[Any]]:
    """The latest version of each ruleset, by id: what new games are played with."""
    return {ruleset_id: _versions[ruleset_id, version] for ruleset_id, version in sorted(_versions)}


def every_version() -> list[Ruleset[Any]]:
    """All that a stored game may be pinned to, by id and then by version."""
    return [_versions[key] for key in sorted(_versions)]


def _require_same_bytes(types: Iterable[type[msgspec.Struct]], released: format_1.Shapes) -> None:
    for kind in types:
        config = kind.__struct_config__
        known = released.get(str(config.tag))
        for field in msgspec.structs.fields(kind):
            left_out = field.default is msgspec.UNSET or (config.omit_defaults and not field.required)
            if known is not None and field.encode_name not in known and not left_out:
                raise ValueError(
                    f"`{kind.__name__}.{field.name}` would be written in every `{config.tag}`, and stored "
                    "games would no longer verify. Give it the default `msgspec.UNSET`, so that it is "
                    "written only where it is used, or register the rules as a new version."
                )


register(MammaMia())
register(Manni())
