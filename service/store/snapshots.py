"""One snapshot for each game. Any of them can be deleted at any time."""

from collections.abc import Sequence
from itertools import starmap
from typing import NamedTuple

from service.store.database import Cursor, Database
from service.store.rows import insert

_REPLACE = """INSERT INTO snapshots (game_id, seq, hash, state) VALUES {values}
ON CONFLICT (game_id) DO UPDATE SET seq = excluded.seq, hash = excluded.hash, state = excluded.state"""


class Snapshot(NamedTuple):
    game_id: str
    seq: int
    hash: bytes
    state: bytes


async def read(database: Database, game_ids: Sequence[str]) -> list[Snapshot]:
    sql = "SELECT game_id::text, seq, hash, state FROM snapshots WHERE game_id = ANY($1::uuid[])"
    return list(starmap(Snapshot, await database.read(sql, game_ids)))


async def write(database: Database, snapshots: Sequence[Snapshot]) -> None:
    async def work(cursor: Cursor) -> None:
        await insert(cursor, _REPLACE, sorted(snapshots))  # All nodes lock in one order, and never deadlock.

    await database.transact(work)
