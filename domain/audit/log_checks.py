"""The checks that need nothing but the export's events and texts."""

from domain.audit.export import EXPORT_FORMAT, export_format
from domain.audit.fault import LogCheck, Objection, quoted
from domain.audit.history import History
from domain.audit.log_index import LogIndex
from domain.audit.reading import ParsedExport
from domain.audit.tally import Tally
from domain.audit.texts import check_texts

_SOUND: dict[LogCheck, str] = {
    "commitment": "The server's seed is the one that event 1 commits to.",
    "chain": "Every event matches its hash, which covers all before it.",
    "records": "The events are well formed, and none is missing or out of place.",
    "times": "Time never runs backwards.",
    "commands": "The rules allow every move and every other command.",
    "shuffles": "Every shuffle follows from the seeds.",
    "outcomes": "Every outcome follows from the rules.",
}
_MISLABELLED = f'The export is labelled "{EXPORT_FORMAT}", but its log holds what that format does not allow.'


def check_log(export: ParsedExport, log_index: LogIndex, history: History, tally: Tally) -> None:
    _check_events(export, log_index, history, tally)
    _check_ending(log_index, history, tally)
    _check_texts(export, log_index, tally)


def _check_events(export: ParsedExport, log_index: LogIndex, history: History, tally: Tally) -> None:
    mislabelled = history.whole and export.format == EXPORT_FORMAT != export_format(log_index.entries)
    for name, sound in _SOUND.items():
        fault = history.chain_fault if name == "chain" else history.rule_fault
        if name == "records" and mislabelled:
            tally.failed(name, Objection(_MISLABELLED))
        elif fault is None or (name == "commitment" and fault.seq > 1):
            tally.passed(name, sound)
        elif fault.check == name:
            tally.failed(name, Objection(fault.reason, fault.seq))
        else:
            tally.unfinished(name, f"Not checked from event {fault.seq} on.")


def _check_ending(log_index: LogIndex, history: History, tally: Tally) -> None:
    count = len(log_index.entries)
    # The state knows every way to end. Past a bad event there is only the log's word.
    ending_seq = history.ending_seq if history.whole else log_index.ending_seq
    if ending_seq is not None and log_index.settled:
        tally.passed("ending", f"The game ends at event {ending_seq}.")
    elif not history.whole:
        tally.unfinished("ending", "No ending was found, but the log is damaged before that.")
    else:
        detail = f"The log stops at event {count}, before the game has ended."
        tally.failed("ending", Objection(detail, count + 1))


def _check_texts(export: ParsedExport, log_index: LogIndex, tally: Tally) -> None:
    try:
        check_texts(export.texts, log_index)
    except Objection as objection:
        tally.failed("texts", objection)
        return
    tally.passed("texts", f"Every claim, comment and note matches its hash ({len(export.texts)} given).")
    if absent := sorted(log_index.text_hashes.keys() - {text.seq for text in export.texts}):
        tally.notes.append(f"The texts of these events were erased or left out: {quoted(absent)}.")
