"""The one sender of webhooks and Web Push. It follows what a personal stream follows, for every recipient.

One process at a time sends, under a lease, which keeps each game's messages in order.

- Milestones are copied from the feed to `pending_notifications`, and stay there until they are settled.
- Prompts are not queued, since the game's row holds them. They come from the `TurnNotifier`.
- Progress is saved in batches, with the lease's renewal, so a move adds no statement. After a crash, the next
  sender repeats what was not saved.
"""

import asyncio
import logging
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from domain.game.milestones import MilestoneType
from service import metrics
from service.background import BackgroundTask, Check
from service.db.database import Database
from service.errors import Unavailable
from service.features.feed.service import entry_message, prompt_message
from service.features.notifications import queries
from service.features.notifications.delivery import Delivery, Notification, Outcome, Send
from service.features.notifications.messages import PushSubscription, Recipient, Webhook, message_id
from service.features.notifications.origins import push_service_of
from service.features.notifications.queries import BEFORE_ALL, LEASE_SECONDS, PendingKey, Trouble
from service.features.notifications.service import load_push_key
from service.live.player_changes import PlayerChanges
from service.live.turn_notifier import GamePrompt, InboxGroup, TurnNotifier

_PUSHED_MILESTONES = [one for one in get_args(MilestoneType) if one not in ("game_created", "game_started")]
_TICK_SECONDS = 1
_RENEW_SECONDS = 2.9
_PENDING_IN_A_READ = 1_000
_PROMPT_DELAY_SECONDS = 0.2
"""The reply to a move goes out first, and prompts cost less to send when many go together."""
_FRESH_PROMPT_SECONDS = 0.5
"""A prompt that has waited longer is checked against its game's row before it is sent."""
_RECHECK_STEP_SECONDS = 0.25
_STORE_PROMPT_AFTER_SECONDS = 10
"""Most prompts end sooner than this, and so are never written down as sent."""

log = logging.getLogger("croupier.notifications")


@dataclass
class Sender:
    """Waits until there is something to send and no process is sending it, and then takes the lease."""

    database: Database
    turn_notifier: TurnNotifier
    player_changes: PlayerChanges
    push_origins: Collection[str]
    clock: Callable[[], int]

    def __post_init__(self) -> None:
        self._task = BackgroundTask(self._send_under_lease)
        self._session: _Session | None = None

    def checks(self) -> list[Check]:
        async def start(_: object) -> None:
            self._task.wake()

        async def follow_feed(_: object) -> None:
            if self._session:
                self._session.follow_feed()

        return [
            Check(queries.SENDER_IS_NEEDED, start, lambda: None if self._session else (), 0.25),
            Check(queries.FEED_HAS_GROWN, follow_feed, lambda: () if self._session else None, 0.25),
        ]

    async def run(self) -> None:
        await self._task.run()

    async def _send_under_lease(self) -> None:
        # Importing an HTTP client takes a fifth of a second, which most nodes and commands need not spend.
        from service.features.notifications.transport import Transport

        push_key, holder, asked_at = await load_push_key(self.database), str(uuid.uuid4()), time.monotonic()
        if not await queries.take_lease(self.database.reserved, holder):
            return
        sent = await queries.sent_prompts(self.database)
        transport = Transport(push_key, self.push_origins, self.clock)
        try:
            self._session = _Session(self, holder, asked_at, sent, transport.send)
            await self._session.run()
        finally:
            self._session = None
            await transport.close()


class _SentPrompt(NamedTuple):
    player_id: str
    prompt: GamePrompt
    store_at: float


