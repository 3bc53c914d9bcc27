"""Telling one export from JSON lines of many, and reading those a line at a time, in any Unicode encoding."""

import codecs
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee

from domain.audit.document import MAX_EXPORT_BYTES, UnreadableDocument, parse_document

CHUNK_BYTES = 2**16
_CHUNKS_IN_AN_EXPORT = MAX_EXPORT_BYTES // CHUNK_BYTES + 1
"""One more than the largest, so that the parser can refuse a longer one."""
_LINES_PROBED = 100


def one_or_many(chunks: Iterator[bytes]) -> bytes | Iterator[tuple[int, bytes]]:
    """The bytes of one document, or else the numbered lines that are not blank.

    It is JSON lines if there are two lines or more, and either of the first two is a whole export. So one
    export may be laid out in any way, and one damaged line does not hide the rest.
    """
    first = next(chunks, b"")
    encoding = _encoding_of(first)
    probe, whole = tee(chain([first], chunks))
    if _begins_as_lines(islice(probe, _CHUNKS_IN_AN_EXPORT), encoding):
        return _not_blank(_lines(whole, encoding), encoding)
    return b"".join(islice(whole, _CHUNKS_IN_AN_EXPORT))


def _begins_as_lines(chunks: Iterable[bytes], encoding: str) -> bool:
    lines = _not_blank(islice(_lines(chunks, encoding), _LINES_PROBED), encoding)
    opening = [line for _, line in islice(lines, 2)]
    return len(opening) == 2 and any(map(_is_export, opening))


def _encoding_of(start: bytes) -> str:
    encoding = json.detect_encoding(start).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-be" if start.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le")
    return encoding


def _lines(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Each chunk but the last holds whole code units. Of a line that is too long, the rest is dropped."""
    newline, line = "\n".encode(encoding), bytearray()
    for chunk in chunks:
        start, found = 0, -1
        while (found := chunk.find(newline, found + 1)) >= 0:
            if found % len(newline) == 0:  # Elsewhere, the bytes are parts of two other characters.
                yield bytes(line + chunk[start:found])
                start, line = found + len(newline), bytearray()
        if len(line) <= MAX_EXPORT_BYTES:
            line += chunk[start:]
    yield bytes(line)


def _not_blank(lines: Iterable[bytes], encoding: str) -> Iterator[tuple[int, bytes]]:
    for number, line in enumerate(lines, 1):
        if len(line) > CHUNK_BYTES or line.decode(encoding, "replace").strip("\ufeff \t\r"):
            yield number, line


def _is_export(line: bytes) -> bool:
    with suppress(UnreadableDocument):
        document = parse_document(line)
        return isinstance(document, dict) and str(document.get("format")).startswith("croupier-export-")
    return False
