"""Games as they stand now: each is its stored log, folded. A bounded cache saves the folding."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol
from weakref import WeakValueDictionary

from lru import LRU

from domain.game.fold import advance, fold
from domain.game.log import Entry, Head, Transition
from domain.game.log_format.record import NewerLog, Record, UnreadableLog, decoder
from domain.game.reading import read_log, read_tail
from domain.game.state import Game
from domain.game.views.game import GameView, Names, common_part
from service import metrics
from service.compute.budget import STEP_EVENTS, WorkBudget
from service.db.batcher import Batcher
from service.db.database import Database
from service.errors import Unavailable, no_such_game
from service.eventstore import events
from service.eventstore.appends import game_busy
from service.eventstore.history import History
from service.identity.players import named_players

_HITS = metrics.CACHE_LOOKUPS.labels("hit")
_MISSES = metrics.CACHE_LOOKUPS.labels("miss")
_LOGS_IN_A_QUERY = 32
_LOCK_WAIT_SECONDS = 5
_NAMES_KEPT_SECONDS = 1
"""A rename or an erasure must show everywhere within two seconds."""

_OPEN_GAMES_MEMBERS = """SELECT game_id::text, player_id::text, status FROM memberships
WHERE game_id = ANY($1::uuid[]) AND status IN ('waiting', 'playing')"""


class Watchers(Protocol):
    """Those who follow games live on this node."""

    def latest(self, game_id: str) -> Head | None: ...
    def publish(self, head: Head, records: Sequence[Record]) -> None: ...
    def dismiss(self, game_id: str) -> None: ...


class _GameLock(asyncio.Lock):
    outage: Unavailable | None = None
    """The last outage that a holder met. Those who were waiting fail with it, and need not time out."""

    async def __aenter__(self) -> None:
        earlier_outage = self.outage
        if self.locked():
            try:
                async with asyncio.timeout(_LOCK_WAIT_SECONDS):
                    await self.acquire()
            except TimeoutError:
                raise game_busy() from None
        else:  # As it nearly always is. A timer would be a fiftieth of a move's cost.
            await self.acquire()
        if self.outage and self.outage is not earlier_outage:
            self.release()
            raise self.outage

    async def __aexit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Unavailable) and error.code == "database_unavailable":
            self.outage = error
        self.release()


@dataclass(slots=True)
class _CachedGame:
    head: Head
    bot_records: list[Record] | None = None
    """What a bot needs of the log, up to `head`. It is kept from the first time that a bot asks."""
    names: Names = field(default_factory=dict)
    names_expire_at: float = 0
    view: GameView | None = None
    """Built once for each change, and shared by the mover's reply and every stream."""