class _Session:
    """The sender's work from taking the lease until it ends. The next session reads everything afresh."""

    def __init__(self, sender: Sender, holder: str, leased_at: float, stored: set[str], send: Send) -> None:
        self._sender = sender
        self._database = sender.database
        self._holder = holder
        self._renewed_at = leased_at
        self._delivery = Delivery(self, send, sender.clock)
        self._reading = BackgroundTask(self._read)
        self._inboxes = InboxGroup(sender.turn_notifier, self._note_prompts)
        self._recipients: dict[str, dict[str, Recipient]] = {}
        """By player, and then by their own id."""
        self._webhook_players: dict[str, set[str]] = defaultdict(set)
        """The players in `_recipients` of each webhook. A webhook's id is its app's."""

        # What is yet to be read.
        self._has_recipients = False
        self._changed: Counter[str] = Counter()
        """The accounts whose recipients must be read again. Counting keeps a change made during a read."""
        self._unrefreshed: set[str] = set()
        self._prompt_timer: asyncio.TimerHandle | None = None
        self._feed_has_grown = True
        self._last_read = BEFORE_ALL

        # What is yet to be saved.
        self._settled: set[PendingKey] = set()
        self._gone: dict[str, str] = {}
        """The subscriptions that their push services have ended, each with its player."""
        self._troubles: dict[str, Trouble] = defaultdict(Trouble)
        self._sent: dict[str, dict[str, _SentPrompt]] = {}
        """The prompts that have been sent and may still hold: by game, and then by message id."""
        self._stored = stored
        """The ids in `sent_prompts`."""

    async def run(self) -> None:
        reading = asyncio.create_task(self._reading.run())
        try:
            with self._sender.player_changes.listen(self._note_change):
                while True:
                    self._reading.wake()  # This also retries a read that has failed.
                    await asyncio.sleep(_TICK_SECONDS)
                    if self._settled or self._gone or time.monotonic() > self._renewed_at + _RENEW_SECONDS:
                        with suppress(Unavailable):
                            if not await self._save(keep_lease=True):
                                return
        finally:
            reading.cancel()
            self._delivery.close()
            with suppress(Unavailable):
                await self._save(keep_lease=False)
            self._inboxes.close()

    # Reading

    def follow_feed(self) -> None:
        self._feed_has_grown = True
        self._reading.wake()

    def _note_change(self, account_id: str, _: str | None) -> None:
        self._changed[account_id] += 1
        self._reading.wake()

    async def _read(self) -> None:
        if not self._has_recipients:
            await self._read_recipients(None)
            self._has_recipients = True
        if changed := self._changed.copy():
            await self._read_recipients(set(changed))
            self._changed -= changed
        if self._unrefreshed:
            await self._sender.turn_notifier.refresh(self._unrefreshed)
            self._unrefreshed.clear()
        if self._feed_has_grown:
            now = self._sender.clock()
            after = await queries.queue_entries(self._database, self._holder, now, _PUSHED_MILESTONES)
            if after is not None:
                # A failover that loses commits makes the feed use its numbers again.
                self._last_read = min(self._last_read, BEFORE_ALL._replace(place=after + 1))
                await self._read_pending()
            self._feed_has_grown = False

    async def _read_recipients(self, account_ids: set[str] | None) -> None:
        found: dict[str, dict[str, Recipient]] = defaultdict(dict)
        for recipient in await queries.recipients(self._database, account_ids):
            found[recipient.player_id][recipient.id] = recipient
        affected = set(found)
        for account_id in account_ids or ():
            affected.update(self._webhook_players.get(account_id, ()))
            if account_id in self._recipients:
                affected.add(account_id)
        changed_ids = set()
        for player_id in affected:
            before, after = self._recipients.pop(player_id, {}), found[player_id]
            changed_ids |= {one for one, recipient in before.items() if after.get(one) != recipient}
            for recipient in (*before.values(), *after.values()):
                if isinstance(recipient, Webhook):
                    members = self._webhook_players[recipient.id]
                    (members.add if recipient.id in after else members.discard)(player_id)
            if after:
                self._recipients[player_id] = after
            else:
                self._inboxes.discard(player_id)
            if after.keys() - before.keys():
                self._inboxes.add(player_id)
                self._unrefreshed.add(player_id)
        for recipient_id in changed_ids:
            self._delivery.review(recipient_id, lambda one: self._current_recipient(one) is not None)

    async def _read_pending(self) -> None:
        while page := await queries.pending_after(self._database, self._last_read, _PENDING_IN_A_READ):
            # A recipient may be so new that the poll has not reported it yet.
            unknown = {
                player_id
                for (_, recipient_id, player_id), _, _ in page
                if recipient_id not in self._recipients.get(player_id, ())
            }
            if unknown:
                await self._read_recipients(unknown)
                self._reading.wake()
            for key, queued_at, entry in page:
                self._add(Notification(key.recipient_id, key.player_id, entry_message(entry), key, queued_at))
            self._last_read = page[-1].key
            if len(page) < _PENDING_IN_A_READ:
                return

    def _note_prompts(self) -> None:
        # The sending must not inherit the context variables of the request that made the move.
        self._prompt_timer = self._prompt_timer or asyncio.get_running_loop().call_later(
            _PROMPT_DELAY_SECONDS, self._take_prompts, context=Context()
        )

    def _take_prompts(self) -> None:
        self._prompt_timer = None
        while taken := self._inboxes.take():
            player_id, prompt = taken
            message = prompt_message(prompt)
            for recipient in self._recipients.get(player_id, {}).values():
                identity = message_id(recipient, message)
                if identity in self._stored:
                    self._note_sent(identity, player_id, prompt)
                elif identity not in self._sent.get(prompt.game_id, ()):
                    self._add(Notification(recipient.id, player_id, message, prompt, self._sender.clock()))

    def _add(self, notification: Notification) -> None:
        if (recipient := self._current_recipient(notification)) is None:
            self.settle(notification, "obsolete")
        elif isinstance(recipient, Webhook):
            self._delivery.add(notification, recipient, recipient.id)
        else:
            push_service = push_service_of(recipient.url, self._sender.push_origins)
            self._delivery.add(notification, recipient, push_service or "")

    def _current_recipient(self, notification: Notification) -> Recipient | None:
        recipient = self._recipients.get(notification.player_id, {}).get(notification.recipient_id)
        if recipient is None or recipient.id in self._gone:
            return None
        if isinstance(notification.source, PendingKey) and notification.source.place <= recipient.after_place:
            return None  # The webhook has been turned off and on again.
        expiry = recipient.expires_at if isinstance(recipient, PushSubscription) else None
        return None if expiry and expiry.timestamp() * 1000 <= self._sender.clock() else recipient

    # What `Delivery` asks and tells

    async def recipient_for(self, notification: Notification, is_retry: bool) -> Recipient | None:
        while self._must_wait(notification):  # noqa: ASYNC110
            await asyncio.sleep(_RECHECK_STEP_SECONDS / 4)
        prompt, player_id = notification.source, notification.player_id
        if isinstance(prompt, GamePrompt):
            if is_retry or time.monotonic() - notification.seen_at > _FRESH_PROMPT_SECONDS:
                # All wait for the same moment, so that they share one query.
                await asyncio.sleep(-time.monotonic() % _RECHECK_STEP_SECONDS)
                await self._sender.turn_notifier.refresh([player_id])
            if not self._inboxes.holds(player_id, prompt):
                return None
        return self._current_recipient(notification)

    def _must_wait(self, notification: Notification) -> bool:
        if time.monotonic() > self._renewed_at + LEASE_SECONDS:
            return True  # Another process may be sending by now.
        if notification.player_id in self._changed or notification.recipient_id in self._changed:
            return True
        # A push waits for the next poll, so that a token which has ended hears of nothing that came after.
        is_push = isinstance(self._current_recipient(notification), PushSubscription)
        return is_push and self._sender.player_changes.told_until < notification.seen_at

    def note(self, recipient: Recipient, outcome: Outcome) -> None:
        channel = "webhook" if isinstance(recipient, Webhook) else "push"
        metrics.NOTIFICATION_ATTEMPTS.labels(channel, outcome.result).inc()
        if outcome.result == "gone":
            self._gone[recipient.id] = recipient.player_id
        elif outcome.error and isinstance(recipient, Webhook):
            trouble = self._troubles[recipient.id]
            self._troubles[recipient.id] = Trouble(trouble.dropped, outcome.error, self._sender.clock())
        elif outcome.result == "refused":
            log.warning("A push message for player %s was refused: %s.", recipient.player_id, outcome.error)

    def settle(self, notification: Notification, how: Literal["delivered", "dropped", "obsolete"]) -> None:
        source, recipient = notification.source, self._current_recipient(notification)
        if isinstance(source, PendingKey):
            self._settled.add(source)
        elif recipient and how != "obsolete":
            self._note_sent(message_id(recipient, notification.message), notification.player_id, source)
        if how == "dropped" and isinstance(recipient, Webhook):
            trouble = self._troubles[recipient.id]
            self._troubles[recipient.id] = trouble._replace(dropped=trouble.dropped + 1)

    # Saving

    def _note_sent(self, identity: str, player_id: str, prompt: GamePrompt) -> None:
        """A game has one prompt at a time, so this also forgets its earlier ones."""
        sent = self._sent.get(prompt.game_id, {})
        sent = self._sent[prompt.game_id] = {
            key: one for key, one in sent.items() if one.prompt.seq >= prompt.seq
        }
        sent[identity] = _SentPrompt(player_id, prompt, time.monotonic() + _STORE_PROMPT_AFTER_SECONDS)

    def _prompts_to_store(self, closing: bool) -> set[str]:
        """Forgets the prompts that have ended, and returns the ids that `sent_prompts` should have."""
        if self._unrefreshed or not self._has_recipients:  # It is not yet known which of them hold.
            return self._stored.union(*self._sent.values()) if closing else self._stored
        self._take_prompts()
        now, wanted = time.monotonic(), set()
        for game_id, sent in list(self._sent.items()):
            for identity, one in list(sent.items()):
                if not self._inboxes.holds(one.player_id, one.prompt):
                    del sent[identity]
                elif closing or one.store_at <= now or identity in self._stored:
                    wanted.add(identity)
            if not sent:
                del self._sent[game_id]
        return wanted

    async def _save(self, keep_lease: bool) -> bool:
        """False if the session must end."""
        database = self._database.reserved
        if gone := list(self._gone):
            await queries.drop_subscriptions(database, gone)
            self._changed.update(map(self._gone.pop, gone))
        began, settled, wanted = time.monotonic(), set(self._settled), self._prompts_to_store(not keep_lease)
        troubles, self._troubles = self._troubles, defaultdict(Trouble)
        goes_on = await queries.save_progress(
            database,
            self._holder,
            keep_lease=keep_lease,
            settled=settled,
            sent=wanted - self._stored,
            ended=self._stored - wanted,
            troubles=troubles,
        )
        self._settled -= settled
        self._stored = wanted
        if goes_on:
            self._renewed_at = began
        return goes_on
