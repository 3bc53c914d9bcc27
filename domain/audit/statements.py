"""Holding signed statements, the export's head and players' receipts, against the log."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from domain.audit.fault import clipped, quoted
from domain.audit.forms import hex_bytes
from domain.audit.log_index import LogIndex, Sitting
from domain.audit.receipt import RECEIPT_FORMAT, PublicKey, key_id, signed_bytes
from domain.audit.rederive import UNDECODABLE
from domain.fairness.chain import canonical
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


class Objection(Exception):
    """Why a statement does not bear the log out, and the event at fault if there is one."""

    def __init__(self, detail: str, seq: int | None = None) -> None:
        self.detail = detail
        self.seq = seq


class Keyring:
    def __init__(self, keys: Sequence[PublicKey], trusted: bool, check_signature: CheckSignature) -> None:
        # Ids are worked out afresh, so that no key can pass under another's.
        self._keys = {key_id(public): public for key in keys if (public := hex_bytes(key.public_key, 32))}
        self.check_signature = check_signature
        self.trusted = trusted

    def knows(self, statement: Statement) -> bool:
        return statement.key_id in self._keys

    def opened(self, fields: dict[str, Any], name: str) -> Statement:
        """The statement in these fields. Its signature holds, unless its key is one that `knows` denies."""
        try:
            statement, message = msgspec.convert(fields, Statement), signed_bytes(fields)
        except UNDECODABLE as error:
            raise Objection(f"{name} is damaged: {clipped(str(error))}.") from None
        if statement.format != RECEIPT_FORMAT or statement.seq < 1:
            raise Objection(f"{name} is damaged: its `format` or its `seq` cannot be right.")
        if self.knows(statement):
            signature = hex_bytes(statement.signature, 64)
            if not (signature and self.check_signature(self._keys[statement.key_id], signature, message)):
                raise Objection(f"{name} has a signature that does not hold: it was changed or forged.")
        elif self.trusted:
            raise Objection(
                f"{name} is signed by the key {quoted(statement.key_id)}, which is not a trusted one."
            )
        return statement


def check_head(head: Statement, game_id: str, log_index: LogIndex) -> None:
    count = len(log_index.entries)
    if not head.game_id == game_id == (log_index.game_id or game_id):
        raise Objection(
            f"The head is of the game {quoted(head.game_id)}, the export of {quoted(game_id)} "
            f"and the log of {quoted(log_index.game_id)}."
        )
    _check_commitment(head, log_index, "The head")
    if head.seq > count:
        detail = f"The head is signed for {quoted(head.seq)} events, but the export has only {count}."
        raise Objection(detail, count + 1)
    if head.seq < count:
        raise Objection(
            f"The head is signed for {head.seq} events, but the export has {count}.", head.seq + 1
        )
    if head.head != log_index.entries[-1].hash.hex():
        raise Objection("The signed hash is not the last event's: the log was rewritten after it was signed.")


def check_receipt(receipt: Statement, game_id: str, log_index: LogIndex, name: str) -> str:
    """What the receipt and the log agree on."""
    if receipt.game_id != game_id:
        raise Objection(
            f"{name} is of another game, {quoted(receipt.game_id)}, and says nothing of this one."
        )
    _check_commitment(receipt, log_index, name)
    count, past_head = len(log_index.entries), receipt.seq > len(log_index.entries)
    deed = f"the log up to event {receipt.seq}"
    if receipt.move is not None:
        deed = f"move {receipt.move}, by seat {receipt.seat}, and {deed}"
        if receipt.move in log_index.moves or not past_head:
            _check_move(receipt, log_index, name)
    elif receipt.player_id is not None:
        deed = f"sitting down at seat {receipt.seat} {_with(receipt.seed)}, and {deed}"
        if not past_head:
            _check_sitting(receipt, log_index, name)
    if past_head:
        detail = (
            f"{name} covers event {quoted(receipt.seq)}, but the export stops at {count}: it is incomplete."
        )
        raise Objection(detail, count + 1)
    if receipt.head != log_index.entries[receipt.seq - 1].hash.hex():
        detail = (
            f"{name} has another hash for event {receipt.seq}: that event or an earlier one was rewritten."
        )
        raise Objection(detail, receipt.seq)
    return f"{name} agrees on {deed}."


def sitting_of(receipt: Statement, log_index: LogIndex) -> Sitting | None:
    """The player's latest sitting down at the time of the receipt."""
    sittings = log_index.sittings.get(receipt.player_id or "", [])
    place = bisect_right(sittings, receipt.seq, key=lambda sitting: sitting.seq)
    return sittings[place - 1] if place else None


