"""A pool of connections that answers promptly: with rows, or with `Unavailable`.

Nothing here relies on a session (no prepared statements, no SET outside a transaction), so it all
works through a pooler in transaction mode.
"""

import asyncio
import logging
import os
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any, Self, TypeVar

import psycopg
from psycopg import AsyncConnection, AsyncRawCursor, errors
from psycopg.pq import TransactionStatus
from psycopg_pool import AsyncConnectionPool, PoolTimeout, TooManyRequests

from service.errors import Unavailable, overloaded

T = TypeVar("T")
Row = tuple[Any, ...]
Cursor = AsyncRawCursor[Row]

CONNECTION_SETTINGS: dict[str, Any] = {
    "autocommit": True,
    "prepare_threshold": None,
    "client_encoding": "UTF8",
    "connect_timeout": 3,
    "fallback_application_name": "croupier",
}
_WAIT_FOR_CONNECTION_SECONDS = 2
_MOST_WAITING = 1_000
_ANSWER_SECONDS = 4

# A node that stops in mid-transaction loses its locks after two seconds, so its games move on elsewhere.
# A commit is durable even where the server's default says otherwise; a stricter default is kept.
_BEGIN = """BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL idle_in_transaction_session_timeout = 2000; SET LOCAL lock_timeout = {lock_wait_ms};
SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"""

# That timeout misses a node that stopped halfway through sending a statement, or reading its answer.
_END_STALLED = """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = current_database() AND usename = current_user
  AND application_name = current_setting('application_name') AND backend_xid IS NOT NULL
  AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')
  AND query_start < now() - interval '2 seconds'"""

log = logging.getLogger("croupier.database")


class StatementFailed(Unavailable):
    """The database refused a statement, so its transaction is known not to have committed."""


class Locked(StatementFailed):
    """Another transaction held a row for longer than this one would wait."""


def is_outage(error: Exception) -> bool:
    """Whether the database gave no answer, so that other work would fare no better just now."""
    return isinstance(error, Unavailable) and not isinstance(error, StatementFailed)


class Database:
    def __init__(self, url: str, size: int = 2, answer_seconds: float = _ANSWER_SECONDS) -> None:
        self._answer_seconds = answer_seconds
        self._pool = AsyncConnectionPool(
            url,
            kwargs=CONNECTION_SETTINGS,
            min_size=min(2, size),
            max_size=size,
            timeout=_WAIT_FOR_CONNECTION_SECONDS,
            max_waiting=_MOST_WAITING,
            # Giving up early lets the next request try afresh, where a long back-off would delay recovery.
            reconnect_timeout=1,
            open=False,
        )

    async def __aenter__(self) -> Self:
        await self._pool.open()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._pool.close(timeout=1)

    async def read(self, sql: str, *parameters: object) -> list[Row]:
        return await self._run(lambda cursor: fetch(cursor, sql, parameters))

    async def write(self, sql: str, *parameters: object) -> list[Row]:
        """One statement, committed durably. It may run twice, so it must be safe to repeat."""
        return await self.transact(lambda cursor: fetch(cursor, sql, parameters))

    async def transact(self, work: Callable[[Cursor], Awaitable[T]], lock_wait_ms: int = 3000) -> T:
        """`work` in one durable transaction. It may run twice, so it must be safe to repeat."""

        async def in_transaction(cursor: Cursor) -> T:
            await cursor.execute(_BEGIN.format(lock_wait_ms=lock_wait_ms).encode())
            result = await work(cursor)
            await cursor.execute(b"COMMIT")
            return result

        try:
            return await self._run(in_transaction)
        except Locked:
            await self.read(_END_STALLED)
            raise

    async def _run(self, work: Callable[[Cursor], Awaitable[T]]) -> T:
        loop = asyncio.get_running_loop()
        for _ in range(2):  # A pooled connection may have died while it lay idle.
            connection = await self._connection()
            give_up_at = loop.time() + self._answer_seconds
            watchdog = loop.call_later(self._answer_seconds, hang_up, connection)
            try:
                return await work(AsyncRawCursor(connection))
            except psycopg.Error as error:
                log.warning("Database error %s: %s", error.sqlstate, _cause(error))
                # After a failover the pool may hold a standby's connections, and needs new ones.
                if not connection.closed and not isinstance(error, errors.ReadOnlySqlTransaction):
                    raise _failure(error) from None
            finally:
                await self._give_back(connection)
                watchdog.cancel()
            await self._pool.drain()  # What ended one connection has most likely ended them all.
            if loop.time() >= give_up_at - 0.01:
                break
        raise _away()

    async def _connection(self) -> AsyncConnection[Row]:
        try:
            return await self._pool.getconn()
        except TooManyRequests:
            raise overloaded() from None
        except PoolTimeout:
            raise _away() from None

    async def _give_back(self, connection: AsyncConnection[Row]) -> None:
        if connection.pgconn.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
            with suppress(psycopg.Error):
                await connection.rollback()
        await self._pool.putconn(connection)


async def fetch(cursor: Cursor, sql: str, parameters: Sequence[object]) -> list[Row]:
    await cursor.execute(sql.encode(), parameters, binary=True)
    return await cursor.fetchall() if cursor.rownumber is not None else []


def hang_up(connection: AsyncConnection[Row]) -> None:
    """Fails whatever waits on this connection. A cancel request would need the server to answer."""
    with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as line:
        line.shutdown(socket.SHUT_RDWR)


def _cause(error: psycopg.Error) -> str:
    # A server's DETAIL can quote a row, and with it a secret.
    return error.diag.message_primary or str(error).partition("\n")[0]


def _failure(error: psycopg.Error) -> Exception:
    if isinstance(error, errors.DiskFull):
        return StatementFailed("database_full", "The database has no room. Send the request again later.", 5)
    if isinstance(error, errors.LockNotAvailable):
        return Locked("database_busy", "Other work holds what this request needs. Send it again.")
    if isinstance(error, psycopg.DataError | errors.SyntaxError):
        return error  # Our own mistake, which no retry will mend.
    return StatementFailed("database_unavailable", "The database refused the work. Send the request again.")


def _away() -> Unavailable:
    return Unavailable("database_unavailable", "The database does not answer. Send the request again.")
