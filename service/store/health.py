"""Whether the database is fit to serve from."""

from service.store.database import Database
from service.store.schema import VERSION_TABLE


async def revision(database: Database) -> str | None:
    rows = await database.read(f"SELECT version_num::text FROM {VERSION_TABLE}")
    return rows[0][0] if rows else None


async def is_durable(database: Database) -> bool:
    return await database.read("SELECT current_setting('fsync')") == [("on",)] and all(
        worker.is_durable for worker in database.workers
    )
