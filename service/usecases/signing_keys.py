"""Rotating and retiring the keys that sign receipts. Only the operator does, so there is no actor."""

from contextlib import suppress

from domain.audit.receipt import PublicKey
from service.errors import NotFound
from service.signing_key import KeyFile, UnusableKey, id_of, public_half
from service.store import keys
from service.store.database import Database


async def listed(database: Database) -> list[PublicKey]:
    return await keys.published(database)


def id_in(file: KeyFile) -> str | None:
    with suppress(OSError, UnusableKey):
        return id_of(file.read())
    return None


async def rotate(database: Database, file: KeyFile) -> tuple[str, str]:
    """The ids of the retired key and of the new one."""
    old = file.read()
    await keys.publish(database, public_half(old))
    new = file.replace(old)
    await keys.publish(database, public_half(new))
    await keys.retire(database, id_of(old))
    return id_of(old), id_of(new)


async def retire(database: Database, file: KeyFile, key_id: str) -> str | None:
    """If it is the key in this file, it is replaced, and this gives the new key's id."""
    if key_id not in [key.id for key in await keys.published(database)]:
        raise NotFound("key_not_found", f"No key has the id {key_id!r}. See `croupier keys list`.")
    if key_id == id_in(file):
        return (await rotate(database, file))[1]
    await keys.retire(database, key_id)
    return None
