"""Bringing a database up to this release's schema, with the Alembic revisions in `migrations/`."""

import threading
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from service.startup_error import StartupError

REVISION = "0001"
"""Alembic's head. Stating it here spares an up-to-date node the import of Alembic and SQLAlchemy."""
OLDEST_POSTGRES = 15
MIGRATION_LOCK = int.from_bytes(b"croupier")

_PACKAGE = Path(__file__).resolve().parents[1]
MIGRATIONS = _PACKAGE / "migrations" if (_PACKAGE / "migrations").is_dir() else _PACKAGE.parent / "migrations"
"""Inside the package in a wheel, and beside it in a checkout."""

_alembic_in_use = threading.Lock()  # Alembic keeps its context in globals


def migrate(database_url: str) -> bool:
    """Applies the revisions that the database lacks, all or none. True if there were any."""
    with connect(database_url) as connection:
        _check_server(connection)
        if _revision(connection) == REVISION:
            return False
    with _alembic_in_use:
        return _upgrade(database_url)


def connect(database_url: str) -> psycopg.Connection[Any]:
    timeout = conninfo_to_dict(database_url).get("connect_timeout", 10)
    # Nothing is prepared, and no lock outlasts its transaction, so this works through PgBouncer.
    return psycopg.connect(
        database_url, prepare_threshold=None, connect_timeout=timeout, client_encoding="UTF8"
    )


def _check_server(connection: psycopg.Connection[Any]) -> None:
    major = connection.info.server_version // 10_000
    if major < OLDEST_POSTGRES:
        raise StartupError(
            f"Croupier needs PostgreSQL {OLDEST_POSTGRES} or later, and this server is {major}."
        )
    [(encoding,)] = connection.execute("SHOW server_encoding")
    if encoding != "UTF8":
        raise StartupError(
            f"The database's encoding is {encoding}, and Croupier needs UTF8. "
            "Make one with: CREATE DATABASE croupier ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0"
        )


def _revision(connection: psycopg.Connection[Any]) -> str | None:
    # Not to_regclass, which may answer from a cache that predates the wait for the lock.
    table = "SELECT FROM pg_class WHERE relname = 'alembic_version' AND pg_table_is_visible(oid)"
    if not connection.execute(table).rowcount:
        return None
    row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    return row[0] if row else None


def _upgrade(database_url: str) -> bool:
    import sqlalchemy
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}

    with connect(database_url) as connection:
        engine = sqlalchemy.create_engine(
            "postgresql+psycopg://",
            creator=lambda: connection,
            poolclass=sqlalchemy.NullPool,
            # Whoever waited for the lock must see what its holder committed.
            isolation_level="READ COMMITTED",
        )
        try:
            with engine.begin() as transaction:
                connection.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
                found = _revision(connection)
                if found is not None and found not in known:
                    raise StartupError(
                        f"The database is at schema revision {found}, and this croupier knows only up to "
                        f"{REVISION}. A newer release, or another program, has used it. Upgrade croupier, "
                        "or choose another database. Nothing was changed."
                    )
                config.attributes["connection"] = transaction
                command.upgrade(config, "head")
        except sqlalchemy.exc.DBAPIError as error:
            raise StartupError(f"The database could not be migrated: {error.orig}") from error
    return found != REVISION
