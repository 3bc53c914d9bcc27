"""What the referee does of its own accord: bots' moves, overdue moves (G-1) and expiry (G-3).

Any node may act on any game. The command is tied to its move number and the head check picks one
winner, so there are no leases to hold or to lose.
"""

import time
from collections.abc import Callable, Coroutine
from contextlib import suppress

from domain.game import bots
from domain.game.decisions.clock import due
from domain.game.log import Head
from domain.game.log_format.commands import Command, ExpireGame
from domain.refusal import Conflict
from service.errors import Unavailable
from service.play.chores import GameQueue, repeat
from service.play.games import Games
from service.play.referee import Referee
from service.play.worker_thread import WorkerThread
from service.store import timers
from service.store.database import Database

_POLL_SECONDS = 0.25
_GAMES_IN_A_POLL = 500
_WORKERS = 4
_OUTAGE_SECONDS = 3
"""A node that has not reached the database for this long counts as having been out of service."""
_SET_ASIDE_SECONDS = 30
_BUSY_SET_ASIDE_SECONDS = 2
_TROUBLES_OF_ONE_GAME = ("game_busy", "head_missing")


class Timers:
    def __init__(
        self,
        database: Database,
        games: Games,
        referee: Referee,
        clock: Callable[[], int],
        thread: WorkerThread,
    ) -> None:
        self._database = database.reserved
        self._games = games
        self._referee = referee
        self._clock = clock
        self._thread = thread
        self._queue = GameQueue(self._attend)
        self._up_since = clock()
        self._last_poll = time.monotonic()
        self._set_aside: dict[str, float] = {}

    def chores(self) -> list[Coroutine[None, None, None]]:
        return [repeat(self._poll, _POLL_SECONDS), *(self._queue.work() for _ in range(_WORKERS))]

    def note(self, head: Head) -> None:
        """Lets a bot answer a commit at once, rather than at the next poll."""
        next_due = due(head.game)
        if next_due is not None and next_due.what == "bot":
            self._queue.add(head.game.id)

    def _up_ms(self) -> int:
        """How long players have been able to reach their games through this node."""
        if time.monotonic() - self._last_poll > _OUTAGE_SECONDS:
            self._up_since = self._clock()
        return max(0, self._clock() - self._up_since)

    async def _poll(self) -> None:
        now = time.monotonic()
        self._set_aside = {game_id: until for game_id, until in self._set_aside.items() if until > now}
        try:
            game_ids = await timers.due_games(
                self._database, self._clock(), self._up_ms(), list(self._set_aside), _GAMES_IN_A_POLL
            )
        except Unavailable as error:
            if error.code != "overloaded":
                self._up_since = self._clock()
            raise
        self._up_ms()
        self._last_poll = time.monotonic()
        for game_id in game_ids:
            self._queue.add(game_id)

    async def _attend(self, game_id: str) -> None:
        try:
            with suppress(Conflict):  # The player or another node came first.
                await self._act(game_id)
        except Unavailable as error:
            if error.code in _TROUBLES_OF_ONE_GAME:
                # No outage: if it counted as one, a game that stays stuck would stop every clock.
                self._set_aside[game_id] = time.monotonic() + _BUSY_SET_ASIDE_SECONDS
            elif error.code != "overloaded":
                self._up_since = self._clock()  # Players cannot have moved either.
            raise
        except Exception:
            # One broken game must not fill every poll, and starve the others.
            self._set_aside[game_id] = time.monotonic() + _SET_ASIDE_SECONDS
            raise

    async def _act(self, game_id: str) -> None:
        game = (await self._games.read_for_play(game_id)).game
        next_due = due(game)
        if next_due is None:
            return
        if next_due.what != "bot" and (self._clock() < next_due.at or self._up_ms() < next_due.grace_ms):
            return
        command: Command = ExpireGame()
        if next_due.what != "expiry":
            recent = await self._games.records_for_bot(game)
            command = await self._thread.run(bots.stand_in_move, game, recent)
        await self._referee.submit(game_id, lambda _: command)
