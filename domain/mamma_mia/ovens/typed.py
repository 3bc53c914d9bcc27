"""An oven as people type it or a spreadsheet saves it: one entry a line, first played first."""

import re
from itertools import takewhile

from msgspec import Struct

from domain.mamma_mia.ovens.forms import MAX_OVEN_ENTRIES, OvenEntry, OvenStop
from domain.mamma_mia.ovens.phrases import entry_in
from domain.mamma_mia.ovens.sheet import Sheet, is_header
from domain.mamma_mia.ovens.vocabulary import NUMBERS, Unreadable, likely_meant, names_a_card, plain, words_of

# A bullet, a tick box, or an item's number or letter. The 1 in `1.5` is none, nor the 3 in `3: olives`.
_LIST_MARKER = re.compile(
    r"^(?:[-+*\u2022\u2013]\s+|\[[ x]?\]\s*|\(?\d{1,3}(?:\.?\)|\.(?!\d))\s*"
    r"|\(?[a-z][.)]\s+|\d{1,3}\s*[:\-]\s+(?=\d))+"
)
_STARTS_WITH_A_COUNT = re.compile(rf"(?:\d+|{'|'.join(NUMBERS)})(?:\s|x\b|\u00d7|$)")


class TypedOven(Struct, frozen=True):
    entries: tuple[OvenEntry, ...]
    lines: tuple[int, ...]
    """Each entry's line, from 1."""
    stopped: OvenStop | None
    """The first line that could not be read. The entries are those before it."""


def read_oven(text: str) -> TypedOven:
    entries: list[OvenEntry] = []
    lines: list[int] = []
    written = _without_title(
        [(at, line) for at, line in enumerate(re.split(r"\r\n?|\n", text), 1) if words_of(line)]
    )
    line_number = written[0][0] if written else 1
    try:
        read = Sheet.headed_by(written[0][1]).entry_in if written and is_header(written[0][1]) else _entry_in
        for line_number, line in written:
            if entry := read(line):
                if len(entries) == MAX_OVEN_ENTRIES:
                    raise Unreadable(f"An oven has at most {MAX_OVEN_ENTRIES} entries.")
                entries.append(entry)
                lines.append(line_number)
        if not entries:
            raise Unreadable('No card is named. Write one entry a line, such as "3 mushrooms".')
    except Unreadable as cause:
        stop = OvenStop(len(entries), line_number, f"Line {line_number}: {cause}", None, ())
        return TypedOven(tuple(entries), tuple(lines), stop)
    return TypedOven(tuple(entries), tuple(lines), None)


def _entry_in(line: str) -> OvenEntry:
    return entry_in(_LIST_MARKER.sub("", plain(line), count=1))


def _without_title(written: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A spreadsheet may have any number of lines above its header, and a list may have one."""
    for place, (_, line) in enumerate(takewhile(lambda each: not names_a_card(words_of(each[1])), written)):
        if is_header(line):
            return written[place:]
    return written[1:] if written and _is_title(plain(written[0][1])) else written


def _is_title(line: str) -> bool:
    words = words_of(line)
    if names_a_card(words) or _STARTS_WITH_A_COUNT.match(line) or _LIST_MARKER.match(line):
        return False
    # `mushroms 3` is a slip, and to pass over it would change the verdicts unnoticed.
    named = [word for word in words if word != "x" and not word.isdecimal()]
    return not (len(named) == 1 and len(words) > 1 and likely_meant(named[0]))
