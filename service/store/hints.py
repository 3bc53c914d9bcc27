"""NOTIFY between nodes. A hint only says where to look, so a lost one costs time and nothing else."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Literal

import psycopg
from msgspec import Struct

from service.errors import Unavailable
from service.store.connections import CONNECTION_SETTINGS, hang_up
from service.store.database import Cursor, Database, fetch

_NOTIFY = "SELECT pg_notify('croupier', $1)"
_IDS_IN_A_HINT = 200  # A payload holds 8,000 bytes.
_CONNECT_SECONDS = 5


class Hint(Struct, frozen=True):
    about: Literal["games", "player", "node"]
    ids: Sequence[str]
    sender: str


class BehindPooler(Exception):
    """The connection is shared with others, so LISTEN cannot work on it."""


async def games_changed(database: Database, sender: str, ids: Sequence[str]) -> None:
    """`ids` are those of the games, and of the players whom they now wait for."""
    for start in range(0, len(ids), _IDS_IN_A_HINT):
        await database.read(_NOTIFY, " ".join(["games", sender, *ids[start : start + _IDS_IN_A_HINT]]))


async def node_is_here(database: Database, sender: str) -> None:
    await database.read(_NOTIFY, f"node {sender}")


async def player_changed(cursor: Cursor, player_id: str) -> None:
    await fetch(cursor, _NOTIFY, [f"player - {player_id}"])


async def listen(url: str, silence_seconds: float) -> AsyncIterator[Hint | None]:
    """None once listening has begun, then the hints. Raises `Unavailable` when it breaks or falls silent."""
    try:
        async with await psycopg.AsyncConnection.connect(url, **CONNECTION_SETTINGS) as connection:
            loop = asyncio.get_running_loop()
            watchdog = loop.call_later(_CONNECT_SECONDS, hang_up, connection)
            try:
                # A pooler makes up the process id that it reports.
                answer = await connection.execute("SELECT pg_backend_pid()")
                if await answer.fetchone() != (connection.info.backend_pid,):
                    raise BehindPooler
                await connection.execute("LISTEN croupier")
                yield None
                async for notification in connection.notifies():
                    watchdog.cancel()
                    watchdog = loop.call_later(silence_seconds, hang_up, connection)
                    match notification.payload.split():
                        case [("games" | "player" | "node") as about, sender, *ids]:
                            yield Hint(about, ids, sender)
            finally:
                watchdog.cancel()
    except psycopg.Error:
        raise Unavailable("database_unavailable", "The connection for LISTEN was lost.") from None
