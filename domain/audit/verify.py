"""Verifying an export, from the document alone."""

from collections.abc import Collection, Sequence

from domain.audit.blame import blame_of
from domain.audit.coverage import coverage_of
from domain.audit.document import MAX_EXPORT_BYTES, UnreadableDocument, parse_document
from domain.audit.evidence import Evidence
from domain.audit.history import History
from domain.audit.keyring import Keyring
from domain.audit.log_checks import check_log
from domain.audit.log_index import LogIndex
from domain.audit.player_keys import check_player_keys
from domain.audit.reading import read_export, read_replies
from domain.audit.receipt import PublicKey
from domain.audit.report import AuditReport
from domain.audit.seats import displacements, seat_reports
from domain.audit.summary import result_summary, verdict
from domain.audit.tally import Tally
from domain.game.ids import event_id
from domain.game.signatures import CheckSignature
from domain.game.views.perspective import Perspective

__all__ = ["MAX_EXPORT_BYTES", "AuditReport", "UnreadableDocument", "parse_document", "verify_export"]

_UNCHECKED_SIGNER = (
    "The signer is unchecked: no trusted keys were given, and a key found in an export earns no trust. "
    "Anyone could have made this export."
)


def verify_export(
    document: object,
    *,
    receipts: Sequence[object] = (),
    keys: Sequence[PublicKey] | None = None,
    player_keys: Collection[str] = (),
    check_signature: CheckSignature,
) -> AuditReport:
    """Audits parsed JSON, or raises `UnreadableDocument` if it is no export, or a receipt no receipt.

    `receipts` may be whole replies. `player_keys`, in lower-case hex, must each hold a seat.
    """
    export, entries = read_export(document)
    given = read_replies(list(receipts))
    keyring = Keyring(export.keys if keys is None else keys, keys is not None, check_signature)
    log_index, history = LogIndex(entries), History(entries, check_signature)
    evidence, tally = Evidence(export, log_index, history, keyring), Tally(export.game_id)
    if not keyring.trusted:
        tally.notes.append(_UNCHECKED_SIGNER)

    check_log(export, log_index, history, tally)
    evidence.check_head(tally)
    check_player_keys(player_keys, history, tally)
    evidence.check_receipts(given, tally)
    evidence.note_retired_keys(tally)

    blame = blame_of(evidence, log_index, history, keyring.trusted, tally)
    coverage = coverage_of(history, log_index, evidence.agreeing, player_keys)
    return AuditReport(
        valid=tally.valid,
        checks=tally.checks,
        first_bad_event_id=tally.first_bad_event_id,
        game_id=export.game_id,
        event_count=len(entries),
        signer_checked=keyring.trusted,
        notes=list(dict.fromkeys([*tally.notes, *displacements(history), *coverage.notes()])),
        result=history.shown_at(len(history), Perspective()).result if history else None,
        summary=result_summary(history),
        verdict=verdict(blame, tally.first_bad_event_id, keyring.trusted),
        blame=blame,
        seats=list(seat_reports(history, coverage, player_keys, tally.valid)),
        uncovered=[event_id(export.game_id, seq) for seq in coverage.uncovered_seqs()],
    )
