"""Keeping an app from crowding out other callers, however many players it has and whatever they ask.

An app's requests are served a batch at a time. While others are using the node, a pause follows each batch,
so that the app takes about a third of the time. A limit on its rate could not promise that on every machine.
"""

import asyncio
import math
import time
from collections import deque
from contextlib import suppress
from itertools import islice

from domain.messages import plural
from service.errors import OverLimit

MOST_WAITING = 1_500
_BATCH = 16
_PAUSE_FACTOR = 2
_PATIENCE_SECONDS = 0.02
"""For each request of a batch. One that takes longer is waiting for something, and others go ahead."""
_ACTIVE_SECONDS = 1


class Ticket:
    """One request's place in its app's queue."""

    def __init__(self) -> None:
        self.admitted = asyncio.Event()
        self.finished: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def finish(self) -> None:
        if not self.finished.done():
            self.finished.set_result(None)


class AppQueues:
    def __init__(self) -> None:
        self._queues: dict[str, deque[Ticket]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._other_request_at = -math.inf

    def note_other_request(self) -> None:
        self._other_request_at = time.monotonic()

    def are_needed(self, requests_under_way: int) -> bool:
        """Not while one app has a quiet node to itself. Its requests would only wait for one another."""
        return bool(self._queues) or requests_under_way > _BATCH or self._others_are_active()

    def join(self, app_id: str) -> Ticket:
        """An idle app's request is admitted at once. The caller must `finish` the ticket."""
        ticket, queue = Ticket(), self._queues.get(app_id)
        if queue is None:
            self._queues[app_id] = deque()
            ticket.admitted.set()
            task = asyncio.create_task(self._serve(app_id, [ticket]))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        elif len(queue) < MOST_WAITING:
            queue.append(ticket)
        else:
            raise OverLimit(
                "too_many_requests",
                plural(
                    "An app may have {count} request waiting.",
                    "An app may have {count} requests waiting.",
                    MOST_WAITING,
                ),
            )
        return ticket

    async def _serve(self, app_id: str, batch: list[Ticket]) -> None:
        queue = self._queues[app_id]
        while batch:
            seconds = await _time_taken_by(batch)
            # One request at a time is no more than any caller sends.
            if self._others_are_active() and len(batch) > 1:
                await asyncio.sleep(seconds * _PAUSE_FACTOR)
            batch = [queue.popleft() for _ in range(min(len(queue), _BATCH))]
            for ticket in batch:
                ticket.admitted.set()
        del self._queues[app_id]

    def _others_are_active(self) -> bool:
        return time.monotonic() < self._other_request_at + _ACTIVE_SECONDS or len(self._queues) > 1


async def _time_taken_by(batch: list[Ticket]) -> float:
    """Waits for three quarters of the batch, so that one export or slow upload does not hold up the app."""
    began = time.monotonic()
    waits = [ticket.finished for ticket in batch]
    with suppress(TimeoutError):
        finishing = asyncio.as_completed(waits, timeout=len(batch) * _PATIENCE_SECONDS)
        for wait in islice(finishing, max(len(batch) * 3 // 4, 1)):
            await wait
    return time.monotonic() - began
