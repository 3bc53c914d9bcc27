"""The transcript of an export."""

from collections.abc import Sequence

from msgspec.structs import replace

from domain.audit.history import History
from domain.audit.log_index import LogIndex
from domain.audit.reading import ParsedExport
from domain.game.log import Entry
from domain.game.signatures import CheckSignature
from domain.game.views.perspective import choose_perspective
from domain.game.views.transcript import Excerpt, transcript


def transcript_of_export(
    export: ParsedExport,
    entries: Sequence[Entry],
    eyes: str | None,
    excerpt: Excerpt,
    check_signature: CheckSignature,
) -> tuple[list[str], str | None]:
    """Its lines, and why the log is invalid, if it is. Folding a false event could give anything, so the
    lines stop before the first."""
    history = History(entries, check_signature)
    fault, sound = history.first_fault, entries[: len(history)]
    reason = fault.reason if fault else None
    if fault and excerpt.first > len(sound):
        return [], reason
    if fault and excerpt.last:
        excerpt = replace(excerpt, last=min(excerpt.last, len(sound)))
    log_index = LogIndex(sound)
    # Whoever holds an export can read every card in it, as an auditor may.
    perspective = choose_perspective(history.games[0], eyes, None, auditor=True)
    texts = {text.seq: text.text for text in export.texts if log_index.bears_out(text)}
    return transcript(history.records, perspective, export.names, texts, excerpt), reason
