"""What was asked of the referee, and by whom. Commands are part of the log's format."""

from typing import Generic, Literal, TypeVar

from msgspec import Struct

from domain.ruleset import Action, Mover

BotLevel = Literal["random", "standard"]
"""`random` picks any legal action; `standard` counts cards and plans."""
Resolution = Literal["dismissed", "upheld", "voided"]
"""An auditor's word. `voided` is upheld, and the game's result does not stand."""
OptionValues = dict[str, str | int | bool]
"""A ruleset's options, as the log has them."""
A_co = TypeVar("A_co", bound=Action, covariant=True)


class Command(Struct, frozen=True, forbid_unknown_fields=True, tag_field="type"):
    """What was asked of the referee, and by whom."""


class CreateGame(Command, frozen=True, tag="create_game"):
    """A player opens a table."""

    game_id: str
    """The new game's id."""
    player_id: str
    """The player who asks."""
    ruleset: str
    """Which card game."""
    rules_version: int
    """The version of that ruleset."""
    seat_count: int
    """How many seats."""
    options: OptionValues
    """The ruleset's options."""
    private: bool
    """Whether the game is private."""
    move_seconds: int
    """The time allowed for each move."""


class TakeSeat(Command, frozen=True, tag="take_seat"):
    """A player sits down, at the lowest free seat if none is named."""

    player_id: str
    """The player who asks."""
    seat: int | None
    """The seat asked for, or null."""
    seed: str | None
    """The player's seed in hex, or null."""


class LeaveSeat(Command, frozen=True, tag="leave_seat"):
    """A player stands up before the start."""

    player_id: str
    """The player who asks."""


class SeatBots(Command, frozen=True, tag="seat_bots"):
    """The creator fills every empty seat."""

    player_id: str
    """The player who asks."""
    level: BotLevel
    """How the bots play."""


class CancelGame(Command, frozen=True, tag="cancel_game"):
    """The creator calls a waiting game off."""

    player_id: str
    """The player who asks."""


class ExpireGame(Command, frozen=True, tag="expire_game"):
    """The clock calls a waiting game off (G-3)."""


class MakeMove(Command, Generic[A_co], frozen=True, tag="make_move"):
    """A seat's action, given by its player, its bot or the clock."""

    move: int
    """The move's number, from 1."""
    seat: int
    """The seat that moves."""
    by: Mover
    """Who makes the move."""
    action: A_co
    """What the seat does."""


class Resign(Command, frozen=True, tag="resign"):
    """A player gives up their seat to a bot (G-2)."""

    player_id: str
    """The player who asks."""


class OpenDispute(Command, frozen=True, tag="open_dispute"):
    """A player disputes an event. `first_bad_seq` is what deriving the log again found, if anything."""

    player_id: str
    """The player who asks."""
    disputed_seq: int
    """The number of the event in dispute."""
    claim_hash: str
    """The salted hash of the claim."""
    first_bad_seq: int | None
    """The first bad event found, or null."""


class ResolveDispute(Command, frozen=True, tag="resolve_dispute"):
    """An auditor rules on the dispute that was opened at `dispute_seq`."""

    auditor_id: str
    """The auditor who asks."""
    dispute_seq: int
    """The number of the event that opened the dispute."""
    outcome: Resolution
    """The auditor's ruling."""
    note_hash: str
    """The salted hash of the note."""


class ViewSecrets(Command, frozen=True, tag="view_secrets"):
    """An auditor asks to see hidden cards."""

    auditor_id: str
    """The auditor who asks."""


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
