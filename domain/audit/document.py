"""Reading JSON files as people save them, and saying what is wrong with those that cannot be read."""

import json
import re
from collections import Counter
from typing import NoReturn

from domain.audit.fault import quoted

MAX_EXPORT_BYTES = 64 * 2**20
"""Above the longest log that the service can write, even indented by four, with CRLF, in UTF-16."""
MOST_VALUES = 2_000_000
"""Likewise. Without it, a file of nothing but `[],` would take twenty times its size in memory."""
DEEPEST = 64
_LONGEST_NUMBER = 40

_SURROGATE = re.compile("[\ud800-\udfff]")
# All that is left of a file that stops inside a literal, a number or an escape.
_STUMP = re.compile(r"(t|tr|tru|f|fa|fal|fals|n|nu|nul|-|\.|[eE][-+]?|\\?u[0-9a-fA-F]{0,4})?\s*")
_CUT_OFF = "The file is cut off: it ends in the middle of its JSON."
_TOO_DEEP = f"The file is nested more than {DEEPEST} levels deep."


class UnreadableDocument(Exception):
    """A file or a value that is not the kind of document asked for. It says nothing about a game."""


def parse_document(data: bytes) -> object:
    """The JSON in UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    if len(data) > MAX_EXPORT_BYTES:
        raise UnreadableDocument(
            f"The file is over {MAX_EXPORT_BYTES >> 20} MiB, more than any game's export."
        )
    text = _decoded(data)
    if not text or text.isspace():
        raise UnreadableDocument("The file is empty.")
    if sum(map(text.count, ",[{")) > MOST_VALUES:
        raise UnreadableDocument(f"The file has over {MOST_VALUES:,} values, more than any game's export.")
    try:
        document: object = json.loads(
            text, object_pairs_hook=_object, parse_int=_integer, parse_float=_number, parse_constant=_constant
        )
    except RecursionError:
        raise UnreadableDocument(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        stump = error.msg != "Extra data" and _STUMP.fullmatch(text, error.pos)
        if stump or error.msg.startswith("Unterminated"):
            raise UnreadableDocument(_CUT_OFF) from None
        where = f"line {error.lineno}, column {error.colno}"
        raise UnreadableDocument(
            f"The file is not JSON: {error.msg.removesuffix(' at')} at {where}."
        ) from None
    _require_shallow_unicode(document)
    return document


def _decoded(data: bytes) -> str:
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        if error.reason in ("truncated data", "unexpected end of data"):
            raise UnreadableDocument(_CUT_OFF) from None
        name = encoding.removesuffix("-sig").upper()
        raise UnreadableDocument(f"The file is not text: byte {error.start} is not valid {name}.") from None


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise UnreadableDocument(
            f"An object has the key {quoted(name)} twice, so it can be read in two ways."
        )
    return fields


def _integer(digits: str) -> int:
    return int(digits) if len(digits) <= _LONGEST_NUMBER else _huge(digits)


def _number(digits: str) -> int | float:
    number = float(digits)
    if abs(number) >= 10**_LONGEST_NUMBER:
        _huge(digits)
    return int(number) if number.is_integer() else number  # To RFC 8785, 1.0 and 1e0 are 1.


def _huge(digits: str) -> NoReturn:
    raise UnreadableDocument(f"The file holds a number that is too large: it starts with {digits[:20]}.")


def _constant(name: str) -> NoReturn:
    raise UnreadableDocument(f"The file holds {name}, which is not a JSON number.")


def _require_shallow_unicode(document: object) -> None:
    level = [document]
    for _ in range(DEEPEST + 1):
        below: list[object] = []
        for value in level:
            if isinstance(value, str):
                if not value.isascii() and _SURROGATE.search(value):
                    raise UnreadableDocument(
                        f"The text {quoted(value)} has a lone surrogate, half a character."
                    )
            elif isinstance(value, list):
                below += value
            elif isinstance(value, dict):
                below += value.values()
                below += (name for name in value if not name.isascii())
        if not (level := below):
            return
    raise UnreadableDocument(_TOO_DEEP)