def standing_up(receipt: Statement, log_index: LogIndex, vouched: set[int], name: str) -> str | None:
    """A note, if the log says that the player of this sound receipt for a seat later stood up.

    Standing up has no receipt, so an operator could forge it to be rid of a seed, and rewrite nothing.
    But a player who sat down again was given a receipt for that: `vouched` has the sittings shown by one.
    """
    sitting = sitting_of(receipt, log_index)
    if receipt.move is not None or sitting is None or sitting.left_seq is None:
        return None
    said = f"{name}: the log says that its player stood up at event {sitting.left_seq}"
    last = log_index.sittings[receipt.player_id or ""][-1]
    if last.left_seq is not None:
        return f"{said}, so no seed of theirs was used. If they did not stand up, the operator forged that."
    said = f"{said}, and sat down again at event {last.seq}, at seat {last.seat} {_with(last.seed)}"
    if (last.seat, last.seed) == (sitting.seat, sitting.seed):
        return f"{said}, just as before, so the shuffle is the same."
    if last.seq in vouched:
        return f"{said}, which is what the shuffle used. Another receipt bears that out."
    raise Objection(
        f"{said}, so the shuffle did not use this receipt's seat and seed. If they did sit down again, "
        "add the receipt that they got for it. If they did not, the operator forged both events.",
        sitting.left_seq,
    )


def _check_commitment(statement: Statement, log_index: LogIndex, name: str) -> None:
    if log_index.commitment not in (None, statement.seed_commitment):
        raise Objection(
            f"{name} has another seed commitment than event 1: the server's seed was replaced.", 1
        )


def _check_move(receipt: Statement, log_index: LogIndex, name: str) -> None:
    move = log_index.moves.get(receipt.move or 0)
    said = f"{name} says that at move {quoted(receipt.move)} the player at seat {quoted(receipt.seat)}"
    if move is None:
        raise Objection(f"{said} acted, but the log has no such move.", receipt.seq)
    if (move.by, move.seat, move.player_id) != ("player", receipt.seat, receipt.player_id):
        mover = f"player {quoted(move.player_id)}" if move.by == "player" else f"the {move.by}"
        raise Objection(
            f"{said} acted, but event {move.seq} has {mover} at seat {quoted(move.seat)}.", move.seq
        )
    if canonical(move.action) != canonical(receipt.action):
        detail = f"{said} chose {quoted(receipt.action)}, but event {move.seq} has {quoted(move.action)}."
        raise Objection(detail, move.seq)
    if move.last_seq != receipt.seq <= len(log_index.entries):
        detail = (
            f"{said} brought the log to event {receipt.seq}, but that move ends at event {move.last_seq}."
        )
        raise Objection(detail, min(move.last_seq, receipt.seq))


def _check_sitting(receipt: Statement, log_index: LogIndex, name: str) -> None:
    sitting = sitting_of(receipt, log_index)
    said = f"{name} says that its player sat down at seat {quoted(receipt.seat)} {_with(receipt.seed)}"
    if sitting is None or (sitting.left_seq is not None and sitting.left_seq <= receipt.seq):
        raise Objection(f"{said}, but at event {receipt.seq} the log gives them no seat.", receipt.seq)
    if (sitting.seat, sitting.seed) != (receipt.seat, receipt.seed):
        found = f"seat {quoted(sitting.seat)} {_with(sitting.seed)}"
        raise Objection(f"{said}, but event {sitting.seq} has {found}.", sitting.seq)


def _with(seed: str | None) -> str:
    return "with no seed" if seed is None else f"with the seed {quoted(seed)}"
