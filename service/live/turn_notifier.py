"""Telling people that a game waits for them: to move, to reveal a seed, or to take a reserved seat.

Such a message is a prompt. This node's own commits give their prompts from memory. For other nodes' commits,
a notification or the poll says whose prompts may be new, and those people's prompts are read again.
`deadline_near` begins with no commit, so the node keeps the time at which to read again.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from domain.game.log import Head
from domain.game.prompts import PromptType, prompt, reminder_time
from service.background import Check, round_robin
from service.db.batcher import Batcher
from service.db.database import Database
from service.db.rows import array

_PLAYERS_IN_A_READ = 500
_LOOK_BACK_MS = 10_000
"""A command is dated before it commits, so the poll must look this far back to see a slow commit."""
_TIME_STEP_MS = 4_000
"""The poll's time is rounded down to this, so that `Database.scan` can reuse its last answer."""
_ID_PREFIX = 6
_MOST_PLAYERS_IN_A_POLL = 2_000
"""With more listeners than this, it is cheaper to fetch everybody's recent prompts than to name them."""

_CURRENT_PROMPTS = """
SELECT m.player_id::text AS player, g.game_id::text AS id, ruleset, prompt, prompt_seq, prompt_at,
    CASE WHEN prompt <> 'invited' THEN due_at END AS deadline
FROM memberships m JOIN games g USING (game_id)
WHERE m.player_id = ANY($1::uuid[]) AND m.status IN ('waiting', 'playing') AND m.player_id = ANY(prompted)"""
# This runs often, with thousands of players, so little is sent either way. Players are named by
# the start of their ids, and the answer is one text, with a word `game,seq,player,...` for each prompt.
_RECENT_PROMPTS = f"""
SELECT string_agg(concat_ws(',', game_id, prompt_seq, array_to_string(prompted, ',')), ' ')
FROM games WHERE prompt_minute >= $1::bigint / 60000 AND prompt_at >= $1::bigint
  AND (cardinality($2::text[]) = 0
       OR EXISTS (SELECT FROM unnest(prompted) id WHERE left(id::text, {_ID_PREFIX}) = ANY($2::text[])))"""


class GamePrompt(Struct, frozen=True, gc=False):
    game_id: str
    ruleset: str
    type: PromptType
    seq: int
    at: int
    deadline: int | None


class Inbox:
    """The prompts for one stream. It keeps only the latest of each game, so a slow reader costs no memory."""

    __slots__ = ("_reminded", "_unsent", "_wake", "known")

    def __init__(self, wake: Callable[[], None]) -> None:
        self.known: dict[str, int] = {}
        """For each game, the `seq` of the latest prompt that was offered."""
        self._reminded: dict[str, int] = {}
        """The same for `deadline_near`, which has the `seq` of its turn."""
        self._unsent: dict[str, list[GamePrompt]] = {}
        self._wake = wake

    def is_new(self, game_id: str, seq: int) -> bool:
        return seq > self.known.get(game_id, 0)

    def offer(self, offered: GamePrompt) -> None:
        if self.is_new(offered.game_id, offered.seq):
            self.known[offered.game_id], self._unsent[offered.game_id] = offered.seq, [offered]
            self._wake()

    def remind(self, reminder: GamePrompt) -> None:
        """Adds `deadline_near` to a turn that has been offered, once."""
        game_id = reminder.game_id
        if self.known.get(game_id) == reminder.seq != self._reminded.get(game_id):
            self._reminded[game_id] = reminder.seq
            self._unsent.setdefault(game_id, []).append(reminder)
            self._wake()

    def withdraw(self, game_id: str, seq: int) -> None:
        if self.known.get(game_id) == seq:
            del self.known[game_id]
            self._reminded.pop(game_id, None)
            self._unsent.pop(game_id, None)

    def take(self) -> GamePrompt | None:
        for game_id, prompts in self._unsent.items():
            if len(prompts) == 1:
                del self._unsent[game_id]
            return prompts.pop(0)
        return None


class InboxGroup:
    """The prompts of many players, for one reader. Call `TurnNotifier.refresh` after adding players."""

    def __init__(self, notifier: "TurnNotifier", wake: Callable[[], None]) -> None:
        self._notifier = notifier
        self._wake = wake
        self._inboxes: dict[str, Inbox] = {}
        self._ready: dict[str, None] = {}
        """The players who may have a prompt to take, in order of arrival."""

    def __contains__(self, player_id: str) -> bool:
        return player_id in self._inboxes

    def add(self, player_id: str) -> None:
        """A player who is added again is offered their prompts again."""
        self.discard(player_id)
        self._inboxes[player_id] = self._notifier.open_inbox(player_id, partial(self._note, player_id))

    def discard(self, player_id: str) -> None:
        if inbox := self._inboxes.pop(player_id, None):
            self._ready.pop(player_id, None)
            self._notifier.close_inbox(player_id, inbox)

    def close(self) -> None:
        for player_id in list(self._inboxes):
            self.discard(player_id)

    def take(self) -> tuple[str, GamePrompt] | None:
        while self._ready:
            player_id = next(iter(self._ready))
            if taken := self._inboxes[player_id].take():
                return player_id, taken
            del self._ready[player_id]
        return None

    def prompt_count(self, player_id: str) -> int:
        return len(self._inboxes[player_id].known)

    def holds(self, player_id: str, taken: GamePrompt) -> bool:
        """Whether a prompt still held when the player was last refreshed."""
        inbox = self._inboxes.get(player_id)
        return inbox is not None and inbox.known.get(taken.game_id) == taken.seq

    def _note(self, player_id: str) -> None:
        self._ready[player_id] = None
        self._wake()


