"""How events and times are written outside the log."""

from datetime import UTC, datetime


def event_id(game_id: str, seq: int) -> str:
    return f"{game_id}.{seq}"


def moment(unix_ms: int) -> datetime:
    return datetime.fromtimestamp(unix_ms / 1000, UTC)
