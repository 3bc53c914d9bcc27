"""Structured logs: one JSON object a line, on standard error.

A thread does the writing, so a log that nobody reads never holds up a move. Past a bound, lines are dropped.
"""

import atexit
import logging
import os
import random
import re
import sys
import threading
import time
import traceback
from collections import deque
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime

import msgspec

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_MOST_UNWRITTEN = 20_000
_unwritten: deque[tuple[float, str, str, dict[str, object]]] = deque(maxlen=_MOST_UNWRITTEN)
_requests = logging.getLogger("croupier.requests")
_closing = threading.Event()
_is_request_id = re.compile(rb"[A-Za-z0-9._-]{1,64}").fullmatch


def begin_request(sent_id: bytes | None) -> bytes:
    """The request's id, which the log lines of this task then carry: the client's own, if it is plain."""
    identity = sent_id if sent_id and _is_request_id(sent_id) else b"%016x" % random.getrandbits(64)
    request_id.set(identity.decode())
    return identity


def request(fields: dict[str, object]) -> None:
    """One line for an answered request. It goes around `logging`, which would cost a tenth of a move."""
    if _requests.isEnabledFor(logging.INFO):
        _unwritten.append((time.time(), "info", "request", fields))


def configure(level: str) -> None:
    root = logging.getLogger()
    logging.getLogger("croupier").setLevel(level.upper())
    if any(isinstance(handler, _Handler) for handler in root.handlers):
        return
    root.addHandler(_Handler())
    root.setLevel(logging.WARNING)
    writer = threading.Thread(target=_write_until_closed, name="logs", daemon=True)
    writer.start()
    atexit.register(writer.join, 1)
    atexit.register(_closing.set)


class _Handler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        fields: dict[str, object] = {"logger": record.name}
        if identity := request_id.get():
            fields["request_id"] = identity
        if record.exc_info and record.exc_info[0]:
            # An exception's own words may quote a card or a seed, so only its type and place are kept.
            kind, _, trace = record.exc_info
            fields["error"] = kind.__name__
            fields["stack"] = [f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(trace)]
        _unwritten.append((record.created, record.levelname.lower(), _message(record), fields))


def _message(record: logging.LogRecord) -> str:
    message = record.getMessage()
    if record.name == "asyncio":  # It goes on to quote a callback's arguments, or a task's exception.
        message = re.split(r"[(<\n]", message, maxsplit=1)[0]
    # One lone surrogate would otherwise lose all the lines that are written with it.
    return message.encode(errors="backslashreplace").decode()


def _write_until_closed() -> None:
    encode = msgspec.json.Encoder().encode_lines
    closed = False
    while not closed:
        closed = _closing.wait(0.1)
        taken = [_unwritten.popleft() for _ in range(len(_unwritten))]
        with suppress(OSError, ValueError):  # A full disk or a closed pipe must not end the logging.
            lines = encode(
                {"time": datetime.fromtimestamp(at, UTC), "level": level, "message": message, **fields}
                for at, level, message, fields in taken
            )
            while lines:
                lines = lines[os.write(sys.stderr.fileno(), lines) :]
