"""Moving milestones from the outbox to their places in the feed.

A sequence could not do this: it hands out numbers in one order and transactions commit in another, so a
reader would pass a place that is filled later. Here one transaction at a time numbers what has committed.
"""

from collections.abc import Sequence
from itertools import chain

from service.store.database import Cursor, Database, Row, fetch
from service.store.outbox import COLUMNS, MEMBERS_CHANGED
from service.store.rows import insert

_BATCH = 256
_LOCK_WAIT_MS = 250


async def is_pending(database: Database) -> bool:
    return bool(await database.read("SELECT 1 FROM outbox ORDER BY at LIMIT 1"))


async def place_some(database: Database) -> bool:
    """Places the oldest of the outbox. True if more may be left. Raises `Locked` if another node is at it."""

    async def work(cursor: Cursor) -> bool:
        # A row's lock, unlike an advisory one, is taken from a frozen node in every case: see `Database`.
        await fetch(cursor, "SELECT FROM feed_control FOR UPDATE", [])
        # A log's time never runs backwards, so this keeps each game's own order.
        oldest = f"SELECT {COLUMNS} FROM outbox ORDER BY at, game_id, seq, type LIMIT $1"
        if rows := await fetch(cursor, oldest, [_BATCH]):
            game_ids = list({game_id for game_id, *_ in rows})
            await _add_to_feed(cursor, game_ids, rows)
            await _index_by_member(cursor, game_ids)
            await _remove_from_outbox(cursor, rows)
        return len(rows) == _BATCH

    return await database.transact(work, _LOCK_WAIT_MS)


async def _add_to_feed(cursor: Cursor, game_ids: Sequence[object], rows: Sequence[Row]) -> None:
    known = set(
        await fetch(cursor, "SELECT game_id, type, seq FROM feed WHERE game_id = ANY($1)", [game_ids])
    )
    new = [row for row in rows if row[1] != MEMBERS_CHANGED and row[:3] not in known]
    [(last,)] = await fetch(cursor, "SELECT coalesce(max(place), 0) FROM feed", [])
    await insert(
        cursor,
        f"INSERT INTO feed (place, {COLUMNS}) VALUES {{values}}",
        [(place, *row) for place, row in enumerate(new, last + 1)],
    )


async def _index_by_member(cursor: Cursor, game_ids: Sequence[object]) -> None:
    members = await fetch(
        cursor, "SELECT game_id, player_id FROM memberships WHERE game_id = ANY($1)", [game_ids]
    )
    columns = [[game_id for game_id, _ in members], [player_id for _, player_id in members]]
    as_table = "unnest($1::uuid[], $2::uuid[]) AS member (game_id, player_id)"
    await fetch(
        cursor,
        f"""DELETE FROM feed_members
            WHERE game_id = ANY($3) AND (game_id, player_id) NOT IN (SELECT * FROM {as_table})""",
        [*columns, game_ids],
    )
    await fetch(
        cursor,
        f"""INSERT INTO feed_members (player_id, place, game_id)
            SELECT player_id, place, game_id FROM {as_table} JOIN feed USING (game_id)
            WHERE feed.game_id = ANY($3) ON CONFLICT DO NOTHING""",
        [*columns, game_ids],
    )


async def _remove_from_outbox(cursor: Cursor, rows: Sequence[Row]) -> None:
    # Row by row, since the same games may have added more meanwhile.
    keys = " OR ".join(
        f"(game_id = ${n} AND type = ${n + 1} AND seq = ${n + 2})" for n in range(1, 3 * len(rows), 3)
    )
    await fetch(cursor, f"DELETE FROM outbox WHERE {keys}", list(chain.from_iterable(r[:3] for r in rows)))