class TurnNotifier:
    def __init__(self, database: Database, clock: Callable[[], int]) -> None:
        self._database = database.reserved
        self._clock = clock
        self._inboxes: dict[str, set[Inbox]] = {}
        # One read at a time, so that an older answer cannot bring back what a newer one has withdrawn.
        self._reads = Batcher(self._read, _PLAYERS_IN_A_READ)
        self._reminders: dict[str, int] = {}
        """For each player with a long turn, when their next `deadline_near` is due."""
        self._polled_at: int | None = None
        self._last_polled: set[str] = set()
        self._sweep_batches = round_robin(self._inboxes, _PLAYERS_IN_A_READ)
        self._check = Check(_RECENT_PROMPTS, self._on_poll, self._poll_parameters, reads_games=True)
        self.expect_notifications(False)

    def checks(self) -> list[Check]:
        return [self._check]

    def expect_notifications(self, expected: bool) -> None:
        """While LISTEN works, the poll need only find a lost notification's prompt within the second."""
        self._check.seconds = 0.75 if expected else 0.25

    @contextmanager
    def inbox(self, player_id: str, wake: Callable[[], None]) -> Iterator[Inbox]:
        """Call `refresh` only after entering, so that no prompt falls between reading and listening."""
        inbox = self.open_inbox(player_id, wake)
        try:
            yield inbox
        finally:
            self.close_inbox(player_id, inbox)

    def open_inbox(self, player_id: str, wake: Callable[[], None]) -> Inbox:
        inbox = Inbox(wake)
        self._inboxes.setdefault(player_id, set()).add(inbox)
        return inbox

    def close_inbox(self, player_id: str, inbox: Inbox) -> None:
        self._inboxes[player_id].remove(inbox)
        if not self._inboxes[player_id]:
            del self._inboxes[player_id]
            self._reminders.pop(player_id, None)

    def on_commit(self, head: Head) -> None:
        game = head.game
        if self._inboxes and (awaited := prompt(game)):
            offered = GamePrompt(
                game.id, game.setup.ruleset, awaited.type, awaited.seq, awaited.at, awaited.deadline
            )
            for player_id in awaited.player_ids:
                for inbox in self._inboxes.get(player_id, ()):
                    self._offer(player_id, inbox, offered)

    def is_connected(self, player_id: str) -> bool:
        return player_id in self._inboxes

    async def refresh(self, player_ids: Iterable[str]) -> None:
        """Brings these players' inboxes up to date with the database."""
        wanted = list(self._inboxes.keys() & player_ids)
        for start in range(0, len(wanted), _PLAYERS_IN_A_READ):
            await asyncio.gather(*map(self._reads.submit, wanted[start : start + _PLAYERS_IN_A_READ]))

    async def send_reminders(self) -> None:
        """Refreshes the players whose `deadline_near` is due, since the turn may have ended meanwhile."""
        now = self._clock()
        await self.refresh([player_id for player_id, due in self._reminders.items() if due <= now])

    async def sweep(self) -> None:
        """Refreshes everybody in rotation, to forget ended prompts and find commits too slow for the poll."""
        await self.refresh(next(self._sweep_batches))

    def _offer(self, player_id: str, inbox: Inbox, offered: GamePrompt) -> None:
        inbox.offer(offered)
        if offered.type != "your_turn" or offered.deadline is None:
            return
        if (due := reminder_time(offered.at, offered.deadline)) is None:
            return
        if due <= self._clock():
            inbox.remind(replace(offered, type="deadline_near"))
        elif player_id in self._inboxes:
            self._reminders[player_id] = min(due, self._reminders.get(player_id, due))

    def _poll_parameters(self) -> Sequence[object] | None:
        if not self._inboxes:
            self._polled_at = None
            return None
        now = self._clock()
        self._polled_at = min(now, self._polled_at or now)
        since = self._polled_at - _LOOK_BACK_MS
        named = self._inboxes if len(self._inboxes) <= _MOST_PLAYERS_IN_A_POLL else ()
        return since - since % _TIME_STEP_MS, array([player_id[:_ID_PREFIX] for player_id in named])

    async def _on_poll(self, texts: Sequence[str | None]) -> None:
        now, found = self._clock(), {word for text in texts if text for word in text.split()}
        await self.refresh(
            player_id
            for game_id, seq, *player_ids in (word.split(",") for word in found - self._last_polled)
            for player_id in player_ids
            if any(inbox.is_new(game_id, int(seq)) for inbox in self._inboxes.get(player_id, ()))
        )
        self._polled_at, self._last_polled = now, found

    async def _read(self, player_ids: Sequence[str]) -> Sequence[None]:
        # A prompt that is offered during the read may be newer than the answer, and must not be withdrawn.
        before = [
            (player_id, inbox, set(inbox.known.items()))
            for player_id in set(player_ids)
            for inbox in self._inboxes.get(player_id, ())
        ]
        current: dict[str, list[GamePrompt]] = defaultdict(list)
        now = self._clock()
        rows = await self._database.scan(_CURRENT_PROMPTS, array(player_ids))
        for player_id, *columns in rows:
            current[player_id].append(GamePrompt(*columns))
        for player_id in player_ids:
            if self._reminders.get(player_id, now + 1) <= now:
                del self._reminders[player_id]  # Offering their prompts sets the next one.
        for player_id, inbox, known in before:
            for game_id, seq in known.difference((one.game_id, one.seq) for one in current[player_id]):
                inbox.withdraw(game_id, seq)
            for one in sorted(current[player_id], key=attrgetter("at")):
                self._offer(player_id, inbox, one)
        return [None] * len(player_ids)
