"""The transcript of an export."""

from collections.abc import Sequence

from msgspec.structs import replace

from domain.audit.log_index import LogIndex
from domain.audit.reading import ParsedExport
from domain.audit.rederive import first_fault
from domain.game.fold import begin
from domain.game.log import Entry
from domain.game.log_format.record import decode_log
from domain.game.views.perspective import choose_perspective
from domain.game.views.transcript import Excerpt, transcript


def transcript_of_export(
    export: ParsedExport, entries: Sequence[Entry], eyes: str | None, excerpt: Excerpt
) -> tuple[list[str], str | None]:
    """Its lines, and why the log is invalid, if it is. Folding a false event could give anything, so the
    lines stop before the first."""
    fault = first_fault(entries)
    sound, reason = (entries[: fault.seq - 1], fault.reason) if fault else (entries, None)
    if fault and excerpt.first > len(sound):
        return [], reason
    if fault and excerpt.last:
        excerpt = replace(excerpt, last=min(excerpt.last, len(sound)))
    records, log_index = decode_log([entry.body for entry in sound]), LogIndex(sound)
    # Whoever holds an export can read every card in it, as an auditor may.
    perspective = choose_perspective(begin(records[0]), eyes, None, auditor=True)
    texts = {text.seq: text.text for text in export.texts if log_index.bears_out(text)}
    return transcript(records, perspective, export.names, texts, excerpt), reason
