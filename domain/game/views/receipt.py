"""A receipt as it goes out. `domain.audit.receipt` fills it in."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from domain.ruleset import Action


class Receipt(Struct, frozen=True):
    """The service's signed word that a game's log had this head, and what a player did to bring it there."""

    format: Literal["croupier-receipt-1", "croupier-receipt-2"]
    """`croupier-receipt-1` for a move, for sitting down without a key, and for the head alone."""
    game_id: str
    """The game."""
    seed_commitment: str
    """The SHA-256 of the game's server seed."""
    seq: int
    """The last event covered: for a player's receipt, the last that their command caused."""
    head: str
    """That event's hash, in hex."""
    player_id: str | None
    """The player who gave the command. Null for an auditor's, and for a statement of the head alone."""
    seat: int | None
    """That player's seat, if they have one."""
    move: int | None
    """For a move, its number."""
    action: Action | None
    """For a move, the action, as the log has it."""
    seed: str | None
    """For sitting down or revealing, the seed that the player sent, if any."""
    key_id: str
    """The key that signed it."""
    signature: str
    """Ed25519, in hex, over the RFC 8785 form of all the other fields."""
    command: dict[str, Any] | UnsetType = UNSET
    """In format 2, the command as the log has it."""
    public_key: str | UnsetType | None = UNSET
    """In format 2, the player's key in this game, if they have one."""
    seed_hash: str | UnsetType | None = UNSET
    """In format 2, for sitting down, the seal on the player's seed, if any."""
