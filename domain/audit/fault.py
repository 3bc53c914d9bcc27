"""What can be wrong with a log, and how a value from it is quoted."""

import json
from typing import Literal

from msgspec import Struct

LogCheck = Literal["commitment", "chain", "records", "times", "commands", "shuffles", "outcomes"]
_LONGEST_QUOTE = 400


class Fault(Struct, frozen=True):
    """An event that an honest referee would not have written."""

    seq: int
    check: LogCheck
    reason: str
    """For a player to read, but only once the game has ended: it may name hidden cards."""


def quoted(value: object) -> str:
    """A JSON value in printable ASCII and of bounded length, since whoever wrote the log chose it."""
    return clipped(json.dumps(value, sort_keys=True))


def clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
