"""The files that commands are given."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import BinaryIO

from domain.audit.document import MAX_EXPORT_BYTES, UnreadableDocument, parse_document


class UnreadableFile(Exception):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"Cannot read {'standard input' if path == '-' else path}. {cause}")
        self.path = path
        self.cause = cause


@contextmanager
def blamed(path: str) -> Iterator[None]:
    """Blames the file for any `UnreadableDocument`."""
    try:
        yield
    except UnreadableDocument as error:
        raise UnreadableFile(path, str(error)) from None
    except MemoryError:
        raise UnreadableFile(path, "There is not enough memory for it.") from None


@contextmanager
def opened(path: str) -> Iterator[object]:
    """Yields the file's JSON, and blames the file for what is wrong with that."""
    with blamed(path):
        yield parse_document(read_bytes(path, MAX_EXPORT_BYTES))


def read_bytes(path: str, limit: int) -> bytes:
    """Of a longer file, one byte over the limit is read."""
    with _binary(path) as file:
        return file.read(limit + 1)


def read_chunks(path: str, size: int) -> Iterator[bytes]:
    with _binary(path) as file:
        while chunk := file.read(size):
            yield chunk


@contextmanager
def _binary(path: str) -> Iterator[BinaryIO]:
    """`-` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            yield file
    except OSError as error:
        raise UnreadableFile(path, f"{error.strerror}.") from None
