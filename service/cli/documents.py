"""The files that commands are given."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from domain.audit.document import MAX_EXPORT_BYTES, UnreadableDocument, parse_document


class UnreadableFile(Exception):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"Cannot read {'standard input' if path == '-' else path}. {cause}")
        self.path = path
        self.cause = cause


@contextmanager
def opened(path: str) -> Iterator[object]:
    """Yields the file's JSON; `-` is standard input. The file is blamed for any `UnreadableDocument`."""
    try:
        yield parse_document(read_bytes(path, MAX_EXPORT_BYTES))
    except UnreadableDocument as error:
        raise UnreadableFile(path, str(error)) from None
    except MemoryError:
        raise UnreadableFile(path, "There is not enough memory for it.") from None


def read_bytes(path: str, limit: int) -> bytes:
    """Of a longer file, one byte over the limit is read."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            return file.read(limit + 1)
    except OSError as error:
        raise UnreadableFile(path, f"{error.strerror}.") from None
