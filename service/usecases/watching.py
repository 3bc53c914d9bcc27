"""Following a game as it is played: its present state, a long poll for the next, or a stream of them all."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from domain.game.log import Head
from domain.game.log_format.commands import MakeMove
from domain.game.log_format.record import Record
from domain.game.state import Game
from domain.game.views.game import GameView, Names, show
from domain.game.views.notices import notice
from domain.game.views.perspective import Perspective
from domain.game.views.sentences import display_names, with_text
from domain.refusal import Conflict
from domain.ruleset import Notice
from service.play.accounts import Accounts
from service.play.games import Games
from service.play.history import History
from service.play.live import Hub, Watcher
from service.shares import FREE_EVENTS, Share
from service.usecases.access import GameAccess
from service.usecases.actor import Actor
from service.usecases.quotas import Quotas

Patience = Callable[[], Coroutine[None, None, None]]
"""Returns once the actor will wait no longer, because their time is up or they have left."""
_PASSES = 3
"""An event that a stream has missed is read, decoded and announced."""


class StreamMessage(Struct, frozen=True):
    """The `data` of one server-sent event. Its `id` is `game.event_id`."""

    events: list[Notice]
    """The events since the message before, or since Last-Event-ID. Empty at the start of a new stream."""
    game: GameView
    """The game after those events."""


class Message(NamedTuple):
    id: str
    """From where the reader resumes."""
    data: Struct | None
    """None only to give the reader an id."""


@dataclass
class Subscription:
    """An open stream. It counts against its actor until `held` is closed."""

    messages: AsyncIterator[Message | None]
    """None whenever it was woken with nothing new to say."""
    watcher: Watcher
    held: ExitStack
    share: Share
    """What the messages are made in. Whoever sends them releases it after each."""


@dataclass
class Watching:
    _access: GameAccess
    _games: Games
    _history: History
    _accounts: Accounts
    _hub: Hub
    _quotas: Quotas

    async def game(
        self, actor: Actor, game_id: str, as_: str | None, after: int, patience: Patience | None
    ) -> GameView:
        """With `patience`, it first waits for an event later than number `after`."""
        head = await self._access.head(actor, game_id)
        if patience and head.game.seq <= after:
            await self._await_change(actor, game_id, after, patience)
            head = await self._access.head(actor, game_id)
        game, perspective = await self._access.look(actor, head.game, as_)
        if game is not head.game:  # An auditor's first look has added an event.
            head = await self._access.head(actor, game_id)
        return await self._access.show(actor, head, perspective)

    def known_to_have_ended(self, game_id: str) -> bool:
        """As far as this node has lately read. It asks the database nothing."""
        head = self._games.cached(game_id)
        return head is not None and head.game.ended

    async def subscribe(
        self, actor: Actor, game_id: str, after: int | None, text: bool
    ) -> Subscription | None:
        """Each event later than number `after`, once and in order. None if there will be no more play."""
        with ExitStack() as held:
            watcher = held.enter_context(self._watch(actor, game_id))
            game = await self._access.game(actor, game_id)
            if after is not None and after > game.seq:
                detail = f"Last-Event-ID is past the log, which has {game.seq} events."
                raise Conflict("event_not_reached", detail)
            if after == game.seq and game.ended:
                return None
            if after is not None and (game.seq - after) * _PASSES > FREE_EVENTS:
                actor.share.require_room()  # Once the stream has begun, it could only break off.
            return Subscription(
                self._messages(actor, watcher, after, text), watcher, held.pop_all(), actor.share
            )

    @contextmanager
    def _watch(self, actor: Actor, game_id: str) -> Iterator[Watcher]:
        with self._quotas.streams.hold(actor.account), self._hub.watch(game_id, actor.caller) as watcher:
            yield watcher

    async def _await_change(self, actor: Actor, game_id: str, after: int, patience: Patience) -> None:
        with self._watch(actor, game_id) as watcher:
            channel = watcher.channel
            await self._games.read(actor.share, game_id)
            waiting = asyncio.create_task(patience())
            waiting.add_done_callback(lambda _: watcher.dismiss())
            try:
                while not watcher.dismissed and channel.head is not None and channel.head.game.seq <= after:
                    await watcher.woken()
            finally:
                waiting.cancel()
        if actor.caller is not None:  # Their token may have ended while they waited.
            await self._accounts.identify(actor.caller.token_hash)

    async def _messages(
        self, actor: Actor, watcher: Watcher, sent_seq: int | None, text: bool
    ) -> AsyncIterator[Message | None]:
        channel, perspective = watcher.channel, Perspective(actor.player_id)
        while not watcher.dismissed and channel.head is not None:
            head, game = channel.head, channel.head.game
            if not actor.may_see(game):  # The reader has left a private game, or was removed.
                return
            outbox = []  # Unlike a variable, it keeps no view while a slow reader takes the message.
            if sent_seq is None or game.seq > sent_seq:
                first = (game.seq if sent_seq is None else sent_seq) + 1
                outbox.append(await self._message(actor.share, head, watcher, first, perspective, text))
                sent_seq = game.seq
                if watcher.dismissed:
                    return
            yield outbox.pop() if outbox else None
            if game.ended:
                return
            await watcher.woken()

    async def _message(
        self, share: Share, head: Head, watcher: Watcher, first: int, perspective: Perspective, text: bool
    ) -> Message:
        game, records = head.game, watcher.channel.records
        if records and records[0].seq <= first:
            records = records[first - records[0].seq :]
        else:
            records = await self._history.records(share, game, first)
        viewer = perspective.viewer(game)
        names = await self._accounts.recent_names(game)
        events = await share.map(partial(notice, game, viewer=viewer), records)
        if text:
            called = display_names(game, await self._with_former_players(game, records, names))
            events = await share.map(lambda event: with_text(event, called), events)
        shown = show(game, head.hash, perspective, names)
        return Message(shown.event_id, StreamMessage(events, shown))

    async def _with_former_players(self, game: Game, records: Sequence[Record], names: Names) -> Names:
        """Only an event from before the start can speak of someone who has left."""
        if records and not isinstance(records[0].command, MakeMove) and game.former_ids:
            return await self._accounts.names_ever(game)
        return {player_id: names.get(player_id) for player_id in (*game.player_ids, *game.invited_ids)}
