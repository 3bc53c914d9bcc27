"""uvicorn's httptools protocol, with what it lacks. `tests/server/test_stock_uvicorn.py` shows each gap.

It bounds the size of a request's head, the time that a request takes to arrive, and how long a client may
leave a reply unread. It also keeps the body of a request that offers HTTP/2, ignores trailers, and sends no
chunks to HTTP/1.0.
"""

import asyncio
import socket
import struct
from typing import Any, cast

import httptools
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol, RequestResponseCycle

from service.http.problems import problem_body
from service.server.connection_limit import ConnectionLimit

MAX_HEAD_BYTES = 32 * 1024
MAX_HEADERS = 500
"""Once parsed, a short header takes 25 times its size in memory."""
REQUEST_SECONDS = 30.0
"""From a request's first byte to its last."""
READER_CHECKS = 4
"""How many times within `slow_reader_seconds` a blocked connection is checked."""


class BoundedHttp(HttpToolsProtocol):
    """A request that arrives in one piece, as nearly all do, starts no timer."""

    def __init__(self, *args: Any, limit: ConnectionLimit, slow_reader_seconds: float, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._limit = limit
        self._slow_reader_seconds = slow_reader_seconds
        self._head_bytes = 0
        self._mid_request = False
        self._offers_upgrade = False
        self._answering: RequestResponseCycle | None = None
        self._request_timer: asyncio.TimerHandle | None = None
        self._reader_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if self._limit.admit(self):
            self._expect_request()
        else:
            self._refuse(503, "overloaded", "The service has too many connections. Try again.")

    def evict(self) -> bool:
        if self.transport.get_write_buffer_size():
            return False
        if self._mid_request and not (self.cycle and self.cycle.more_body):
            self._refuse(408, "request_timeout", "The request was unfinished, and connections ran short.")
        self.transport.close()
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        self._limit.leave(self)
        for timer in (self._request_timer, self._reader_timer, self.timeout_keep_alive_task):
            if timer:
                timer.cancel()
        # uvicorn tells only the newest pipelined request, so a stream ahead of it would never end.
        if self._answering and not self._answering.response_complete:
            self._answering.disconnected = True
            self._answering.message_event.set()
        super().connection_lost(exc)

    # Requests

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._head_bytes += len(data)
        self._mid_request = True
        try:
            self._parse(data)
        except httptools.HttpParserError as error:
            if not isinstance(error.__context__, _HeadTooLarge):
                self._refuse(400, "malformed_request", "This is not valid HTTP/1.1.")
                return
        if self._head_bytes > MAX_HEAD_BYTES:
            self._refuse(431, "head_too_large", f"The URL and headers are over {MAX_HEAD_BYTES} bytes.")
        elif len(self.headers or ()) > MAX_HEADERS:
            self._refuse(431, "head_too_large", f"There are over {MAX_HEADERS} headers.")
        elif self._mid_request:
            self._request_timer = self._request_timer or self.loop.call_later(REQUEST_SECONDS, self._time_out)
        elif self.cycle.response_complete:  # it was answered before its body was in
            self._expect_request()
        self._note_waiting()

    def on_message_begin(self) -> None:
        self._mid_request = True
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        if len(self.headers) > MAX_HEADERS:
            raise _HeadTooLarge
        # The count may include a body that came in the same piece.
        if self._head_bytes > MAX_HEAD_BYTES and len(self._head()) > MAX_HEAD_BYTES:
            raise _HeadTooLarge
        self._head_bytes = 0
        self._offers_upgrade = self.parser.should_upgrade()
        if not self._offers_upgrade:
            super().on_headers_complete()
            # uvicorn would add trailers to the request's headers, past a proxy that sets X-Forwarded-For.
            self.headers = []

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0  # what follows may be trailers, which are bounded like a head
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self._offers_upgrade:
            return
        self._head_bytes = 0
        self._mid_request = False
        if self._request_timer:
            self._request_timer.cancel()
            self._request_timer = None
        super().on_message_complete()

    def _parse(self, data: bytes) -> None:
        while True:
            try:
                return self.parser.feed_data(data)
            except httptools.HttpParserUpgrade as upgrade:
                # Java's client and `curl --http2` offer HTTP/2 this way, and the parser then drops the
                # body. Declining means reading the request again without the offer.
                if self.parser.get_method() == b"CONNECT":
                    raise httptools.HttpParserError from None
                self.headers = [header for header in self.headers if header[0] != b"upgrade"]
                data = self._head() + data[upgrade.args[0] :]
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)

    def _head(self) -> bytes:
        version = self.parser.get_http_version().encode()
        request_line = b"%b %b HTTP/%b" % (self.parser.get_method(), self.url, version)
        return b"\r\n".join([request_line, *map(b": ".join, self.headers), b"", b""])

    def _note_waiting(self) -> None:
        if self.cycle and not self.cycle.response_complete:
            self._limit.note(self, None)
        else:
            self._limit.note(self, "unfinished" if self._mid_request else "idle")

    def _expect_request(self) -> None:
        self.timeout_keep_alive_task = self.loop.call_later(
            self.timeout_keep_alive, self.timeout_keep_alive_handler
        )

    def _time_out(self) -> None:
        self._refuse(408, "request_timeout", f"The request took over {REQUEST_SECONDS:g} seconds to arrive.")

    def _refuse(self, status: int, code: str, detail: str) -> None:
        answering = self.cycle and self.cycle.response_started and not self.cycle.response_complete
        if not (answering or self.transport.is_closing()):
            body = problem_body(status, code, detail)
            head = STATUS_LINE[status] + (b"retry-after: 1\r\n" if status == 503 else b"")
            self.transport.write(
                b"%bcontent-type: application/problem+json\r\n"
                b"content-length: %d\r\nconnection: close\r\n\r\n%b" % (head, len(body), body)
            )
        self.transport.close()

    # Replies

    def _start_asgi_task(self, cycle: RequestResponseCycle, app: Any) -> None:
        self._answering = cycle
        if cycle.scope["http_version"] == "1.0":
            app = _without_chunks(cycle, app)
        cycle.transport = cast(asyncio.Transport, _HeadWithBody(cycle))
        super()._start_asgi_task(cycle, app)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._note_waiting()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._check_reader(self.transport.get_write_buffer_size(), READER_CHECKS + 1)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._reader_timer:
            self._reader_timer.cancel()

    def _check_reader(self, unsent_before: int, checks_left: int) -> None:
        """Cuts off a client that reads nothing. One on a slow link, which reads a little, may go on."""
        unsent = self.transport.get_write_buffer_size()
        checks_left = READER_CHECKS if unsent < unsent_before else checks_left - 1
        if checks_left:
            interval = self._slow_reader_seconds / READER_CHECKS
            self._reader_timer = self.loop.call_later(interval, self._check_reader, unsent, checks_left)
            return
        no_linger = struct.pack("ii", 1, 0)  # frees the kernel's buffer too
        self.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
        self.transport.abort()


