"""The hub of this node's streams and long polls, which wakes a game's watchers when it changes.

Nothing queues up for a watcher. A channel holds only the latest change; a watcher that has missed
one reads the gap from the log. So a slow reader costs no memory, and holds up nobody.
"""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from domain.game.log import Head
from domain.game.log_format.record import Record
from service import metrics
from service.errors import overloaded, shutting_down
from service.identity.players import Caller


class Channel:
    """One watched game."""

    __slots__ = ("head", "records", "watchers")

    def __init__(self) -> None:
        self.head: Head | None = None
        self.records: Sequence[Record] = ()
        """The last records before `head`, as many as came with it."""
        self.watchers: set[Watcher] = set()


class Watcher:
    """One stream or long poll. Once it is `dismissed`, it must end."""

    __slots__ = ("_woken", "caller", "channel", "dismissed")

    def __init__(self, channel: Channel, caller: Caller | None) -> None:
        self.channel = channel
        self.caller = caller
        self.dismissed = False
        # Every move wakes several watchers. An `asyncio.Event` would cost each more time, and 700 bytes.
        self._woken: asyncio.Future[None] = asyncio.Future()

    def wake(self) -> None:
        if not self._woken.done():
            self._woken.set_result(None)

    def dismiss(self) -> None:
        self.dismissed = True
        self.wake()

    async def woken(self) -> None:
        """Returns once `wake` has been called since the last return."""
        try:
            await self._woken
        finally:
            self._woken = asyncio.Future()


class Hub:
    def __init__(self, most_watchers: int) -> None:
        self.channels: dict[str, Channel] = {}
        self.by_player: dict[str, set[Watcher]] = {}
        self._no_game = Channel()
        self._free_slots = most_watchers
        self._closed = False

    @contextmanager
    def watch(self, game_id: str, caller: Caller | None) -> Iterator[Watcher]:
        """Read the game only after entering, so that no change falls between reading and watching."""
        channel = self.channels.setdefault(game_id, Channel())
        try:
            with self._join(channel, caller) as watcher:
                yield watcher
        finally:
            if not channel.watchers:
                del self.channels[game_id]

    def watch_no_game(self, caller: Caller | None) -> AbstractContextManager[Watcher]:
        """A watcher for the feed or a person's stream. It is counted and dismissed like a game's."""
        return self._join(self._no_game, caller)

    @contextmanager
    def _join(self, channel: Channel, caller: Caller | None) -> Iterator[Watcher]:
        if self._closed:
            raise shutting_down()
        if not self._free_slots:
            raise overloaded()
        watcher = Watcher(channel, caller)
        channel.watchers.add(watcher)
        if caller:
            self.by_player.setdefault(caller.id, set()).add(watcher)
        self._free_slots -= 1
        try:
            with metrics.STREAMS.track_inprogress():
                yield watcher
        finally:
            self._free_slots += 1
            channel.watchers.remove(watcher)
            if caller:
                self.by_player[caller.id].remove(watcher)
                if not self.by_player[caller.id]:
                    del self.by_player[caller.id]

    def latest(self, game_id: str) -> Head | None:
        """The last head that a watched game's watchers were told of."""
        channel = self.channels.get(game_id)
        return channel.head if channel else None

    def publish(self, head: Head, records: Sequence[Record]) -> None:
        """Tells the game's watchers of a committed head."""
        channel = self.channels.get(head.game.id)
        if channel is not None and (channel.head is None or head.game.seq > channel.head.game.seq):
            channel.head, channel.records = head, records
            for watcher in channel.watchers:
                watcher.wake()

    def dismiss(self, game_id: str) -> None:
        """Closes a game's streams, because this node can no longer continue the log that they were sent."""
        if channel := self.channels.get(game_id):
            channel.head, channel.records = None, ()
            for watcher in channel.watchers:
                watcher.dismiss()

    def close(self) -> None:
        self._closed = True
        for channel in (*self.channels.values(), self._no_game):
            for watcher in channel.watchers:
                watcher.dismiss()
