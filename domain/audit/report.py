"""What verifying an export found."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

CheckName = Literal[
    "commitment", "chain", "records", "times", "commands", "shuffles", "outcomes",
    "ending", "texts", "head", "receipt",
]  # fmt: skip
"""One of the things that an audit checks."""


class AuditCheck(Struct, frozen=True):
    """One thing that was checked."""

    name: CheckName
    """What was checked. There is one `receipt` for each receipt, in the order given."""
    passed: bool | None
    """Whether it holds, or null if a fault that another check found kept it from being finished."""
    detail: str
    """What holds, or what is wrong and why."""
    event_id: str | None = None
    """The bad event, if the check failed and can name one."""


class AuditReport(Struct, frozen=True):
    """Whether an export is the honest record of a whole game, and agrees with the receipts given."""

    valid: bool
    """Whether every check passed."""
    checks: Sequence[AuditCheck]
    """Each check, with what it found."""
    first_bad_event_id: str | None
    """The earliest event that is bad or missing. Null if valid, or if the fault lies in no event."""
    game_id: str
    """The game that the export says it is of."""
    event_count: int
    """How many events the export has."""
    signer_checked: bool
    """Whether signatures were held against trusted keys. If not, anyone could have made the export."""
    notes: Sequence[str]
    """What a reader should know, though it fails no check."""
