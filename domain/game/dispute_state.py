"""The part of a game's state that disputes and voiding leave."""

from typing import Literal

from msgspec import Struct

from domain.game.log_format.commands import Resolution
from domain.game.log_format.events import DisputeCommented, DisputeOpened

DisputeStatus = Literal["open", "dismissed", "upheld", "voided"]
"""`open`, or the resolution's outcome. A withdrawn dispute is `dismissed`."""
DisputeEnding = Literal["dismissed", "upheld", "voided", "withdrawn"]
"""How a dispute closed: an auditor's resolution, or its author's withdrawal."""


class LoggedComment(Struct, frozen=True):
    seq: int
    at: int
    event: DisputeCommented
    idempotency_hash: str | None


class Closing(Struct, frozen=True):
    """A dispute's resolution or withdrawal."""

    seq: int
    at: int
    closed_by: str
    outcome: DisputeEnding

    @property
    def resolution(self) -> Resolution:
        """The outcome for clients that know no withdrawal."""
        return "dismissed" if self.outcome == "withdrawn" else self.outcome


class Dispute(Struct, frozen=True):
    seq: int
    opened: DisputeOpened
    opened_at: int
    before_start: bool
    """Whether it was opened while the game was waiting."""
    comments: tuple[LoggedComment, ...] = ()
    closing: Closing | None = None

    @property
    def status(self) -> DisputeStatus:
        return self.closing.resolution if self.closing else "open"

    @property
    def withdrawn(self) -> bool:
        return self.closing is not None and self.closing.outcome == "withdrawn"


class Voiding(Struct, frozen=True):
    """The first event that voided a game. Later ones change nothing."""

    seq: int
    at: int
    auditor_id: str
    dispute_seq: int | None = None
    """The dispute, if the event is a resolution."""
