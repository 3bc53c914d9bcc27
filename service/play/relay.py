"""Bringing other nodes' commits to this node's watchers: by hints when they arrive, by polling regardless."""

import asyncio
import logging
import secrets
import time
from collections.abc import Coroutine
from contextlib import suppress

from domain.game.log import Head
from domain.game.log_format.record import NewerLog
from domain.game.prompts import prompt
from service.errors import NotFound, Unavailable
from service.play.accounts import Accounts
from service.play.chores import GameQueue, attempt, repeat
from service.play.games import Games
from service.play.live import Hub
from service.play.prompter import Prompter
from service.store import events, hints
from service.store.database import Database

_HINT_PAUSE_SECONDS = 0.003
_GREETING_SECONDS = 1
_SILENCE_SECONDS = 4
_POLL_SECONDS = 2
_DEAF_POLL_SECONDS = 0.1
_GAMES_IN_A_POLL = 1_000
_GAMES_IN_A_CATCH_UP = 64

log = logging.getLogger("croupier.relay")


class Relay:
    def __init__(
        self,
        database: Database,
        listen_url: str,
        games: Games,
        hub: Hub,
        accounts: Accounts,
        prompter: Prompter,
    ) -> None:
        self._database = database
        self._listen_url = listen_url
        self._games = games
        self._hub = hub
        self._accounts = accounts
        self._prompter = prompter
        self._node_id = secrets.token_hex(8)
        self._behind = GameQueue(self._catch_up)
        self._unsent: set[str] = set()
        self._to_send = asyncio.Event()
        self._listening = False
        self._company_until = 0.0
        self._next_poll = 0.0

    def chores(self) -> list[Coroutine[None, None, None]]:
        return [
            self._listen(),
            repeat(self._greet, _GREETING_SECONDS),
            repeat(self._send_hints, _HINT_PAUSE_SECONDS),
            repeat(self._poll_games, _DEAF_POLL_SECONDS),
            *(self._behind.work() for _ in range(_GAMES_IN_A_CATCH_UP)),
        ]

    def note(self, head: Head) -> None:
        """Queues a hint of this node's commit, unless it is known that no other node would hear it."""
        if not self._listening or time.monotonic() < self._company_until:
            self._unsent.add(head.game.id)
            if asked := prompt(head.game):
                self._unsent.update(asked.player_ids)
            self._to_send.set()

    async def _send_hints(self) -> None:
        await self._to_send.wait()
        self._to_send.clear()
        ids, self._unsent = list(self._unsent), set()
        await hints.games_changed(self._database.reserved, self._node_id, ids)

    async def _greet(self) -> None:
        """Tells other nodes to send hints, and shows this one that its own LISTEN still works."""
        await hints.node_is_here(self._database.reserved, self._node_id)

    async def _listen(self) -> None:
        while True:
            try:
                async for hint in hints.listen(self._listen_url, _SILENCE_SECONDS):
                    await attempt(self._began_listening() if hint is None else self._heed(hint))
            except hints.BehindPooler:
                log.warning(
                    "LISTEN cannot work through a pooler, so streams poll. Set --listen-url to spare that."
                )
                return
            except Unavailable:
                self._listening = False
                await asyncio.sleep(0.5)

    async def _began_listening(self) -> None:
        self._listening = True
        self._next_poll = 0  # For what happened while nobody listened.
        self._company_until = time.monotonic() + _SILENCE_SECONDS  # Until the others have had time to greet.
        await self._greet()

    async def _heed(self, hint: hints.Hint) -> None:
        if hint.about == "player":
            await self._accounts.reconsider(hint.ids)
        elif hint.sender != self._node_id:
            self._company_until = time.monotonic() + _SILENCE_SECONDS
            self._prompter.heed(hint.ids)
            for game_id in hint.ids:
                if game_id in self._hub.channels:
                    self._behind.add(game_id)

    async def _poll_games(self) -> None:
        if self._listening and time.monotonic() < self._next_poll:
            return
        self._next_poll = time.monotonic() + _POLL_SECONDS
        watched = list(self._hub.channels)
        for start in range(0, len(watched), _GAMES_IN_A_POLL):
            some = watched[start : start + _GAMES_IN_A_POLL]
            stored = await events.heads(self._database, some)
            for game_id in some:
                channel = self._hub.channels.get(game_id)
                if channel and channel.head and channel.head.hash != stored.get(game_id):
                    self._behind.add(game_id)

    async def _catch_up(self, game_id: str) -> None:
        with suppress(NotFound, NewerLog):
            await self._games.catch_up(game_id)