class _HeadWithBody:
    """Stands in for the transport until a reply's body begins, and sends the head in the same packet.

    uvicorn writes the two separately, which costs a system call here and a wake-up at the client.
    """

    def __init__(self, cycle: RequestResponseCycle) -> None:
        self._cycle, self._transport, self._head = cycle, cycle.transport, b""

    def write(self, data: bytes) -> None:
        cycle = self._cycle
        if not self._head and cycle.expected_content_length and cycle.scope["method"] != "HEAD":
            self._head = data
            return
        self._transport.write(self._head + data)
        cycle.transport = self._transport

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


def _without_chunks(cycle: RequestResponseCycle, app: Any) -> Any:
    """Sends a reply of unknown length as plain bytes until the connection closes, as HTTP/1.0 requires.

    nginx speaks HTTP/1.0 to its upstream unless it is told otherwise.
    """
    unknown_length = False

    async def send(message: Any) -> None:
        nonlocal unknown_length
        if message["type"] == "http.response.start":
            unknown_length = all(name.lower() != b"content-length" for name, _ in message.get("headers", ()))
            if unknown_length:
                cycle.chunked_encoding = False
        elif unknown_length:
            cycle.expected_content_length = len(message.get("body", b""))
        await cycle.send(message)

    return lambda scope, receive, _: app(scope, receive, send)


class _HeadTooLarge(Exception):
    """Stops the parser from inside its callback."""
