"""An oven as people type it or a spreadsheet saves it: one entry a line, first played first."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice

from msgspec import Struct

from domain.mamma_mia.ovens.forms import MAX_OVEN_ENTRIES, OvenEntry, OvenStop
from domain.mamma_mia.ovens.phrases import entry_in
from domain.mamma_mia.ovens.sheet import Sheet, is_header
from domain.mamma_mia.ovens.vocabulary import NUMBERS, Unreadable, likely_meant, names_a_card, plain, words_of

_LONGEST_LINE = 300
_MOST_TITLE_LINES = 10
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
    written = _written_lines(text)
    opening = list(islice(written, _MOST_TITLE_LINES))
    opening = opening[_titles([line for _, line in opening]) :]
    line_number, first_line = opening[0] if opening else (1, "")
    try:
        read = Sheet.headed_by(first_line).entry_in if is_header(first_line) else _entry_in
        for line_number, line in chain(opening, written):
            if len(line) > _LONGEST_LINE:
                raise Unreadable(f"A line has at most {_LONGEST_LINE} characters, and one entry.")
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


def _written_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that has a word, with its number. Of a line that is too long, enough is kept to show that."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        kept = unicodedata.normalize("NFKC", line.rstrip())[: _LONGEST_LINE + 1]
        if len(kept) > _LONGEST_LINE or words_of(kept):
            yield number, kept


def _entry_in(line: str) -> OvenEntry:
    return entry_in(_LIST_MARKER.sub("", plain(line), count=1))


def _titles(lines: list[str]) -> int:
    """How many lines to pass over: a spreadsheet may have several above its header, and a list one."""
    for place, line in enumerate(lines):
        if len(line) > _LONGEST_LINE or names_a_card(words_of(line)):
            break
        if is_header(line):
            return place
    return int(bool(lines) and len(lines[0]) <= _LONGEST_LINE and _is_title(plain(lines[0])))


def _is_title(line: str) -> bool:
    words = words_of(line)
    if names_a_card(words) or _STARTS_WITH_A_COUNT.match(line) or _LIST_MARKER.match(line):
        return False
    # `mushroms 3` is a slip, and to pass over it would change the verdicts unnoticed.
    named = [word for word in words if word != "x" and not word.isdecimal()]
    return not (len(named) == 1 and len(words) > 1 and likely_meant(named[0]))
