"""One request, as a route sees it."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AbstractContextManager, suppress
from functools import partial

from litestar.types import HTTPScope, Receive

from service.api import compression
from service.api.inputs import LARGEST_BODY
from service.api.limits import Limiter
from service.api.replies import disconnection
from service.errors import Malformed, TooLarge
from service.usecases.actor import Actor
from service.usecases.catalogue import UseCases
from service.usecases.watching import Patience

_LONGEST_WAIT_SECONDS = 30


class Call:
    __slots__ = ("_more_body", "_received", "actor", "headers", "limiter", "receive", "scope", "use")

    def __init__(self, use: UseCases, limiter: Limiter, scope: HTTPScope, receive: Receive) -> None:
        self.use = use
        self.limiter = limiter
        self.scope = scope
        self.receive = receive
        self.headers = dict(scope["headers"])
        self._more_body, self._received = True, 0
        self.actor = Actor(None, "", use.shares.of(""))
        """Set by `access.let_in`, before the route is called."""

    @property
    def address(self) -> str:
        peer = self.scope["client"]
        hops = b",".join(value for name, value in self.scope["headers"] if name == b"x-forwarded-for")
        return self.limiter.address(peer[0] if peer else "", hops.decode("latin-1"))

    def header(self, name: bytes) -> str | None:
        value = self.headers.get(name)
        return None if value is None else value.decode("latin-1")

    async def body(self, limit: int) -> bytes:
        if b"content-encoding" in self.headers:
            return b"".join([piece async for piece in self.upload(limit)])
        received = b""  # Every move comes this way, and the generators would cost it more than the reading.
        with self._arrival(limit):
            while self._more_body:
                received += await self._next_piece(limit)
        return received

    async def upload(self, limit: int) -> AsyncGenerator[bytes, None]:
        """The limit holds both as sent and once unpacked. The server bounds how long a body may take."""
        coding, size = self.headers.get(b"content-encoding", b""), 0
        with self._arrival(limit):
            async for piece in compression.unpacked(self._as_sent(limit), coding):
                size += len(piece)
                if size > limit:
                    raise _too_large(limit)
                yield piece

    def _arrival(self, limit: int) -> AbstractContextManager[None]:
        if int(self.headers.get(b"content-length", 0)) > limit:
            raise _too_large(limit)
        bodies = self.limiter.bodies if limit <= LARGEST_BODY else self.limiter.large_bodies
        return bodies.hold(self.actor.account)

    async def _as_sent(self, limit: int) -> AsyncIterator[bytes]:
        while self._more_body:
            yield await self._next_piece(limit)

    async def _next_piece(self, limit: int) -> bytes:
        message = await self.receive()
        if message["type"] != "http.request":
            raise Malformed("incomplete_body", "The body was cut off.")
        self._more_body, self._received = message["more_body"], self._received + len(message["body"])
        if self._received > limit:
            raise _too_large(limit)
        return message["body"]

    def patience(self, seconds: float) -> Patience | None:
        """How long a long poll waits: this long at most, and only while its client is there."""
        if not seconds or self.scope["method"] == "HEAD":
            return None
        return partial(self._wait, min(seconds, _LONGEST_WAIT_SECONDS))

    async def _wait(self, seconds: float) -> None:
        await self.actor.share.release()
        with self.limiter.waiting(), suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await disconnection(self.receive)


def _too_large(limit: int) -> TooLarge:
    return TooLarge("body_too_large", f"The body is larger than the limit of {limit:,} bytes.")
