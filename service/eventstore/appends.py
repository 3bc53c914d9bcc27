"""Appending commands' events to their logs. The head check in `append_events` decides every race.

That function, from migration 0015, goes through a batch of commands. For each it checks that the caller's
token still holds and that the log's head is the expected one, appends, and returns the game's present names.
"""

import asyncio
import time
from collections.abc import Hashable, Sequence
from contextlib import suppress

from msgspec import Struct, json

from domain.game.log import Transition
from domain.game.views.game import Names
from domain.messages import msg
from domain.refusal import Refusal
from service import metrics
from service.db.batcher import Batcher
from service.db.database import Cursor, Database, Locked, Row, StatementFailed, fetch, is_outage
from service.errors import Unavailable, wrong_token
from service.eventstore import projections, quotas, texts
from service.eventstore.quotas import OpenGamesQuota
from service.eventstore.texts import Text
from service.identity.players import named_players

_APPEND = "SELECT outcome, names FROM append_events($1::jsonb)"
_HEAD_FIELDS = projections.HEAD_COLUMNS.split(", ")
_decode_names = json.Decoder(dict[str, str | None]).decode

_LOCK_WAIT_MS = 250
"""Short, because the whole batch waits while one of its games is locked."""
_RETRY_SECONDS = 4
"""Longer than a frozen node can keep its locks."""
_RETRIES_AT_ONCE = 4

Outcome = Names | Refusal | None
"""The names in the game if the command was appended, why it was refused, or None if it lost a race."""


class Append(Struct, frozen=True):
    game_id: str
    expected_head: bytes | None
    """The hash that the command was decided on, or None for a new game."""
    transition: Transition
    text: Text | None = None
    """The label, claim, comment or note whose hash is in the last event."""
    quota: OpenGamesQuota | None = None
    """Of the player who creates the game, or sits down at it."""
    token_hash: bytes | None = None
    """The token that must still hold. None if the service acts by itself."""

    @property
    def only_changes_log(self) -> bool:
        """True for an ordinary move, which changes nothing but the log and its head row."""
        return self.text is None and self.quota is None and not projections.are_changed_by(self.transition)


class GroupCommit:
    """Commits commands that arrive together in one transaction, so that they share a wait for the disk."""

    def __init__(self, database: Database) -> None:
        self._database = database.reserved
        self._batches = Batcher(self._commit_batch, key=self._batch_key)
        self._retries = asyncio.Semaphore(_RETRIES_AT_ONCE)

    async def commit(self, command: Append) -> Names | None:
        """The game's names once the append is durable. None if the log's head was not the expected one."""
        try:
            outcome = await self._batches.submit(command)
        except Exception as error:
            if is_outage(error):
                raise
            outcome = await self._commit_alone(command)  # One bad command must not fail the whole batch.
        if isinstance(outcome, Refusal):
            raise outcome
        return outcome

    def _batch_key(self, command: Append) -> Hashable:
        """Ordinary moves have their own batches, since any other command takes several round trips.

        On Citus a quota is counted on every Citus worker, and commands without one must not wait for that.
        """
        counts_everywhere = command.quota is not None and self._database.is_distributed
        return self._database.batch_key(command.game_id), command.only_changes_log, counts_everywhere

    async def _commit_batch(self, batch: list[Append]) -> list[Outcome]:
        began = time.perf_counter()
        outcomes = await append(self._database, batch, _LOCK_WAIT_MS)
        metrics.COMMIT_SECONDS.observe(time.perf_counter() - began)
        metrics.BATCH_COMMANDS.observe(len(batch))
        return outcomes

    async def _commit_alone(self, command: Append) -> Outcome:
        give_up_at = time.monotonic() + _RETRY_SECONDS
        while True:
            async with self._retries:
                if time.monotonic() > give_up_at:
                    raise game_busy()
                with suppress(Locked):
                    [outcome] = await append(self._database, [command], _LOCK_WAIT_MS)
                    return outcome


async def append(database: Database, batch: Sequence[Append], lock_wait_ms: int) -> list[Outcome]:
    """Commits a batch, with at most one command for each game. Ordinary moves take one round trip."""
    # All nodes lock head rows in the same order, and so never deadlock.
    ordered = sorted(batch, key=lambda one: one.game_id)
    game_ids = [one.game_id for one in ordered]
    if all(one.only_changes_log for one in batch):
        rows = await database.write(
            _APPEND, _as_json(ordered), games=game_ids, lock_wait_ms=lock_wait_ms, frequent=True
        )
        outcomes = _outcomes(ordered, rows)
    else:
        outcomes = await database.transact(
            lambda cursor: _append_and_project(cursor, ordered),
            lock_wait_ms,
            games=game_ids,
            scans=any(one.quota for one in batch),
        )
    return [outcomes[one.game_id] for one in batch]


async def _append_and_project(cursor: Cursor, batch: Sequence[Append]) -> dict[str, Outcome]:
    """Counts the quotas, appends, and writes the texts and projections of the commands that won."""
    counted, refused = await quotas.admit(cursor, {one.game_id: one.quota for one in batch if one.quota})
    allowed = [one for one in batch if one.game_id not in refused]
    outcomes = _outcomes(allowed, await fetch(cursor, _APPEND, [_as_json(allowed)]))
    winners = [one for one in allowed if isinstance(outcomes[one.game_id], dict)]
    if refused and counted - {one.game_id for one in winners}:
        # A command that used up some quota has lost its race, so another may have been refused wrongly.
        # Failing the batch makes `GroupCommit` retry each command alone.
        raise StatementFailed(
            "database_busy", msg("Other work holds what this request needs. Send it again.")
        )
    for one in winners:
        if one.text is not None:
            await texts.add(cursor, one.game_id, one.transition.head.game.seq, one.text)
    if projected := [one.transition for one in winners if projections.are_changed_by(one.transition)]:
        for projection in projections.PROJECTIONS:
            await projection.write(cursor, projected)
    return outcomes | refused


def _as_json(batch: Sequence[Append]) -> str:
    """The argument of `append_events`. Bytes are in base64."""
    return json.encode(
        [
            dict(
                zip(_HEAD_FIELDS, projections.head_row(one.transition.head), strict=True),
                expected_head=one.expected_head,
                token_hash=one.token_hash,
                entries=one.transition.entries,
                named=named_players(one.transition.head.game),
                labelled=bool(one.transition.head.game.setup.label_hash),
            )
            for one in batch
        ]
    ).decode()


def _outcomes(batch: Sequence[Append], rows: Sequence[Row]) -> dict[str, Outcome]:
    return {one.game_id: _outcome(*row) for one, row in zip(batch, rows, strict=True)}


def _outcome(outcome: str, names: str) -> Outcome:
    match outcome:
        case "appended":
            return _decode_names(names)
        case "token_ended":
            return wrong_token()
        case "head_missing":
            detail = msg("The game's head row is missing; it needs `croupier rebuild`.")
            return StatementFailed("head_missing", detail)
    return None


def game_busy() -> Unavailable:
    return Unavailable("game_busy", msg("Other commands kept the game busy. Send the request again."))
