"""The command path: decide on the cached game, commit under the head check, and only then tell anyone."""

import asyncio
import secrets
from collections.abc import Callable
from functools import cache

from domain.fairness.seeds import SEED_BYTES
from domain.game import log
from domain.game.log import Head, Transition
from domain.game.log_format.commands import Command, CreateGame, MakeMove, Signable
from domain.game.signatures import Verifier
from domain.game.state import Game
from domain.refusal import Refusal
from service import metrics
from service.db.database import Database, is_outage
from service.errors import Unauthenticated
from service.eventstore.appends import Append, GroupCommit, game_busy
from service.eventstore.games import Games
from service.eventstore.quotas import OpenGamesQuota
from service.eventstore.texts import Text
from service.identity.actor import Actor
from service.signing.ed25519 import check_signature

Plan = Callable[[Game], Command]
"""Authorises the caller and makes their command, for the game as it stands. It may be called many times."""

_MOST_ATTEMPTS = 20


class Referee:
    def __init__(self, database: Database, games: Games, clock: Callable[[], int]) -> None:
        self.after_commit: list[Callable[[Head], None]] = []
        self.games = games
        self._clock = clock
        self._commits = GroupCommit(database)

    async def create(
        self, command: CreateGame, quota: OpenGamesQuota | None = None, label: Text | None = None
    ) -> Head:
        """The new game, or the one that already has this id."""
        transition = log.create(command, secrets.token_hex(SEED_BYTES), self._clock())
        async with self.games.locked(command.game_id):
            if await self._commit(Append(command.game_id, None, transition, label, quota)):
                return transition.head
        return await self.games.read_for_play(command.game_id)

    async def submit(
        self,
        game_id: str,
        plan: Plan,
        text: Text | None = None,
        not_before: int = 0,
        quota: OpenGamesQuota | None = None,
        actor: Actor | None = None,
    ) -> Transition:
        """Carries out a command durably, or raises its refusal. `not_before` is the earliest time to log.

        The commit checks that the actor's token still holds. There is no actor if the service acts by itself.
        """
        token_hash = None
        if actor is not None:
            token_hash = actor.me.token_hash
            await self.games.load_for_command(actor.budget, game_id, actor.me.id)
        async with self.games.locked(game_id):
            head = self.games.cached(game_id)
            for _ in range(_MOST_ATTEMPTS):
                fresh = head is None
                head = head or await self.games.read_for_play(game_id)
                # The cached game may be stale. A commit proves that it was not, but a refusal or a repeat
                # proves nothing, so those are decided again from a fresh read.
                try:
                    transition = await self._decide(head, plan(head.game), not_before)
                    if transition.records and await self._commit(
                        Append(game_id, head.hash, transition, text, quota, token_hash)
                    ):
                        return transition
                    if fresh and not transition.records:
                        return transition
                except Refusal as refusal:
                    if fresh or is_outage(refusal) or isinstance(refusal, Unauthenticated):
                        raise
                head = None
            raise game_busy()

    async def _decide(self, head: Head, command: Command, not_before: int) -> Transition:
        verifier = None
        if isinstance(command, Signable) and command.signed:
            signed_hash = await self.games.hash_at(head, command.signed.seq)
            verifier = Verifier(check_signature, lambda _: signed_hash)
        return log.append(head, command, max(self._clock(), not_before), verifier=verifier)

    async def _commit(self, append: Append) -> bool:
        """False if another command was committed first."""
        transition = append.transition
        names = await self._commits.commit(append)
        if names is None:
            metrics.RACES_LOST.inc()
            return False
        self.games.remember(transition)
        if append.expected_head is not None:  # A new game's label is stored after its names were read.
            self.games.remember_names(transition.head.game, names)
        asyncio.get_running_loop().call_soon(self._follow_up, transition)  # The reply goes out first.
        return True

    def _follow_up(self, transition: Transition) -> None:
        command = transition.records[0].command
        if isinstance(command, MakeMove):
            _move_counter(transition.head.game.setup.ruleset, command.by)()
        for follow_up in self.after_commit:
            follow_up(transition.head)


@cache
def _move_counter(ruleset: str, by: str) -> Callable[[], None]:
    return metrics.MOVES.labels(ruleset, by).inc
