"""Finding disputes across games."""

from collections.abc import Sequence

from service.store.database import Database


async def oldest(
    database: Database, statuses: Sequence[str], after: tuple[int, str, int] | None, limit: int
) -> list[tuple[int, str, int]]:
    """The opening time, game and event number of disputes, the oldest first."""
    return await database.read(
        """SELECT opened_at, game_id::text AS id, seq FROM disputes
           WHERE status = ANY($1::text[]) AND (opened_at, game_id, seq) > ($2::bigint, $3::uuid, $4::integer)
           ORDER BY opened_at, game_id, seq LIMIT $5""",
        list(statuses),
        *(after or (-1, "0" * 32, 0)),
        limit,
    )
