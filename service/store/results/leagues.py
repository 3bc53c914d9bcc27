"""A league is one organiser's label. Only this table has its words, so an erasure need touch no sum."""

from collections.abc import Sequence

from domain.game.results import Result
from service.store.database import Cursor, Database, fetch


async def find(database: Database, organiser: str, label: str) -> int | None:
    rows = await database.read("SELECT id FROM leagues WHERE organiser = $1 AND label = $2", organiser, label)
    return rows[0][0] if rows else None


async def of_games(cursor: Cursor, results: Sequence[Result]) -> dict[str, int]:
    """The league of each game that has a label. A new label makes a new league."""
    if not results:
        return {}
    labelled = await fetch(
        cursor,
        "SELECT game_id::text, author_id::text, words FROM texts WHERE game_id = ANY($1::uuid[]) AND seq = 1",
        [[result.game_id for result in results]],
    )
    ids: dict[tuple[str, str], int] = {}
    for organiser, label in {(organiser, label) for _, organiser, label in labelled}:
        # The lock orders this against an erasure, so that no label outlives its organiser.
        for (league,) in await fetch(
            cursor,
            """INSERT INTO leagues (organiser, label)
               SELECT id, $2 FROM players WHERE id = $1 AND name IS NOT NULL FOR SHARE
               ON CONFLICT (organiser, label) DO UPDATE SET label = excluded.label RETURNING id""",
            [organiser, label],
        ):
            ids[organiser, label] = league
    return {game: ids[organiser, label] for game, organiser, label in labelled if (organiser, label) in ids}


async def erase(cursor: Cursor, organiser: str) -> None:
    await fetch(cursor, "DELETE FROM leagues WHERE organiser = $1", [organiser])
