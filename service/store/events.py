"""Reading logs."""

from collections.abc import Sequence
from itertools import starmap

from domain.game.log import Entry
from service.store.database import Database

END = 2**31 - 1


async def read(database: Database, game_id: str, first: int = 1, last: int = END) -> list[Entry]:
    rows = await database.read(
        "SELECT seq, body, hash FROM events WHERE game_id = $1 AND seq BETWEEN $2 AND $3 ORDER BY seq",
        game_id,
        first,
        last,
    )
    return list(starmap(Entry, rows))


async def heads(database: Database, game_ids: Sequence[str]) -> dict[str, bytes]:
    return dict(
        await database.read("SELECT game_id::text, head FROM games WHERE game_id = ANY($1::uuid[])", game_ids)
    )
