"""What was asked of the referee, and by whom. Commands are part of the log's format."""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

from domain.ruleset import Action, Mover

BotLevel = Literal["random", "standard"]
Resolution = Literal["dismissed", "upheld", "voided"]
OptionValues = dict[str, str | int | bool]
A_co = TypeVar("A_co", bound=Action, covariant=True)


class Command(Struct, frozen=True, forbid_unknown_fields=True, tag_field="type"):
    """What was asked of the referee, and by whom."""


class CreateGame(Command, frozen=True, tag="create_game"):
    """A player opens a table."""

    game_id: str
    player_id: str
    ruleset: str
    rules_version: int
    seat_count: int
    options: OptionValues
    private: bool
    move_seconds: int


class TakeSeat(Command, frozen=True, tag="take_seat"):
    """A player sits down, at the lowest free seat if none is named."""

    player_id: str
    seat: int | None
    seed: str | None


class LeaveSeat(Command, frozen=True, tag="leave_seat"):
    """A player stands up before the start."""

    player_id: str


class SeatBots(Command, frozen=True, tag="seat_bots"):
    """The creator fills every empty seat."""

    player_id: str
    level: BotLevel


class CancelGame(Command, frozen=True, tag="cancel_game"):
    """The creator calls a waiting game off."""

    player_id: str


class ExpireGame(Command, frozen=True, tag="expire_game"):
    """The clock calls a waiting game off (G-3)."""


class MakeMove(Command, Generic[A_co], frozen=True, tag="make_move"):
    """A seat's action, given by its player, its bot or the clock."""

    move: int
    seat: int
    by: Mover
    action: A_co


class Resign(Command, frozen=True, tag="resign"):
    """A player gives up their seat to a bot (G-2)."""

    player_id: str


class OpenDispute(Command, frozen=True, tag="open_dispute"):
    """A player disputes an event. `first_bad_seq` is what deriving the log again found, if anything."""

    player_id: str
    disputed_seq: int
    claim_hash: str
    first_bad_seq: int | None


class ResolveDispute(Command, frozen=True, tag="resolve_dispute"):
    """An auditor rules on the dispute that was opened at `dispute_seq`."""

    auditor_id: str
    dispute_seq: int
    outcome: Resolution
    note_hash: str


class ViewSecrets(Command, frozen=True, tag="view_secrets"):
    """An auditor asks to see hidden cards."""

    auditor_id: str


OFF_TURN_COMMANDS = (
    CreateGame,
    TakeSeat,
    LeaveSeat,
    SeatBots,
    CancelGame,
    ExpireGame,
    Resign,
    OpenDispute,
    ResolveDispute,
    ViewSecrets,
)
