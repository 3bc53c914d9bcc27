"""A game's changes as server-sent events: each event once, in order, from any starting point."""

import asyncio
import logging
from contextlib import ExitStack

from litestar.types import Receive, Scope, Send
from msgspec import Struct

from domain.game.views.game import GameView, show
from domain.game.views.notices import notice
from domain.game.views.perspective import Perspective
from domain.ruleset import Notice
from service.api.call import Call
from service.api.replies import Reply, encode
from service.errors import Unavailable
from service.play.live import Watcher

log = logging.getLogger("croupier.api")


class StreamMessage(Struct, frozen=True):
    """The `data` of one server-sent event. Its `id` is `game.event_id`."""

    events: list[Notice]
    """The events since the message before, or since Last-Event-ID. Empty at the start of a new stream."""
    game: GameView
    """The game after those events."""


class EventStream(Reply):
    """A reply that stays open until the game has ended, the reader leaves, or the watcher is dismissed."""

    __slots__ = ("_call", "_heartbeat", "_heartbeat_due", "_held", "_perspective", "_sent_seq", "_watcher")

    def __init__(self, call: Call, watcher: Watcher, after: int | None, held: ExitStack) -> None:
        super().__init__(200, b"text/event-stream")
        # Neither a proxy's buffer nor its compression may hold a message back.
        self.headers[0] = (b"cache-control", b"no-store, no-transform")
        self.headers.append((b"x-accel-buffering", b"no"))
        self._call = call
        self._watcher = watcher
        self._perspective = Perspective(call.player_id)
        self._sent_seq = after
        self._held = held
        self._heartbeat_due = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._held:
            await send({"type": "http.response.start", "status": 200, "headers": self.headers})
            # In a task of its own, a message does not resume every layer that the request came through.
            sending = asyncio.create_task(self._send_body(send))
            self._beat()
            try:
                await dismiss_on_departure(self._watcher, receive)  # The body's end counts as one too.
                await sending
            finally:
                sending.cancel()
                self._heartbeat.cancel()

    async def _send_body(self, send: Send) -> None:
        try:
            await self._follow(send)
        except Unavailable:
            pass  # The stream just ends, and the reader resumes from its last id.
        except Exception:
            log.exception("A stream failed.")
        await send({"type": "http.response.body", "body": b"", "more_body": False})

    async def _follow(self, send: Send) -> None:
        watcher, channel = self._watcher, self._watcher.channel
        while not watcher.dismissed and channel.head is not None:
            game = channel.head.game
            if not self._call.may_see(game):  # The reader has stood up from a private game.
                return
            if self._sent_seq is None or game.seq > self._sent_seq:
                message = await self._message()
                if watcher.dismissed:
                    return
                await send({"type": "http.response.body", "body": message, "more_body": True})
            elif self._heartbeat_due:
                await send({"type": "http.response.body", "body": b": heartbeat\n\n", "more_body": True})
            if game.ended:
                return
            self._heartbeat_due = False
            await watcher.woken()

    async def _message(self) -> bytes:
        channel, node = self._watcher.channel, self._call.node
        assert channel.head is not None
        game, records = channel.head.game, channel.records
        first = (game.seq if self._sent_seq is None else self._sent_seq) + 1
        if records and records[0].seq <= first:
            records = records[first - records[0].seq :]
        else:
            records = await node.games.records(game, first)
        viewer = self._perspective.viewer(game)
        shown = show(game, self._perspective, await node.accounts.recent_names(game))
        data = encode(StreamMessage([notice(game, record, viewer) for record in records], shown))
        self._sent_seq = game.seq
        return b"id: %b\ndata: %b\n\n" % (shown.event_id.encode(), data)

    def _beat(self) -> None:
        self._heartbeat_due = True
        self._heartbeat = asyncio.get_running_loop().call_later(
            self._call.node.settings.heartbeat_seconds, self._beat
        )
        self._watcher.wake()


async def dismiss_on_departure(watcher: Watcher, receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    watcher.dismiss()
