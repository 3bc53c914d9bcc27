"""The story in an export."""

from msgspec.structs import replace

from domain.audit.deeds import Deeds
from domain.audit.reading import read_export
from domain.audit.rederive import first_fault
from domain.game.eyes import choose_eyes
from domain.game.fold import begin, moments
from domain.game.ids import event_id
from domain.game.notices import notice
from domain.game.record import decode_log
from domain.game.rulings import rulings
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
    eyes = choose_eyes(first, asked, None, auditor=True)
    deeds = Deeds(sound)
    return replace(
        story,
        game_id=first.id,
        notices=[
            notice(game, record, eyes.viewer(game))
            for game, record in zip(moments(records), records, strict=True)
        ],
        rulings=[Explanation(ruling.event_id, ruling.rules, ruling.summary) for ruling in rulings(records)],
        texts={event_id(first.id, text.seq): text.text for text in export.texts if deeds.bears_out(text)},
    )
