"""Reading games: the fold of the stored log, with a bounded cache to save the folding."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from domain.game.fold import advance, fold
from domain.game.log import Entry, Head
from domain.game.log_format.record import NewerLog, Record, decoder
from domain.game.reading import read_log, read_tail
from domain.game.state import Game
from service import metrics
from service.errors import no_such_game
from service.play.batcher import Batcher
from service.play.live import Hub
from service.store import events
from service.store.database import Database

_HITS = metrics.CACHE_LOOKUPS.labels("hit")
_MISSES = metrics.CACHE_LOOKUPS.labels("miss")
_LOGS_IN_A_TRIP = 32


class Games:
    def __init__(self, database: Database, hub: Hub, cache_size: int) -> None:
        self._database = database
        self._hub = hub
        self._cache_size = cache_size
        self._cache: OrderedDict[str, Head] = OrderedDict()
        self._tails = Batcher(partial(events.tails, database))
        self._tails_for_play = Batcher(partial(events.tails, database.reserved), _LOGS_IN_A_TRIP)

    def cached(self, game_id: str) -> Head | None:
        """The game as this node last knew it. It may be stale, so no answer may rest on it alone."""
        head = self._cache.get(game_id)
        if head is not None:
            self._cache.move_to_end(game_id)
        elif channel := self._hub.channels.get(game_id):
            head = channel.head
        (_MISSES if head is None else _HITS).inc()
        return head

    async def read(self, game_id: str, stored_hash: bytes | None = None) -> Head:
        """The game as the database has it now. A head hash that was just read from there saves a trip."""
        return await self._read(game_id, partial(events.read, self._database, game_id), stored_hash)

    async def read_for_play(self, game_id: str) -> Head:
        """The same for a command, on a connection that readers cannot take."""
        return await self._read(game_id, lambda first: self._tails_for_play.submit((game_id, first)))

    async def _read(
        self,
        game_id: str,
        log_from: Callable[[int], Awaitable[list[Entry]]],
        stored_hash: bytes | None = None,
    ) -> Head:
        known = self.cached(game_id)
        if known is not None:
            if known.hash == stored_hash:
                return known
            if head := self._extend(known, await log_from(known.game.seq)):
                return head
            # The database has another history, as after restoring a backup. It is right.
            self._cache.pop(game_id, None)
            self._hub.dismiss(game_id)
        entries = await log_from(1)
        if not entries:
            raise no_such_game(game_id)
        return self.remember(Head(fold(read_log(entries)), entries[-1].hash), ())

    async def catch_up(self, game_id: str) -> None:
        """Brings a game's watchers up to date, in one trip to the database with other games."""
        known = self.cached(game_id)
        if known is None or not self._extend(known, await self._tails.submit((game_id, known.game.seq))):
            await self.read(game_id)

    def _extend(self, known: Head, tail: Sequence[Entry]) -> Head | None:
        """The head after `tail`, if that starts with the known head's own event."""
        if not tail or tail[0].hash != known.hash:
            return None
        try:
            records = read_tail(known.game, known.hash, tail[1:])
        except NewerLog:
            self._hub.dismiss(known.game.id)  # They will ask again, and be told to find a newer node.
            raise
        return self.remember(Head(advance(known.game, records), tail[-1].hash), records)

    async def records(self, game: Game, first: int = 1, last: int = events.END) -> list[Record]:
        """A stretch of the game's log. It never goes past `game`, whose state said who may see what."""
        last = min(last, game.seq)
        entries = await events.read(self._database, game.id, first, last) if first <= last else []
        decode = decoder(game.ruleset)
        return [decode(entry.body) for entry in entries]

    async def hashes(self, game: Game, first: int, last: int) -> list[bytes]:
        return await events.hashes(self._database, game.id, first, min(last, game.seq))

    async def hash_for_play(self, head: Head, seq: int) -> bytes:
        """The hash of one of this log's events, or nothing if it has no such event."""
        if seq == head.game.seq:
            return head.hash
        if not 1 <= seq < head.game.seq:
            return b""
        return b"".join(await events.hashes(self._database.reserved, head.game.id, seq, seq))

    async def records_for_bot(self, game: Game) -> list[Record]:
        """What a bot needs of the log, on a connection that readers cannot take."""
        entries = await self._tails_for_play.submit((game.id, game.fresh_start_seq))
        decode = decoder(game.ruleset)
        return [decode(entry.body) for entry in entries if entry.seq <= game.seq]

    def remember(self, head: Head, last_records: Sequence[Record]) -> Head:
        """Takes note of a committed head, and passes it on to the game's watchers."""
        game_id = head.game.id
        known = self._cache.get(game_id)
        if known is None or head.game.seq > known.game.seq:
            self._cache[game_id] = head
        if known is None:
            if len(self._cache) > self._cache_size:
                self._cache.popitem(last=False)
            metrics.CACHE_GAMES.set(len(self._cache))
        self._hub.publish(head, last_records)
        return head
