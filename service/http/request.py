"""The request class of the API's handlers, and the hook that prepares a request for them."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import Any

from litestar import Request
from litestar.types import Receive

from domain.messages import msg
from service.errors import Malformed, TooLarge
from service.http import bodies, compression, parameters
from service.http.context import current
from service.identity.actor import Actor
from service.live.hub import Watcher

LongPollTimeout = Callable[[Watcher], AbstractContextManager[None]]
"""While its block runs, it dismisses the watcher once the time is up or the client has left."""

_LONGEST_WAIT_SECONDS = 30


class ApiRequest(Request[Any, Any, Any]):
    __slots__ = ()

    @property
    def actor(self) -> Actor:
        """The caller, as the handler's guard found them."""
        return current.get().actor

    @property
    def address(self) -> str:
        return current.get().address

    async def json(self) -> Any:
        """The handler's `data`, decoded strictly. Litestar's own conversion would read "1" as 1."""
        handler = self.route_handler
        data = handler.parsed_data_field
        kind = data.annotation if data else bodies.RequestBody
        return bodies.decode(await self.body(), kind, handler.opt.get("respell"))

    async def body(self) -> bytes:
        return await super().body() or b"{}"

    async def stream(self) -> AsyncGenerator[bytes, None]:
        """The body, decompressed. Its limit holds both as sent and once decompressed."""
        context, size = current.get(), 0
        limiter, limit = context.backend.limiter, self.route_handler.resolve_request_max_body_size()
        assert limit is not None
        if int(context.headers.get(b"content-length", 0)) > limit:
            raise _too_large(limit)
        coding = context.headers.get(b"content-encoding", b"")
        uploads = limiter.bodies if limit <= bodies.LARGEST_BODY else limiter.large_bodies
        with uploads.hold(context.actor.account):
            async for piece in compression.unpacked(self._as_sent(limit), coding):
                size += len(piece)
                if size > limit:
                    raise _too_large(limit)
                yield piece

    async def _as_sent(self, limit: int) -> AsyncIterator[bytes]:
        size = 0
        while (message := await self.receive())["type"] == "http.request":
            size += len(message["body"])
            if size > limit:
                raise _too_large(limit)
            yield message["body"]
            if not message["more_body"]:
                return
        raise Malformed("incomplete_body", msg("The body was cut off."))

    def long_poll_timeout(self, seconds: float) -> LongPollTimeout | None:
        """None means not to wait."""
        if not seconds or self.method == "HEAD":
            return None
        return partial(self._dismissing, min(seconds, _LONGEST_WAIT_SECONDS))

    @contextmanager
    def _dismissing(self, seconds: float, watcher: Watcher) -> Iterator[None]:
        waiting = asyncio.create_task(self._wait(seconds))
        waiting.add_done_callback(lambda _: watcher.dismiss())
        try:
            yield
        finally:
            waiting.cancel()

    async def _wait(self, seconds: float) -> None:
        await current.get().give_way()
        with current.get().backend.limiter.waiting(), suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await disconnection(self.receive)


async def prepare_request(request: Request[Any, Any, Any]) -> None:
    """The `before_request` hook: normalises the path and the query, and refuses unknown input.

    A handler that reads the body itself says so with `raw_body=TYPE`, which also documents the body.
    """
    context, scope, handler = current.get(), request.scope, request.route_handler
    if not context.authenticated:  # Probes and scrapers may add what they like.
        return
    is_read = scope["method"] in ("GET", "HEAD")
    if is_read:
        context.actor.budget.require_replies_read()
    scope["path_params"] = parameters.parsed_path(scope["path_params"])
    if scope["query_string"]:
        scope["query_string"] = parameters.normalised_query(scope["query_string"], handler)
    if not (is_read or "raw_body" in handler.opt or handler.parsed_data_field):
        await request.json()  # It takes no body, so any field is refused by name.


async def disconnection(receive: Receive) -> None:
    """Returns once the client has gone. ASGI reports the end of our own reply in the same way."""
    while (await receive())["type"] != "http.disconnect":
        pass


def _too_large(limit: int) -> TooLarge:
    return TooLarge(
        "body_too_large", msg("The body is larger than the limit of {limit} bytes.", limit=format(limit, ","))
    )
