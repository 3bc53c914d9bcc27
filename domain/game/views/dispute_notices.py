"""The events of disputes and voiding, as they go out. All viewers see the same, so none holds a text."""

from domain.game.log_format.commands import Resolution
from domain.game.log_format.events import Side
from domain.ruleset import Notice
from domain.wording import DisplayNames


class DisputeOpened(Notice, frozen=True, tag="dispute_opened"):
    """A player disputed an event. This event's id is the dispute's."""

    seat: int
    """That player's seat."""
    disputed_event_id: str
    """The event in dispute."""
    player_id: str
    """That player. Before the start, a seat can still change hands."""

    def describe(self, names: DisplayNames) -> str:
        who = names.player(self.player_id, f"Seat {self.seat}")
        return f"{who} disputes event {_number(self.disputed_event_id)}."


class DisputeResolved(Notice, frozen=True, tag="dispute_resolved"):
    """An auditor ruled on a dispute (G-4)."""

    dispute_id: str
    """The dispute."""
    auditor_id: str
    """The auditor."""
    outcome: Resolution
    """The ruling. `voided` is upheld, and the game's result does not stand."""

    def describe(self, names: DisplayNames) -> str:
        return (
            f"An auditor resolves the dispute that event {_number(self.dispute_id)} opened: {self.outcome}."
        )


class DisputeCommented(Notice, frozen=True, tag="dispute_commented"):
    """A dispute's author or an auditor commented on it. The words are in the dispute (G-9)."""

    dispute_id: str
    """The dispute."""
    author_id: str
    """Who wrote the comment."""
    side: Side
    """Whether that is the dispute's author, or an auditor."""

    def describe(self, names: DisplayNames) -> str:
        who = names.player(self.author_id) if self.side == "author" else "An auditor"
        return f"{who} comments on the dispute that event {_number(self.dispute_id)} opened."


class DisputeWithdrawn(Notice, frozen=True, tag="dispute_withdrawn"):
    """A player took back their dispute (G-9)."""

    dispute_id: str
    """The dispute."""
    player_id: str
    """Its author."""

    def describe(self, names: DisplayNames) -> str:
        who = names.player(self.player_id)
        return f"{who} withdraws the dispute that event {_number(self.dispute_id)} opened."


class GameVoided(Notice, frozen=True, tag="game_voided"):
    """An auditor voided the game, without a dispute (G-10)."""

    auditor_id: str
    """The auditor."""

    def describe(self, names: DisplayNames) -> str:
        return "An auditor voids the game, so its result does not stand (G-10)."


def _number(event_id: str) -> str:
    return event_id.rpartition(".")[2]


DISPUTE_NOTICES = (DisputeOpened, DisputeResolved, DisputeCommented, DisputeWithdrawn, GameVoided)
