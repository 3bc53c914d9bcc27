"""Signed statements about a log. The signing itself is the service's; here is what gets signed."""

import hashlib
from datetime import datetime
from typing import Literal

from msgspec import Struct

from domain.fairness.chain import canonical
from domain.game.log import Head
from domain.game.log_format.commands import Command, MakeMove, TakeSeat
from domain.ruleset import Action

RECEIPT_FORMAT: Literal["croupier-receipt-1"] = "croupier-receipt-1"


class Receipt(Struct, frozen=True):
    """The service's signed word that a game's log had this head, and what a player did to bring it there."""

    format: Literal["croupier-receipt-1"]
    """The receipt's format."""
    game_id: str
    """The game."""
    seed_commitment: str
    """The SHA-256 of the game's server seed."""
    seq: int
    """The last event covered: for a player's receipt, the last that their command caused."""
    head: str
    """That event's hash, in hex."""
    player_id: str | None
    """The player who sat down or moved, or null for a statement of the head alone."""
    seat: int | None
    """That player's seat."""
    move: int | None
    """For a move, its number."""
    action: Action | None
    """For a move, the action, as the log has it."""
    seed: str | None
    """For sitting down, the seed that the player sent, if any."""
    key_id: str
    """The key that signed it."""
    signature: str
    """Ed25519, in hex, over the RFC 8785 form of all the other fields."""


class PublicKey(Struct, frozen=True):
    """A key that signs receipts, or once did."""

    id: str
    """The first 16 hex digits of the SHA-256 of its 32 bytes."""
    algorithm: Literal["Ed25519"]
    """The signature scheme."""
    public_key: str
    """Its 32 bytes, in hex."""
    created_at: datetime
    """When it was first used."""
    retired_at: datetime | None
    """When another key replaced it. What it signed stays valid."""


def key_id(public_key: bytes) -> str:
    return hashlib.sha256(public_key).hexdigest()[:16]


def unsigned(head: Head, command: Command | None, signer: str) -> Receipt:
    """The receipt for the player's command that led to this head, or for the head alone."""
    game = head.game
    player_id = seat = move = action = seed = None
    if isinstance(command, MakeMove):
        seat, move, action = command.seat, command.move, command.action
        player_id = game.occupant(command.seat).player_id
    elif isinstance(command, TakeSeat):
        player_id, seat, seed = command.player_id, game.seat_of(command.player_id), command.seed
    commitment, digest = game.setup.seed_commitment, head.hash.hex()
    return Receipt(
        RECEIPT_FORMAT, game.id, commitment, game.seq, digest, player_id, seat, move, action, seed, signer, ""
    )


def signed_bytes(fields: dict[str, object]) -> bytes:
    """What the signature covers, given a receipt's fields."""
    return canonical({name: value for name, value in fields.items() if name != "signature"})
