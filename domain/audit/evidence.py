"""The checks of what the operator signed: the export's head, and the receipts that players hold."""

from collections.abc import Sequence
from typing import Any

from domain.audit.fault import Objection, quoted
from domain.audit.history import History
from domain.audit.keyring import Keyring, Statement
from domain.audit.log_index import LogIndex
from domain.audit.reading import ParsedExport
from domain.audit.replies import check_reply
from domain.audit.stand_ups import standing_up
from domain.audit.statements import check_head, check_receipt, sitting_of
from domain.audit.tally import Tally
from domain.game.ids import moment


class Evidence:
    def __init__(self, export: ParsedExport, log_index: LogIndex, history: History, keyring: Keyring) -> None:
        self._export = export
        self._log_index = log_index
        self._history = history
        self._keyring = keyring
        self.signed: list[Statement] = []
        """What is signed about this game, whether or not the log bears it out."""
        self.agreeing: list[Statement] = []
        """The receipts that the log bears out."""
        self.conflicts: list[int] = []
        """For each receipt that it does not, how many events it takes to show the conflict."""

    def check_head(self, tally: Tally) -> None:
        try:
            head = self._opened(self._export.head, "The head")
            if not self._keyring.knows(head):
                raise Objection(
                    f"The head is signed by the key {quoted(head.key_id)}, which the export lacks."
                )
            check_head(head, self._export.game_id, self._log_index)
        except Objection as objection:
            tally.failed("head", objection)
        else:
            whose = "a trusted one" if self._keyring.trusted else "which only the export vouches for"
            tally.passed("head", f"All {head.seq} events are signed by the key {head.key_id}, {whose}.")

    def check_receipts(self, given: Sequence[tuple[dict[str, Any], dict[str, Any]]], tally: Tally) -> None:
        """Each is given with the reply that it came in, or an empty one."""
        names = [f"Receipt {number}" for number in range(1, len(given) + 1)]
        held = [self._held(fields, name) for (fields, _), name in zip(given, names, strict=True)]
        sittings = (sitting_of(one, self._log_index) for one in self.agreeing if one.is_for_sitting)
        vouched = {sitting.seq for sitting in sittings if sitting}
        vouched |= {one.seq for one in self.agreeing if one.command and one.seat is None}
        for found, (_, reply), name in zip(held, given, names, strict=True):
            try:
                if isinstance(found, Objection):
                    raise found
                receipt, detail = found
                if note := standing_up(receipt, self._log_index, vouched, name):
                    tally.notes.append(note)
                if check_reply(reply, receipt, self._history, name):
                    detail += " So does the reply around it."
            except Objection as objection:
                tally.failed("receipt", objection)
            else:
                tally.passed("receipt", detail)

    def note_retired_keys(self, tally: Tally) -> None:
        late: dict[str, str] = {}
        for one in sorted(self.signed, key=lambda one: one.seq):
            retired = self._keyring.retired_at(one)
            if not (retired and self._history) or one.key_id in late:
                continue
            # An event past those that hold is no earlier than the last of them.
            if moment(self._history.records[min(one.seq, len(self._history)) - 1].at) > retired:
                late[one.key_id] = (
                    f"The key {one.key_id} was retired at {retired.isoformat()}, yet it signs the later "
                    f"event {one.seq}. Either a node went on using it, or someone else has it."
                )
        tally.notes += late.values()

    def _opened(self, fields: dict[str, Any], name: str) -> Statement:
        statement = self._keyring.opened(fields, name)
        if self._keyring.knows(statement) and statement.game_id == self._export.game_id:
            self.signed.append(statement)
        return statement

    def _held(self, fields: dict[str, Any], name: str) -> tuple[Statement, str] | Objection:
        try:
            receipt = self._opened(fields, name)
        except Objection as objection:
            return objection
        try:
            detail = check_receipt(receipt, self._export.game_id, self._log_index, self._history, name)
        except Objection as objection:
            if seq := self._events_to_show(objection, receipt):
                self.conflicts.append(seq)
            return objection
        if not self._keyring.knows(receipt):
            detail += " Its signature is unchecked, since the export lacks its key."
        self.agreeing.append(receipt)
        return receipt, detail

    def _events_to_show(self, objection: Objection, receipt: Statement) -> int | None:
        """How many of the log's events a conflict rests on. None if an honest log could have it."""
        count = len(self._log_index.entries)
        if objection.seq == count + 1:
            # An honest export is overtaken by a later dispute, but nobody moves or sits down after the end.
            return self._history.ending_seq if receipt.move is not None or receipt.is_for_sitting else None
        if objection.seq and receipt.is_for_sitting:
            # The event that it names may be an earlier sitting, with the receipt's own one taken out.
            return min(receipt.seq, count)
        return objection.seq
