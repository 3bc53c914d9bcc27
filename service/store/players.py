"""Players and auditors: their names, and the hashes of their tokens."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from service.store import hints
from service.store.database import Cursor, Database, fetch

Role = Literal["player", "auditor"]


class Caller(Struct, frozen=True):
    """Whoever holds a token."""

    id: str
    role: Role
    name: str | None
    token_hash: bytes
    ended: bool
    """Erased or revoked."""
    token_is_new: bool
    """The token is a replacement that has not been used before."""


async def add(database: Database, player_id: str, role: Role, name: str, token_hash: bytes) -> None:
    await database.write(
        "INSERT INTO players (id, role, name, token_hash) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        player_id,
        role,
        name,
        token_hash,
    )


async def by_tokens(database: Database, token_hashes: Sequence[bytes]) -> list[Caller | None]:
    rows = await database.read(
        """SELECT id::text, role, name, ended_at IS NOT NULL, token_hash, offered_token_hash FROM players
           WHERE token_hash = ANY($1) OR offered_token_hash = ANY($1)""",
        token_hashes,
    )
    callers = {}
    for player_id, role, name, ended, token_hash, offered_token_hash in rows:
        callers[token_hash] = Caller(player_id, role, name, token_hash, ended, False)
        if offered_token_hash is not None:
            callers[offered_token_hash] = Caller(player_id, role, name, offered_token_hash, ended, True)
    return list(map(callers.get, token_hashes))


async def names(database: Database, player_ids: Sequence[str]) -> dict[str, str | None]:
    return dict(
        await database.read("SELECT id::text, name FROM players WHERE id = ANY($1::uuid[])", player_ids)
    )


async def offer_token(database: Database, caller: Caller, offered_token_hash: bytes) -> bool:
    """Stores a replacement token, unless the caller's own has ended meanwhile."""
    return bool(
        await database.write(
            """UPDATE players SET offered_token_hash = $3
               WHERE id = $1 AND token_hash = $2 AND ended_at IS NULL RETURNING 1""",
            caller.id,
            caller.token_hash,
            offered_token_hash,
        )
    )


async def take_up_token(database: Database, caller: Caller) -> None:
    """Ends the old token in favour of the caller's new one."""
    sql = """UPDATE players SET token_hash = $2, offered_token_hash = NULL
             WHERE id = $1 AND offered_token_hash = $2"""

    async def work(cursor: Cursor) -> None:
        await fetch(cursor, sql, [caller.id, caller.token_hash])
        await hints.player_changed(cursor, caller.id)

    await database.transact(work)


async def end(database: Database, player_id: str, *, erase: bool) -> None:
    """Ends someone's tokens, and with `erase`, removes their name and all their texts."""

    async def work(cursor: Cursor) -> None:
        await fetch(
            cursor, "UPDATE players SET ended_at = coalesce(ended_at, now()) WHERE id = $1", [player_id]
        )
        if erase:
            await fetch(cursor, "UPDATE players SET name = NULL WHERE id = $1", [player_id])
            await fetch(cursor, "DELETE FROM texts WHERE author_id = $1", [player_id])
        await hints.player_changed(cursor, player_id)

    await database.transact(work)


async def auditors(database: Database) -> list[tuple[str, str | None, bool]]:
    """Each auditor's id and name, and whether they have been revoked."""
    return await database.read(
        "SELECT id::text, name, ended_at IS NOT NULL FROM players WHERE role = 'auditor' ORDER BY created_at"
    )
