"""Background work: a bounded queue of games to attend to, and loops that outlive their failures."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from service.errors import Unavailable

log = logging.getLogger("croupier.chores")
_MOST_QUEUED = 20_000


class GameQueue:
    """Attends to each added game once more after it was added, and never to one game twice at a time.

    Past its bound it drops what is added. Whoever adds also polls, and will add the game again.
    """

    def __init__(self, attend: Callable[[str], Awaitable[None]]) -> None:
        self._attend = attend
        self._queue: asyncio.Queue[str] = asyncio.Queue()
        self._wanted: set[str] = set()
        self._in_hand: set[str] = set()

    def add(self, game_id: str) -> None:
        if game_id not in self._wanted and len(self._wanted) < _MOST_QUEUED:
            self._wanted.add(game_id)
            if game_id not in self._in_hand:
                self._queue.put_nowait(game_id)

    def __len__(self) -> int:
        return len(self._wanted)

    async def work(self) -> None:
        """One worker; several may run."""
        while True:
            game_id = await self._queue.get()
            self._wanted.remove(game_id)
            self._in_hand.add(game_id)
            await attempt(self._attend(game_id))
            self._in_hand.remove(game_id)
            if game_id in self._wanted:
                self._queue.put_nowait(game_id)


async def attempt(chore: Awaitable[None]) -> None:
    try:
        await chore
    except Unavailable:
        pass  # The store has logged the cause, and every chore comes round again.
    except Exception:
        log.exception("A background task failed.")


async def repeat(chore: Callable[[], Awaitable[None]], pause_seconds: float) -> None:
    while True:
        await attempt(chore())
        await asyncio.sleep(pause_seconds)
