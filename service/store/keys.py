"""The public keys that sign receipts. None is ever removed."""

from datetime import UTC

from domain.audit.receipt import PublicKey, key_id
from service.store.database import Database


async def publish(database: Database, public_key: bytes) -> bool:
    """Whether the key may sign, which it may not if it has been retired."""
    identity = key_id(public_key)
    await database.write(
        "INSERT INTO signing_keys (id, public_key) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        identity,
        public_key,
    )
    return await is_in_use(database, identity)


async def is_in_use(database: Database, identity: str) -> bool:
    sql = "SELECT 1 FROM signing_keys WHERE id = $1 AND retired_at IS NULL"
    return bool(await database.read(sql, identity))


async def retire(database: Database, identity: str) -> bool:
    """Whether the key had been in use."""
    sql = "UPDATE signing_keys SET retired_at = now() WHERE id = $1 AND retired_at IS NULL RETURNING 1"
    return bool(await database.write(sql, identity))


async def published(database: Database) -> list[PublicKey]:
    """Every key, the newest first."""
    rows = await database.read(
        "SELECT id, public_key, created_at, retired_at FROM signing_keys ORDER BY created_at DESC, id"
    )
    return [
        PublicKey(
            identity, "Ed25519", key.hex(), created.astimezone(UTC), retired and retired.astimezone(UTC)
        )
        for identity, key, created, retired in rows
    ]
