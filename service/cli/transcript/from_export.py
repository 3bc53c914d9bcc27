"""The story in an export."""

from msgspec.structs import replace

from domain.audit.log_index import LogIndex
from domain.audit.reading import read_export
from domain.audit.rederive import first_fault
from domain.game.fold import begin, moments
from domain.game.ids import event_id
from domain.game.log_format.record import decode_log
from domain.game.views.notices import notice
from domain.game.views.perspective import choose_perspective
from domain.game.views.rulings import rulings
from service.cli.transcript.story import Explanation, Story


def story_in_export(document: object, asked: str | None) -> Story:
    """Only events that verify are told, since folding a false one could give anything."""
    export, entries = read_export(document)
    fault = first_fault(entries)
    sound = entries[: fault.seq - 1] if fault else entries
    story = Story(
        export.game_id, asked or "spectator", [], [], export.names, {}, fault.reason if fault else None
    )
    if not sound:
        return story
    records = decode_log([entry.body for entry in sound])
    first = begin(records[0])
    # Whoever holds an export can read every card in it, as an auditor may.
    perspective = choose_perspective(first, asked, None, auditor=True)
    log_index = LogIndex(sound)
    return replace(
        story,
        game_id=first.id,
        notices=[
            notice(game, record, perspective.viewer(game))
            for game, record in zip(moments(records), records, strict=True)
        ],
        rulings=[Explanation(ruling.event_id, ruling.rules, ruling.summary) for ruling in rulings(records)],
        texts={event_id(first.id, text.seq): text.text for text in export.texts if log_index.bears_out(text)},
    )
