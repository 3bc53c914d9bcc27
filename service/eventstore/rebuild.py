"""Verifying every log, and making the projections again from it. Nodes may go on appending meanwhile."""

from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import closing, suppress
from typing import Any, NamedTuple

from domain.audit.rederive import first_fault
from domain.game.fold import advance, fold
from domain.game.ids import event_id
from domain.game.log import Head, Transition
from domain.game.log_format.record import NewerLog, decode_log
from domain.game.reading import is_newer, read_tail
from service.compute.budget import WorkBudgets
from service.db.database import Cursor, Database, Locked, fetch
from service.db.rows import insert
from service.eventstore import events, projections, sequencing, snapshots
from service.eventstore.feed import Feed
from service.eventstore.history import History
from service.eventstore.projection_runner import Projection, ProjectionRunner
from service.signing.ed25519 import check_signature

Report = Callable[[int, int], None]
"""Is told how much is done, and how much there is in all."""

_PAGE = 1_000

_REPLACED = projections.HEAD_COLUMNS.split(", ")[1:]
_REPLACE_HEAD = f"""
INSERT INTO games ({projections.HEAD_COLUMNS}) VALUES {{values}}
ON CONFLICT (game_id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _REPLACED)}"""


class LogHasGrown(Exception):
    """The head to be written is no longer the log's."""


class Tally(NamedTuple):
    rebuilt: int
    newer: int
    """How many games were left alone because a later release has written to them."""
    faults: list[str]
    """What is wrong with each of the others."""


async def rebuild_games(database: Database, report: Report) -> Tally:
    """Rebuilds the projections that an append writes, such as the lobby's, one game at a time."""
    [(total,)] = await database.read("SELECT count(DISTINCT game_id) FROM events")
    rebuilt, newer, faults = 0, 0, []
    async for game_id in _game_ids(database):
        try:
            if fault := await rebuild_game(database, game_id):
                faults.append(f"Game {game_id} does not verify: {fault}.")
            else:
                rebuilt += 1
        except NewerLog:
            newer += 1
        report(rebuilt + newer + len(faults), total)
    for game_id in await _unlist_games_without_logs(database):
        faults.append(f"Game {game_id} does not verify: it was listed but has no log, so it is now unlisted.")
    return Tally(rebuilt, newer, faults)


async def rebuild_feed_projections(
    database: Database, feed_projections: Iterable[Projection[Any]], report: Report
) -> None:
    """Call it after `rebuild_games`, which puts back any milestones that the feed lacks."""
    await Feed(database).present()
    with closing(WorkBudgets(None)) as budgets:
        for projection in feed_projections:
            await ProjectionRunner(projection, database, History(database), budgets).rebuild(report)


async def rebuild_game(database: Database, game_id: str) -> str | None:
    """Projects one game afresh. If its log does not verify, leaves the game as it is and says why.

    The answer names the event and the failed check but no card, since the game may still be going on.
    A log that a later release wrote is left as it is too, with a `NewerLog`.
    """
    listed = await database.read("SELECT seq, head FROM games WHERE game_id = $1", game_id, games=[game_id])
    listed_seq, listed_hash = listed[0] if listed else (0, b"")
    entries = await events.read(database, game_id)
    if fault := first_fault(entries, check_signature):
        if is_newer(entries):
            raise NewerLog
        return f"event {event_id(game_id, fault.seq)} fails the check of the {fault.check}"
    records = decode_log([entry.body for entry in entries])
    head = Head(fold(records), entries[-1].hash)
    if head.game.id != game_id:
        return "its log is that of another game"
    # A head row that points past the log may be the only sign that events were lost.
    points_past = listed_seq > head.game.seq and all(entry.hash != listed_hash for entry in entries)
    if points_past or not head.game.settled:
        return f"the log has been cut off after event {event_id(game_id, head.game.seq)}"
    while True:
        with suppress(LogHasGrown):
            await project(database, Transition(head, records))
            await snapshots.write(database, [head])
            with suppress(Locked):  # A node is doing it. With no node running, the outbox must not grow.
                await sequencing.sequence_batch(database)
            return None
        newer = await events.read(database, game_id, head.game.seq + 1)
        records += read_tail(head.game, head.hash, newer)
        head = Head(advance(head.game, records[head.game.seq :]), newer[-1].hash)


async def project(database: Database, whole_log: Transition) -> None:
    """Replaces all of one game's projections, or raises `LogHasGrown`."""
    head, game = whole_log.head, whole_log.head.game

    async def work(cursor: Cursor) -> None:
        # Every append takes this row's lock first, so from here on the log stands still.
        await insert(cursor, _REPLACE_HEAD, [projections.head_row(head)])
        if await fetch(
            cursor, "SELECT 1 FROM events WHERE game_id = $1 AND seq > $2 LIMIT 1", [game.id, game.seq]
        ):
            raise LogHasGrown
        for write, table in projections.PROJECTIONS:
            if table:
                await fetch(cursor, f"DELETE FROM {table} WHERE game_id = $1", [game.id])
            await write(cursor, [whole_log])

    await database.transact(work, games=[game.id])


async def _game_ids(database: Database) -> AsyncIterator[str]:
    """Every game that has an event, in order of id."""
    last = "0" * 32
    while rows := await database.read(
        # Citus cannot sort by a column whose name another has too.
        """SELECT DISTINCT game_id, game_id::text AS id FROM events
           WHERE game_id > $1::uuid ORDER BY game_id LIMIT $2""",
        last,
        _PAGE,
    ):
        for _, last in rows:
            yield last


async def _unlist_games_without_logs(database: Database) -> list[str]:
    """Removes the projections of games that have no log, and returns those games' ids."""
    strays: set[str] = set()
    for table in ("games", *(one.table for one in projections.PROJECTIONS if one.table)):
        rows = await database.write(
            f"""DELETE FROM {table} p WHERE NOT EXISTS (SELECT FROM events e WHERE e.game_id = p.game_id)
                RETURNING game_id::text"""
        )
        strays.update(game_id for (game_id,) in rows)
    return sorted(strays)
