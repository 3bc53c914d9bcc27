"""The building blocks of background work: a check in the node's poll, a task that is woken, and a queue."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, TypeVar

from service.errors import Unavailable

Key = TypeVar("Key")

log = logging.getLogger("croupier.background")
_MOST_QUEUED = 20_000


@dataclass(eq=False)
class Check:
    """A query that looks for work to do. The node's poll sends all checks in one SQL statement.

    The query must be cheap, and must go on finding the work until it has been done. Then a failure or a dead
    node needs no special handling: the next poll, on any node, finds the work again.
    """

    query: str
    """A SELECT of one column, which gives no rows when there is nothing to do."""
    handle: Callable[[list[Any]], Awaitable[None]]
    """Is given the column's values, if there are any. It runs in its own task, one call at a time."""
    parameters: Callable[[], Sequence[object] | None] = tuple
    """Gives the values of $1, $2 and so on for each poll, or None to leave the check out of that poll."""
    seconds: float = 0.5
    """How often it is asked. Use a multiple of 0.25, so that it shares a statement with the others."""
    reads_games: bool = False
    """Whether it reads the games' tables. It must then follow the rules of `Database.scan`."""
    on_failure: Callable[[Unavailable], None] = lambda _: None


class BackgroundTask:
    """Does its work after each `wake`, and logs a failure. Wakes that arrive meanwhile count as one."""

    def __init__(self, work: Callable[[], Awaitable[None]]) -> None:
        self._work = work
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        while True:
            await self._woken.wait()
            self._woken.clear()
            await attempt(self._work())


async def repeat(seconds: float, work: Callable[[], Awaitable[None]]) -> None:
    """Periodic work that needs no query to know whether there is anything to do. It outlives its failures."""
    while True:
        await attempt(work())
        await asyncio.sleep(seconds)


def round_robin(items: Collection[Key], batch_size: int) -> Iterator[list[Key]]:
    """Endless batches of a collection that may change, so that a check's cost does not grow with it."""
    while True:
        snapshot = list(items)
        for start in range(0, len(snapshot) or 1, batch_size):
            yield snapshot[start : start + batch_size]


class WorkQueue:
    """A priority queue of ids to process, lowest number first. No id is processed twice at a time.

    An id that is added while it is being processed is processed once more afterwards. A full queue drops
    what is added, since the poll will find that work again.
    """

    def __init__(self, handle: Callable[[str], Awaitable[None]]) -> None:
        self._handle = handle
        self._queue: asyncio.PriorityQueue[tuple[int, int, str]] = asyncio.PriorityQueue()
        self._arrivals = count()
        self._priorities: dict[str, int] = {}
        self._in_progress: set[str] = set()

    def add(self, id_: str, priority: int = 0) -> None:
        if id_ not in self._priorities and len(self._priorities) < _MOST_QUEUED:
            self._priorities[id_] = priority
            if id_ not in self._in_progress:
                self._enqueue(id_)

    def __len__(self) -> int:
        return len(self._priorities)

    def ids(self) -> set[str]:
        """The ids that wait, and those that are being processed."""
        return self._priorities.keys() | self._in_progress

    async def run(self, concurrency: int) -> None:
        async def consume() -> None:
            while True:
                [id_] = await self.take(1)
                await self.process(id_)

        await asyncio.gather(*(consume() for _ in range(concurrency)))

    async def take(self, most: int) -> list[str]:
        """Waits for the next ids. The caller must `process` each of them."""
        taken = [await self._queue.get()]
        while len(taken) < most and not self._queue.empty():
            taken.append(self._queue.get_nowait())
        return [id_ for _, _, id_ in taken]

    async def process(self, id_: str) -> None:
        del self._priorities[id_]
        self._in_progress.add(id_)
        await attempt(self._handle(id_))
        self._in_progress.remove(id_)
        if id_ in self._priorities:
            self._enqueue(id_)

    def _enqueue(self, id_: str) -> None:
        self._queue.put_nowait((self._priorities[id_], next(self._arrivals), id_))


async def attempt(work: Awaitable[None]) -> None:
    """Awaits background work, whose failure has no caller to go to."""
    try:
        await work
    except Unavailable:
        pass  # The pool has logged the cause, and a later poll finds the work again.
    except Exception:
        log.exception("A background task failed.")
    # Python 3.11's `wait_for`, which psycopg's pool uses, can swallow a cancellation. A loop would never end.
    if (task := asyncio.current_task()) and task.cancelling():
        raise asyncio.CancelledError
