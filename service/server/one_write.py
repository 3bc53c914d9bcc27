"""A reply's head and body in one write. uvicorn makes two, and each wakes the client."""

import asyncio
from typing import cast

from uvicorn.protocols.http.httptools_impl import RequestResponseCycle


def join_head_to_body(cycle: RequestResponseCycle) -> None:
    if cycle.scope["method"] != "HEAD":  # Its head states a length, and no body follows.
        cycle.transport = cast(asyncio.Transport, _StandIn(cycle))


class _StandIn:
    """Acts as the transport until the first real write. It holds back only a head that states a length."""

    def __init__(self, cycle: RequestResponseCycle) -> None:
        self._cycle = cycle
        self._transport = transport = cycle.transport
        self._head = b""
        self.close, self.is_closing = transport.close, transport.is_closing

    def write(self, data: bytes) -> None:
        if self._cycle.expected_content_length and not self._head:
            self._head = data
        else:
            self._cycle.transport = self._transport
            self._transport.write(self._head + data)
