"""Verifying an export, from the document alone."""

from collections.abc import Iterator, Sequence
from typing import Any

from domain.audit.document import MAX_EXPORT_BYTES, UnreadableDocument, parse_document
from domain.audit.fault import LogCheck, quoted
from domain.audit.log_index import LogIndex
from domain.audit.reading import ParsedExport, read_export, read_receipts
from domain.audit.receipt import PublicKey
from domain.audit.rederive import chain_fault, derivation_fault
from domain.audit.report import AuditCheck, AuditReport, CheckName
from domain.audit.statements import (
    Keyring,
    Objection,
    Statement,
    check_head,
    check_receipt,
    sitting_of,
    standing_up,
)
from domain.game.ids import event_id
from domain.game.signatures import CheckSignature

__all__ = ["MAX_EXPORT_BYTES", "AuditReport", "UnreadableDocument", "parse_document", "verify_export"]

_SOUND: dict[LogCheck, str] = {
    "commitment": "The server's seed is the one that event 1 commits to.",
    "chain": "Every event matches its hash, which covers all before it.",
    "records": "The events are well formed, and none is missing or out of place.",
    "times": "Time never runs backwards.",
    "commands": "The rules allow every move and every other command.",
    "shuffles": "Every shuffle follows from the seeds.",
    "outcomes": "Every outcome follows from the rules.",
}
_UNCHECKED_SIGNER = (
    "The signer is unchecked: no trusted keys were given, and a key found in an export earns no trust. "
    "Anyone could have made this export."
)
_PROOF = "The operator signed both a receipt and a head that conflicts with it. Together they are proof."


def verify_export(
    document: object,
    *,
    receipts: Sequence[object] = (),
    keys: Sequence[PublicKey] | None = None,
    check_signature: CheckSignature,
) -> AuditReport:
    """Audits parsed JSON, or raises `UnreadableDocument` if it is no export, or a receipt no receipt."""
    export, entries = read_export(document)
    given = read_receipts(list(receipts))
    keyring = Keyring(export.keys if keys is None else keys, keys is not None, check_signature)
    audit = _Audit(export, LogIndex(entries), keyring)
    checks = [*audit.log(), audit.ending(), audit.texts(), audit.head()]
    checks += audit.receipts(given, binding=all(c.passed for c in checks if c.name in ("chain", "head")))
    return AuditReport(
        valid=all(check.passed for check in checks),
        checks=checks,
        first_bad_event_id=audit.first_bad_event_id(),
        game_id=export.game_id,
        event_count=len(entries),
        signer_checked=keyring.trusted,
        notes=list(dict.fromkeys(audit.notes)),
    )


class _Audit:
    def __init__(self, export: ParsedExport, log_index: LogIndex, keyring: Keyring) -> None:
        self._export = export
        self._log_index = log_index
        self._keyring = keyring
        self._bad_seqs: list[int] = []
        self.notes = [] if keyring.trusted else [_UNCHECKED_SIGNER]

    def first_bad_event_id(self) -> str | None:
        return event_id(self._export.game_id, min(self._bad_seqs)) if self._bad_seqs else None

    def log(self) -> Iterator[AuditCheck]:
        entries = self._log_index.entries
        broken, underived = chain_fault(entries), derivation_fault(entries, self._keyring.check_signature)
        for name, sound in _SOUND.items():
            fault = broken if name == "chain" else underived
            if fault is None or (name == "commitment" and fault.seq > 1):
                yield AuditCheck(name, True, sound)
            elif fault.check == name:
                yield self._failed(name, fault.reason, fault.seq)
            else:
                yield AuditCheck(name, None, f"Not checked from event {fault.seq} on.")

    def ending(self) -> AuditCheck:
        log_index, count = self._log_index, len(self._log_index.entries)
        if log_index.ending_seq is not None and log_index.settled:
            return AuditCheck("ending", True, f"The game ends at event {log_index.ending_seq}.")
        if self._bad_seqs:
            return AuditCheck("ending", None, "No ending was found, but the log is damaged before that.")
        return self._failed(
            "ending", f"The log stops at event {count}, before the game has ended.", count + 1
        )

    def texts(self) -> AuditCheck:
        hashes, texts = self._log_index.text_hashes, self._export.texts
        for text in texts:
            if text.seq not in hashes:
                return self._failed("texts", f"A text is given for event {quoted(text.seq)}, which has none.")
            if not self._log_index.bears_out(text):
                detail = f"The text given for event {text.seq} is not the one whose hash that event holds."
                return self._failed("texts", detail, text.seq)
        if absent := sorted(hashes.keys() - {text.seq for text in texts}):
            self.notes.append(f"The texts of these events were erased or left out: {quoted(absent)}.")
        return AuditCheck("texts", True, f"Every claim and note matches its hash ({len(texts)} given).")

    def head(self) -> AuditCheck:
        try:
            head = self._keyring.opened(self._export.head, "The head")
            if not self._keyring.knows(head):
                raise Objection(
                    f"The head is signed by the key {quoted(head.key_id)}, which the export lacks."
                )
            check_head(head, self._export.game_id, self._log_index)
        except Objection as objection:
            return self._failed("head", objection.detail, objection.seq)
        whose = "a trusted one" if self._keyring.trusted else "which only the export vouches for"
        return AuditCheck(
            "head", True, f"All {head.seq} events are signed by the key {head.key_id}, {whose}."
        )

    def receipts(self, given: Sequence[dict[str, Any]], binding: bool) -> list[AuditCheck]:
        """`binding` says that the head's signature covers these very events."""
        checks: dict[str, AuditCheck] = {}
        sound: dict[str, Statement] = {}
        for number, fields in enumerate(given, 1):
            name, receipt = f"Receipt {number}", None
            try:
                receipt = self._keyring.opened(fields, name)
                detail = check_receipt(receipt, self._export.game_id, self._log_index, name)
            except Objection as objection:
                checks[name] = self._failed("receipt", objection.detail, objection.seq)
                # An honest export is overtaken by a later dispute, so a receipt past its head is no proof.
                conflict = objection.seq is not None and objection.seq <= len(self._log_index.entries)
                if conflict and binding and self._keyring.trusted:
                    self.notes.append(_PROOF)
                continue
            if not self._keyring.knows(receipt):
                detail += " Its signature is unchecked, since the export lacks its key."
            checks[name], sound[name] = AuditCheck("receipt", True, detail), receipt

        seated = (sitting_of(receipt, self._log_index) for receipt in sound.values() if receipt.move is None)
        vouched = {sitting.seq for sitting in seated if sitting}
        for name, receipt in sound.items():
            try:
                if note := standing_up(receipt, self._log_index, vouched, name):
                    self.notes.append(note)
            except Objection as objection:
                checks[name] = self._failed("receipt", objection.detail, objection.seq)
        return list(checks.values())

    def _failed(self, name: CheckName, detail: str, seq: int | None = None) -> AuditCheck:
        if seq is None:
            return AuditCheck(name, False, detail)
        self._bad_seqs.append(seq)
        return AuditCheck(name, False, detail, event_id(self._export.game_id, seq))
