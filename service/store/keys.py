"""The public keys that sign receipts. None is ever removed."""

from datetime import UTC

from domain.audit.receipt import PublicKey, key_id
from service.store.database import Database


async def publish(database: Database, public_key: bytes) -> str:
    identity = key_id(public_key)
    await database.write(
        "INSERT INTO signing_keys (id, public_key) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        identity,
        public_key,
    )
    return identity


async def retire(database: Database, identity: str) -> None:
    await database.write(
        "UPDATE signing_keys SET retired_at = now() WHERE id = $1 AND retired_at IS NULL", identity
    )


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
