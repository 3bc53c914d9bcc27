"""How events and times are written outside the log."""

from datetime import UTC, datetime
from typing import NamedTuple


class EventId(NamedTuple):
    game_id: str
    seq: int

    def __str__(self) -> str:
        return event_id(self.game_id, self.seq)


def event_id(game_id: str, seq: int) -> str:
    return f"{game_id}.{seq}"


def moment(unix_ms: int) -> datetime:
    return datetime.fromtimestamp(unix_ms / 1000, UTC)
