"""Finding the games that need the referee to act of its own accord."""

from collections.abc import Sequence

from service.store.database import Database


async def due_games(
    database: Database, now: int, up_ms: int, besides: Sequence[str], limit: int
) -> list[str]:
    """Games that need a bot's move, the clock's, or expiry, and whose grace after an outage is over."""
    rows = await database.read(
        """SELECT game_id::text AS id FROM games
           WHERE due_minute <= $1::bigint / 60000 AND due_at <= $1 AND grace_ms <= $2
             AND game_id <> ALL($3::uuid[])
           ORDER BY due_minute LIMIT $4""",
        now,
        up_ms,
        besides,
        limit,
    )
    return [game_id for (game_id,) in rows]
