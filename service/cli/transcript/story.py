"""A game's events and rulings as lines of text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from domain.game.views import table_notices
from domain.ruleset import Notice

_SEAT = re.compile(r"\b[Ss]eat (\d+)\b(?: \(([a-z]+)\))?")
_INDENT = " " * 19


class Explanation(Struct, frozen=True):
    """What the rulings of every ruleset have in common."""

    event_id: str
    rules: tuple[str, ...]
    summary: str


class Story(Struct, frozen=True):
    game_id: str
    eyes: str
    notices: Sequence[Notice]
    rulings: Sequence[Explanation]
    """Those on events past the last notice are told at the end."""
    names: Mapping[str, str]
    """By player id."""
    texts: Mapping[str, str]
    """Claims and notes, by event id."""
    fault: str | None = None
    """Why the story stops early."""


def lines(story: Story) -> Iterator[str]:
    """The transcript. Names and texts are in it as they came, so it is not yet safe for a terminal."""
    rulings = defaultdict(list)
    for ruling in story.rulings:
        rulings[ruling.event_id].append(ruling)
    seated: dict[str, str] = {}
    day, move = None, None
    yield f"Game {story.game_id}, as {story.eyes}"
    for notice in story.notices:
        if day != (day := notice.at.date()):
            yield f"{day} (times in UTC)"
        sentence = notice.sentence()
        if isinstance(notice, table_notices.SeatTaken | table_notices.SeatLeft):
            seated.pop(str(notice.seat), None)
            if name := story.names.get(notice.player_id):
                sentence = name + sentence.removeprefix("A player").removeprefix("The player")
                if isinstance(notice, table_notices.SeatTaken):
                    seated[str(notice.seat)] = name
        else:
            sentence = _named(sentence, seated)
        if notice.move not in (None, move):
            move = notice.move
            sentence += f" [move {move}{'' if notice.by == 'player' else f', by the {notice.by}'}]"
        yield f"{notice.seq:>5}  {notice.at:%H:%M:%S}  {sentence}"
        if notice.id in story.texts:
            yield f'{_INDENT}"{story.texts[notice.id]}"'
        for ruling in rulings.pop(notice.id, ()):
            yield f"{_INDENT}Ruling ({', '.join(ruling.rules)}): {_named(ruling.summary, seated)}"
    for event_id, later in rulings.items():
        for ruling in later:
            yield f"Ruling at {event_id} ({', '.join(ruling.rules)}): {_named(ruling.summary, seated)}"


def _named(sentence: str, seated: Mapping[str, str]) -> str:
    """`Seat 0 (red)` becomes `Ann (seat 0, red)`."""

    def name(found: re.Match[str]) -> str:
        seat, colour = found.groups()
        return (
            f"{seated[seat]} (seat {seat}{f', {colour}' if colour else ''})" if seat in seated else found[0]
        )

    return _SEAT.sub(name, sentence)
