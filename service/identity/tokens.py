"""Looking tokens up by their hashes.

A token that is being replaced has two rows with one id. Both work until the new token is first used.
"""

from collections.abc import Sequence
from itertools import starmap

from service.db.database import Cursor, Database, fetch
from service.identity import players
from service.identity.players import Caller

MOST_TOKENS = 20
HASH_BYTES = 32

UNEXPIRED = "(expires_at IS NULL OR expires_at > now())"

# Triggers copy the holder's columns from `players`, so that the look-up needs no join.
_HOLDERS = f"""SELECT player_id::text, role, name, hash, ended_at IS NOT NULL, state <> 'used', ban_reason,
    scope, expires_at, app_id::text
FROM tokens WHERE hash = ANY($1::bytea[]) AND {UNEXPIRED}"""


def on_behalf_of(app_token_hash: bytes, player_id: str) -> bytes:
    """Stands for a token's hash when an app acts for a player. It is longer, so no token can hash to it."""
    return app_token_hash + bytes.fromhex(player_id.replace("-", ""))


async def holders(database: Database, hashes: Sequence[bytes]) -> list[Caller | None]:
    callers = {one.token_hash: one for one in starmap(Caller, await database.read(_HOLDERS, list(hashes)))}
    return list(map(callers.get, hashes))


async def note_first_use(database: Database, caller: Caller) -> None:
    """The first use of a token ends the one that it replaces."""
    first_use = "UPDATE tokens SET state = 'used' WHERE hash = $1 AND state <> 'used' RETURNING id"
    replaced = "DELETE FROM tokens WHERE player_id = $1 AND id = $2 AND hash <> $3 RETURNING 1"

    async def work(cursor: Cursor) -> None:
        await players.lock(cursor, caller.id)
        for (token_id,) in await fetch(cursor, first_use, [caller.token_hash]):
            if await fetch(cursor, replaced, [caller.id, token_id, caller.token_hash]):
                await players.mark_changed(cursor, caller.id)

    await database.transact(work)
