"""A whole game in one document, which can be verified without the service."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Raw, Struct

from domain.audit.receipt import PublicKey, Receipt
from domain.game.log import Entry
from domain.game.log_format.novelty import Format1Check

EXPORT_FORMAT: Literal["croupier-export-1"] = "croupier-export-1"
EXPORT_FORMATS = (EXPORT_FORMAT, "croupier-export-2")
SALT_BYTES = 32
"""The length of the salt in the hash of a claim, a comment or a note."""


class ExportedEvent(Struct, frozen=True):
    """One record of the log, with its hash."""

    record: Raw
    """The record as it was hashed, secrets and seeds included."""
    hash: str
    """Its hash in the chain, in hex."""


class ExportedText(Struct, frozen=True):
    """A claim, a comment or a note that has not been erased."""

    seq: int
    """The event that holds its hash."""
    salt: str
    """The salt of that hash, in hex."""
    text: str
    """The words."""


class Export(Struct, frozen=True):
    """An ended game's whole log, under a signed head."""

    format: Literal["croupier-export-1", "croupier-export-2"]
    """`croupier-export-1`, unless the log holds something that verifiers of that format do not know."""
    game_id: str
    """The game."""
    events: Sequence[ExportedEvent]
    """The log. The first record holds the server's seed, and `seat_taken` or `seed_revealed` a player's."""
    head: Receipt
    """The signed statement of the last event's hash."""
    keys: Sequence[PublicKey]
    """The key that signed the head. Being in the export earns it no trust."""
    names: dict[str, str]
    """The players' names by id, unless erased. They lie outside the chain, and are not proved."""
    texts: Sequence[ExportedText]
    """The disputes' claims, comments and notes, unless erased."""


def export_format(entries: Sequence[Entry]) -> Literal["croupier-export-1", "croupier-export-2"]:
    check = Format1Check(entries[0].body)
    for entry in entries:
        check.add(entry.body)
    return format_after(check)


def format_after(check: Format1Check) -> Literal["croupier-export-1", "croupier-export-2"]:
    """The oldest format that can hold that log, so that an older verifier never calls a sound one invalid."""
    return EXPORT_FORMAT if check.fits else "croupier-export-2"
