"""Disputes as they go out."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from msgspec import UNSET, Struct, UnsetType

from domain.game.ids import event_id, moment
from domain.game.log_format.commands import Resolution
from domain.game.state import Dispute, DisputeStatus, Game
from domain.game.views.receipt import Receipt
from domain.game.views.rulings import ruling_on
from domain.ruleset import Ruling


class Finding(Struct, frozen=True):
    """What the referee found when it derived the game again, as the dispute was opened."""

    valid: bool
    """Whether the log, up to the disputed event and its ruling, follows from the seeds and the rules."""
    first_bad_event_id: str | None
    """The first event that does not, if any."""
    rules: tuple[str, ...]
    """The ids of the rules behind the ruling."""
    summary: str
    """The finding in words."""
    ruling: Ruling | None
    """The ruling on the disputed event, if there was one by then."""


class ResolutionView(Struct, frozen=True):
    """An auditor's final word on a dispute."""

    event_id: str
    """The event that records it."""
    outcome: Resolution
    """`voided` is upheld, and the game's result does not stand."""
    auditor_id: str
    """Who resolved it."""
    note: str | None
    """Their reasons. Null once erased, and for all but auditors until the game has ended."""
    at: datetime
    """When."""


class DisputeView(Struct, frozen=True):
    """A player's dispute of an event."""

    id: str
    """The id of the event that opened it."""
    game_id: str
    """The game."""
    event_id: str
    """The disputed event."""
    seat: int
    """The seat that disputes it."""
    player_id: str
    """That seat's player."""
    status: DisputeStatus
    """`open`, or the resolution's outcome."""
    claim: str | None
    """The player's words. Null once erased, and for all but them and auditors until the game has ended."""
    finding: Finding
    """The referee's own check."""
    resolution: ResolutionView | None
    """Null while it is open."""
    opened_at: datetime
    """When it was opened."""
    receipt: Receipt | UnsetType = UNSET
    """In the reply to a command: covers it, and the log up to it. Keep it."""


def show_disputes(
    game: Game,
    disputes: Sequence[Dispute],
    found: Sequence[Ruling],
    texts: Mapping[int, str],
    player_id: str | None,
    auditor: bool,
) -> list[DisputeView]:
    """`found` has the rulings, and `texts` the claims and notes, which could pass cards to a partner."""
    reads_all = auditor or game.ended
    shown = []
    for dispute in disputes:
        opened, resolution = dispute.opened, None
        if resolved := dispute.resolved:
            resolution = ResolutionView(
                event_id=event_id(game.id, dispute.resolved_seq),
                outcome=resolved.outcome,
                auditor_id=resolved.auditor_id,
                note=texts.get(dispute.resolved_seq) if reads_all else None,
                at=moment(dispute.resolved_at),
            )
        shown.append(
            DisputeView(
                id=event_id(game.id, dispute.seq),
                game_id=game.id,
                event_id=event_id(game.id, opened.disputed_seq),
                seat=opened.seat,
                player_id=opened.player_id,
                status=dispute.status,
                claim=texts.get(dispute.seq) if reads_all or opened.player_id == player_id else None,
                finding=_finding(game, dispute, found),
                resolution=resolution,
                opened_at=moment(dispute.opened_at),
            )
        )
    return shown


def _finding(game: Game, dispute: Dispute, found: Sequence[Ruling]) -> Finding:
    opened = dispute.opened
    ruling = ruling_on(found, event_id(game.id, opened.disputed_seq))
    if ruling is not None and ruling.seq > dispute.seq:
        ruling = None
    rules, bad = ruling.rules if ruling else (), opened.first_bad_seq
    derived = "Derived again from the seeds and the moves, the game"
    if bad is not None:
        # How it differs may name hidden cards. The export's audit says that, after the end.
        summary = f"{derived} does not give event {bad} as recorded."
        return Finding(False, event_id(game.id, bad), rules, summary, ruling)
    summary = f"{derived} gives event {opened.disputed_seq} as recorded."
    return Finding(True, None, rules, f"{summary} {ruling.summary}" if ruling else summary, ruling)
