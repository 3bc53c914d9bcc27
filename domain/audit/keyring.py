"""Opening the operator's signed statements: the export's head, and receipts."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from domain.audit.fault import Objection, clipped, quoted
from domain.audit.forms import hex_bytes
from domain.audit.receipt import RECEIPT_FORMAT, RECEIPT_FORMATS, PublicKey, key_id, signed_bytes
from domain.audit.rederive import UNDECODABLE
from domain.game.signatures import CheckSignature


class Statement(Struct, frozen=True):
    """A `Receipt` as it was found, whose action need not be one of any ruleset."""

    format: str
    game_id: str
    seed_commitment: str
    seq: int
    head: str
    player_id: str | None
    seat: int | None
    move: int | None
    action: dict[str, Any] | None
    seed: str | None
    key_id: str
    signature: str
    command: Any = None
    public_key: Any = None
    seed_hash: Any = None

    @property
    def is_for_sitting(self) -> bool:
        if self.command is not None:
            return bool(self.command.get("type") == "take_seat")
        return self.player_id is not None and self.move is None


class Keyring:
    """The keys that the reader trusts, or else those that the export offers."""

    def __init__(self, keys: Sequence[PublicKey], trusted: bool, check_signature: CheckSignature) -> None:
        # Ids are worked out afresh, so that no key can pass under another's.
        self._keys = {key_id(public): key for key in keys if (public := hex_bytes(key.public_key, 32))}
        self._check_signature = check_signature
        self.trusted = trusted

    def knows(self, statement: Statement) -> bool:
        return statement.key_id in self._keys

    def retired_at(self, statement: Statement) -> datetime | None:
        retired = self._keys[statement.key_id].retired_at if self.knows(statement) else None
        return retired and retired.replace(tzinfo=retired.tzinfo or UTC)

    def opened(self, fields: dict[str, Any], name: str) -> Statement:
        """The statement in these fields. Its signature holds, unless its key is one that `knows` denies."""
        try:
            statement, message = msgspec.convert(fields, Statement), signed_bytes(fields)
        except UNDECODABLE as error:
            raise Objection(f"{name} is damaged: {clipped(str(error))}.") from None
        if statement.format not in RECEIPT_FORMATS or statement.seq < 1:
            raise Objection(f"{name} is damaged: its `format` or its `seq` cannot be right.")
        if statement.format == RECEIPT_FORMAT:  # To that format these are unknown fields, which say nothing.
            statement = replace(statement, command=None, public_key=None, seed_hash=None)
        elif not isinstance(statement.command, dict):
            raise Objection(f"{name} is damaged: it has no `command`.")

        if self.knows(statement):
            public = bytes.fromhex(self._keys[statement.key_id].public_key)
            signature = hex_bytes(statement.signature, 64)
            if not (signature and self._check_signature(public, signature, message)):
                raise Objection(
                    f"{name} has a signature that does not hold: it was damaged, changed or forged, "
                    "or its key is not a sound one."
                )
        elif self.trusted:
            raise Objection(
                f"{name} is signed by the key {quoted(statement.key_id)}, which is not a trusted one."
            )
        return statement
