"""Bringing other nodes' commits to this node's streams.

There is one kind of notification: a NOTIFY to all nodes, with the ids of the games that have changed and of
the players whom they now wait for. It only says where to look, and a poll looks anyway, so a lost one costs
time and nothing else. Nodes also send heartbeats, from which a node knows when it is alone and need not send.
"""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress

from domain.game.log import Head
from domain.game.log_format.record import NewerLog
from domain.game.prompts import prompt
from service.background import BackgroundTask, Check, WorkQueue
from service.db.database import Database
from service.db.listen import BehindPooler, listen
from service.db.rows import array
from service.errors import NotFound, Unavailable
from service.eventstore.games import Games
from service.live.hub import Hub
from service.live.turn_notifier import TurnNotifier

_CHANNEL = "croupier"
_IDS_IN_A_PAYLOAD = 200  # A payload holds 8,000 bytes.
_SEND_PAUSE_SECONDS = 0.025
"""Commits in this pause share the next notification, which bounds what a busy node costs the others."""
_HEARTBEAT_SECONDS = 1
_SILENCE_SECONDS = 4
"""After this long without a heartbeat, the other nodes have gone, or this node's LISTEN has broken."""
_RECONNECT_SECONDS = 0.5
_POLL_SECONDS = 2
_POLL_WITHOUT_LISTEN_SECONDS = 0.1
_CATCH_UPS_AT_ONCE = 64

_NOTIFY = f"SELECT pg_notify('{_CHANNEL}', payload) FROM unnest($1::text[]) AS payload"
# A full queue of notifications would fail the whole poll. Without heartbeats, nodes fall back on polling.
# NOTIFY gives the poll a commit, which would wait for the disk and for a standby if a read had pruned a page.
_HEARTBEAT = f"""SELECT pg_notify('{_CHANNEL}', $1::text)::text
WHERE pg_notification_queue_usage() < 0.9 AND set_config('synchronous_commit', 'off', true) = 'off'"""
# One text is far cheaper to send and to parse than a row for each game.
_HEADS = """SELECT string_agg(game_id || ':' || encode(head, 'hex'), ' ')
FROM games WHERE game_id = ANY($1::uuid[])"""

log = logging.getLogger("croupier.relay")


class Relay:
    def __init__(
        self, database: Database, listen_url: str, games: Games, hub: Hub, turn_notifier: TurnNotifier
    ) -> None:
        self._database = database.reserved
        self._listen_url = listen_url
        self._games = games
        self._hub = hub
        self._turn_notifier = turn_notifier
        self._node_id = secrets.token_hex(8)
        self._listening = False
        self._notify_until = math.inf
        """Until when another node may be listening. A node that cannot LISTEN must assume that one is."""
        self._unsent: set[str] = set()
        self._sender = BackgroundTask(self._send)
        self._behind = WorkQueue(self._catch_up)
        self._heads_check = Check(
            _HEADS, self._compare_heads, self._watched_games, _POLL_WITHOUT_LISTEN_SECONDS, reads_games=True
        )

    def checks(self) -> list[Check]:
        def heartbeat() -> list[str] | None:
            return [f"heartbeat {self._node_id}"] if self._listening else None

        return [
            self._heads_check,
            Check(_HEARTBEAT, lambda _: asyncio.sleep(0), heartbeat, _HEARTBEAT_SECONDS),
        ]

    async def run(self) -> None:
        await asyncio.gather(self._listen(), self._sender.run(), self._behind.run(_CATCH_UPS_AT_ONCE))

    def on_commit(self, head: Head) -> None:
        """NOTIFY is sent after the commit. Inside the transaction, its lock would serialise all commits."""
        if time.monotonic() < self._notify_until:
            self._unsent.add(head.game.id)
            if awaited := prompt(head.game):
                self._unsent.update(awaited.player_ids)
            self._sender.wake()

    async def _send(self) -> None:
        ids, self._unsent = list(self._unsent), set()
        payloads = [
            " ".join(["games", self._node_id, *ids[start : start + _IDS_IN_A_PAYLOAD]])
            for start in range(0, len(ids), _IDS_IN_A_PAYLOAD)
        ]
        await self._database.read(_NOTIFY, array(payloads))
        await asyncio.sleep(_SEND_PAUSE_SECONDS)

    async def _listen(self) -> None:
        warned = False
        while True:
            try:
                async for payload in listen(self._listen_url, _CHANNEL, _SILENCE_SECONDS):
                    if payload is None:
                        # Keep notifying until any other node's heartbeat has had time to arrive.
                        self._listening, self._notify_until = True, time.monotonic() + 2 * _HEARTBEAT_SECONDS
                    else:
                        self._receive(payload)
            except BehindPooler:
                log.warning(
                    "LISTEN cannot work through a pooler, so streams poll. Set --listen-url to spare that."
                )
                return
            except Unavailable:
                if self._listening or not warned:
                    log.warning("LISTEN has failed, so streams poll. If that lasts, check --listen-url.")
                warned = True
                self._listening, self._notify_until = False, math.inf
                self._heads_check.seconds = _POLL_WITHOUT_LISTEN_SECONDS
                self._turn_notifier.expect_notifications(False)
                await asyncio.sleep(_RECONNECT_SECONDS)

    def _receive(self, payload: str) -> None:
        match payload.split():
            case ["heartbeat", self._node_id]:
                # LISTEN works, and the other nodes now know that they have a listener.
                self._heads_check.seconds = _POLL_SECONDS
                self._turn_notifier.expect_notifications(True)
            case ["heartbeat", _]:
                self._notify_until = time.monotonic() + _SILENCE_SECONDS
            case ["games", sender, *ids] if sender != self._node_id:
                for one in ids:
                    if one in self._hub.channels or self._turn_notifier.is_connected(one):
                        self._behind.add(one)

    def _watched_games(self) -> list[str] | None:
        return [array(self._hub.channels)] if self._hub.channels else None

    async def _compare_heads(self, texts: Sequence[str | None]) -> None:
        stored = {head for text in texts if text for head in text.split()}
        for game_id, channel in self._hub.channels.items():
            differs = channel.head and f"{game_id}:{channel.head.hash.hex()}" not in stored
            if differs and self._database.reachable_ms(game_id):
                self._behind.add(game_id)

    async def _catch_up(self, game_or_player_id: str) -> None:
        if self._turn_notifier.is_connected(game_or_player_id):
            await self._turn_notifier.refresh([game_or_player_id])
        if game_or_player_id in self._hub.channels:
            with suppress(NotFound, NewerLog):  # The game's streams have been closed.
                await self._games.read_for_play(game_or_player_id)  # It publishes what it finds.
