"""Replies, as ASGI messages."""

import msgspec
from litestar.types import Receive, Scope, Send

from service.api import compression

encode = msgspec.json.Encoder().encode


class Reply:
    __slots__ = ("body", "headers", "problem_code", "status")

    def __init__(self, status: int, content_type: bytes | None = None, body: bytes = b"") -> None:
        self.status = status
        self.body = body
        self.headers = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]
        if content_type is not None:
            self.headers.append((b"content-type", content_type))
        self.problem_code: str | None = None

    async def compress(self, accept_encoding: bytes) -> None:
        self.headers.append((b"vary", b"Accept-Encoding"))
        if compression.accepts_gzip(accept_encoding):
            self.body = await compression.packed(self.body)
            self.headers.append((b"content-encoding", b"gzip"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self.status != 204:
            self.headers.append((b"content-length", b"%d" % len(self.body)))
        await send({"type": "http.response.start", "status": self.status, "headers": self.headers})
        await send({"type": "http.response.body", "body": self.body, "more_body": False})


class PlainText(Reply):
    __slots__ = ()

    def __init__(self, text: str) -> None:
        super().__init__(200, b"text/plain; charset=utf-8", text.encode())


def json_reply(value: object, status: int = 200, content_type: bytes = b"application/json") -> Reply:
    return Reply(status, content_type, encode(value))


async def disconnection(receive: Receive) -> None:
    """Returns once the client has gone. ASGI reports the end of our own reply in the same way."""
    while (await receive())["type"] != "http.disconnect":
        pass