class Games:
    """A read for a caller is charged to their work budget. A read for play never waits for those."""

    def __init__(self, database: Database, history: History, watchers: Watchers, cache_size: int) -> None:
        self._database = database.reserved
        self._history = history
        self._watchers = watchers
        self._cache: LRU[str, _CachedGame] = LRU(cache_size)
        self._locks: WeakValueDictionary[str, _GameLock] = WeakValueDictionary()
        self._log_reads: Batcher[events.Range, list[Entry]] = Batcher(
            partial(events.read_ranges, database.reserved),
            _LOGS_IN_A_QUERY,
            key=lambda wanted: database.batch_key(wanted[0]),
        )
        # Any reader may ask this. In batches, all of them together take only one of play's connections.
        self._play_lookups = Batcher(self._are_playing, key=lambda asked: database.batch_key(asked[0]))

    def locked(self, game_id: str) -> _GameLock:
        """One command or load at a time for a game on this node. Between nodes, the head check decides."""
        return self._locks.setdefault(game_id, _GameLock())

    def cached(self, game_id: str) -> Head | None:
        """The game as this node last knew it. It may be stale, so no answer may rest on it alone."""
        cached = self._cache.get(game_id)
        head = cached.head if cached else self._watchers.latest(game_id)
        (_MISSES if head is None else _HITS).inc()
        return head

    async def read(self, budget: WorkBudget, game_id: str, player_id: str | None = None) -> Head:
        """The game as the database has it now. Loading a game that this player is playing costs no budget."""
        if player_id is not None and not self._is_cached(game_id):
            await self._load_if_play(game_id, player_id)
        return await self._read(game_id, partial(self._history.entries, budget, game_id), budget)

    async def read_for_play(self, game_id: str) -> Head:
        """The game as the database has it now, on a connection that readers cannot take."""
        return await self._read(game_id, lambda first: self._log_reads.submit((game_id, first, events.END)))

    async def load_for_command(self, budget: WorkBudget, game_id: str, player_id: str) -> None:
        """Brings a game into the cache. That is a long read only for a stranger, or once the game is over."""
        if not self._is_cached(game_id) and not await self._load_if_play(game_id, player_id):
            await self.read(budget, game_id)

    async def hash_at(self, head: Head, seq: int) -> bytes:
        """The hash of one of this log's events, or nothing if it has no such event."""
        if seq == head.game.seq:
            return head.hash
        if not 1 <= seq < head.game.seq:
            return b""
        return b"".join(entry.hash for entry in await self._log_reads.submit((head.game.id, seq, seq)))

    async def records_for_bot(self, game: Game) -> list[Record]:
        """The log from `game.fresh_start_seq` on. Only a bot's first turn in a cached game needs a query."""
        cached = self._cache.get(game.id)
        if cached and cached.head.game is game and cached.bot_records:
            return cached.bot_records
        records = _decoded(game, await self._log_reads.submit((game.id, game.fresh_start_seq, game.seq)))
        if cached and cached.head.game is game:
            cached.bot_records = records
        return records

    def recent_view(self, head: Head) -> GameView | None:
        """The part of a view that all viewers share. None unless the cached names are under a second old."""
        game = head.game
        cached = self._cache.get(game.id)
        if cached is None or time.monotonic() > cached.names_expire_at:
            return None
        if cached.view is None or cached.view.seq != game.seq:
            if not cached.names.keys() >= set(named_players(game)):
                return None
            cached.view = common_part(game, head.hash, cached.names)
        return cached.view

    def remember_names(self, game: Game, names: Names) -> None:
        if cached := self._cache.get(game.id):
            cached.names, cached.view = names, None
            cached.names_expire_at = time.monotonic() + _NAMES_KEPT_SECONDS

    def remember(self, change: Transition) -> None:
        """Caches a committed head, and passes it on to the game's watchers."""
        game = change.head.game
        cached = self._cache.get(game.id)
        if cached is None:
            self._cache[game.id] = _CachedGame(change.head)
            metrics.CACHE_GAMES.set(len(self._cache))
        elif game.seq > cached.head.game.seq:
            cached.head = change.head
            cached.bot_records = cached.bot_records and _bot_records_after(cached.bot_records, change)
        self._watchers.publish(change.head, change.records)

    def _is_cached(self, game_id: str) -> bool:
        return game_id in self._cache or self._watchers.latest(game_id) is not None

    async def _are_playing(self, asked: list[tuple[str, str]]) -> list[bool]:
        """For each game and player, whether loading the game counts as play, and so costs no work budget.

        It does at a waiting table, where anyone may sit down and the log is short. Otherwise it does only for
        a member of a game in progress. A player has few of those, so nobody can load many long logs for free.
        """
        game_ids = list({game_id for game_id, _ in asked})
        rows = await self._database.read(_OPEN_GAMES_MEMBERS, game_ids, games=game_ids)
        waiting = {game_id for game_id, _, status in rows if status == "waiting"}
        members = {(game_id, player_id) for game_id, player_id, _ in rows}
        return [game_id in waiting or (game_id, player_id) in members for game_id, player_id in asked]

    async def _load_if_play(self, game_id: str, player_id: str) -> bool:
        if not await self._play_lookups.submit((game_id, player_id)):
            return False
        async with self.locked(game_id):  # After a restart, a table's players all arrive at once.
            if not self._is_cached(game_id):
                await self.read_for_play(game_id)
        return True

    async def _read(
        self,
        game_id: str,
        log_from: Callable[[int], Awaitable[list[Entry]]],
        budget: WorkBudget | None = None,
    ) -> Head:
        known = self.cached(game_id)
        if known is not None:
            tail = await log_from(known.game.seq)
            if tail and tail[0].hash == known.hash:
                try:
                    return await self._extend(known, tail[1:], budget)
                except NewerLog:
                    self._watchers.dismiss(game_id)  # They will ask again, and be told to find a newer node.
                    raise
            # The database has another history, as after restoring a backup, and the database is right.
            self._cache.pop(game_id, None)
            self._watchers.dismiss(game_id)
        entries = await log_from(1)
        if not entries:
            raise no_such_game(game_id)
        if entries[-1].seq != len(entries):
            raise UnreadableLog("The log has a gap.")
        created = Head(fold(read_log(entries[:1])), entries[0].hash)
        return await self._extend(created, entries[1:], budget)

    async def _extend(self, head: Head, entries: Sequence[Entry], budget: WorkBudget | None) -> Head:
        """Folds in steps, so that other requests are served in between."""
        change = Transition(head)
        for start in range(0, len(entries), STEP_EVENTS):
            step = entries[start : start + STEP_EVENTS]
            if budget is not None:
                change = await budget.run(_advanced, change.head, step, size=len(step))
            else:
                if start:
                    await asyncio.sleep(0)
                change = _advanced(change.head, step)
        self.remember(change)
        return change.head


def _advanced(head: Head, entries: Sequence[Entry]) -> Transition:
    records = read_tail(head.game, head.hash, entries)
    return Transition(Head(advance(head.game, records), entries[-1].hash), records, entries)


def _bot_records_after(records: list[Record], change: Transition) -> list[Record] | None:
    """None if no bot will ask again, or if the change does not follow straight after these records."""
    game = change.head.game
    if game.ended or not change.entries or change.entries[0].seq != records[-1].seq + 1:
        return None
    # Storage sorts an action's keys, so decoding the entries gives a bot just what the verifier gives it.
    return [one for one in records + _decoded(game, change.entries) if one.seq >= game.fresh_start_seq]


def _decoded(game: Game, entries: Sequence[Entry]) -> list[Record]:
    decode = decoder(game.ruleset)
    return [decode(entry.body) for entry in entries]
