"""When `expert` bots think, and how hard. Nobody waits on a thought: the timers are told when it is done.

Each has a deadline, and shares the time until then with those behind it. With no room in the queue, no
answer in time or a failure, the move is the standard bot's.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from domain.game import bots
from domain.game.log_format.commands import MakeMove
from domain.game.log_format.record import Record
from domain.game.state import Game
from domain.ruleset import Action
from service import metrics
from service.experts.parent import ExpertFailed, ExpertProcess
from service.play.chores import attempt
from service.play.games import Games
from service.play.worker_thread import WorkerThread

_PATIENCE_SECONDS = 2
_HEAD_START_SECONDS = _PATIENCE_SECONDS + 1
"""How long a turn is left to the node whose commit began it."""
_MOST_QUEUED = 32
"""For tables where a person waits, and as many again for tables of bots alone."""
_LEAST_EFFORT = 1 / 16
_USUAL_SECONDS = 0.1
"""What a full effort is taken to last, until it has been timed."""
_FORGET_SECONDS = 60
_IDLE_SECONDS = 300

log = logging.getLogger("croupier.experts")


@dataclass
class _Turn:
    began: tuple[int, int]
    leave_until: float
    """Until then this node, or another, may be thinking about it."""
    asked: bool = False
    action: Action | None = None
    effort: float = 0


class _Job(NamedTuple):
    turn: _Turn
    game: Game
    recent: Sequence[Record]
    when_done: Callable[[str], None]


class Experts:
    def __init__(self, games: Games, bots_thread: WorkerThread) -> None:
        self._games = games
        self._bots_thread = bots_thread
        self._process = ExpertProcess()
        self._turns: dict[str, _Turn] = {}
        self._for_people: deque[_Job] = deque()
        self._for_bots: deque[_Job] = deque()
        self._arrival = asyncio.Event()
        self._in_hand: _Turn | None = None
        self._full_seconds: dict[str, float] = {}

    def note(self, game: Game) -> None:
        """A turn that this node's own commit began is this node's to think about."""
        if game.seq == game.turn_began_seq and bots.awaits_expert(game):
            self._turns[game.id] = _Turn(_began(game), time.monotonic())

    def games(self) -> set[str]:
        """Those that a poll should pass over."""
        now = time.monotonic()
        self._turns = {
            key: one for key, one in self._turns.items() if now < one.leave_until + _FORGET_SECONDS
        }
        return {game_id for game_id, turn in self._turns.items() if now < turn.leave_until}

    async def move(
        self, game: Game, person_waits: bool, when_done: Callable[[str], None]
    ) -> MakeMove[Action] | None:
        """None for now: ask again once `when_done` is given the game's id, or `games` no longer has it."""
        turn = self._turn_of(game)
        if turn is None:
            turn = self._turns[game.id] = _Turn(_began(game), time.monotonic() + _HEAD_START_SECONDS)
        if time.monotonic() < turn.leave_until:
            return None
        if turn.action is not None:
            metrics.EXPERT_MOVES.labels("full" if turn.effort == 1 else "reduced").inc()
            return bots.move_of(game, turn.action)
        recent = await self._games.records_for_bot(game)
        queue = self._for_people if person_waits else self._for_bots
        stuck = self._in_hand is not None and time.monotonic() > self._in_hand.leave_until
        if turn.asked or stuck or len(queue) >= _MOST_QUEUED:
            metrics.EXPERT_MOVES.labels("none").inc()
            return await self._bots_thread.run(bots.stand_in_move, game, recent)
        turn.asked, turn.leave_until = True, time.monotonic() + _PATIENCE_SECONDS
        queue.append(_Job(turn, game, recent, when_done))
        metrics.EXPERTS_WAITING.inc()
        self._arrival.set()
        return None

    async def work(self) -> None:
        thread = WorkerThread("experts", most_queued=1)
        try:
            while True:
                while queue := self._for_people or self._for_bots:
                    metrics.EXPERTS_WAITING.dec()
                    await attempt(self._think(queue.popleft(), len(queue) + 1, thread))
                self._arrival.clear()
                try:
                    await asyncio.wait_for(self._arrival.wait(), _IDLE_SECONDS)
                except TimeoutError:
                    await thread.run(self._process.stop)
        finally:
            self._process.interrupt()
            thread.close()

    async def _think(self, job: _Job, sharers: int, thread: WorkerThread) -> None:
        turn, game, ruleset = job.turn, job.game, job.game.ruleset
        seconds_left = turn.leave_until - time.monotonic()
        if seconds_left <= 0 or self._turn_of(game) is not turn:
            return
        full_seconds = self._full_seconds.get(ruleset.id, _USUAL_SECONDS)
        # Only half of the time is planned for, since one move can take far longer than the last.
        turn.effort = max(_LEAST_EFFORT, min(1, seconds_left / 2 / sharers / full_seconds))
        ask = partial(self._process.ask, game, job.recent, round(ruleset.expert_playouts * turn.effort))
        self._in_hand = turn
        try:
            turn.action, seconds = await thread.run(ask)
            metrics.EXPERT_SECONDS.observe(seconds)
            self._full_seconds[ruleset.id] = 0.75 * full_seconds + 0.25 * seconds / turn.effort
        except Exception as error:
            metrics.EXPERT_FAILURES.inc()
            if not isinstance(error, ExpertFailed):
                raise
            log.warning("%s", error)
        finally:
            self._in_hand, turn.leave_until = None, time.monotonic()
            job.when_done(game.id)

    def _turn_of(self, game: Game) -> _Turn | None:
        turn = self._turns.get(game.id)
        return turn if turn and turn.began == _began(game) else None


def _began(game: Game) -> tuple[int, int]:
    """With the time, since after a restored backup the same event number can belong to another history."""
    return game.turn_began_seq, game.turn_began
