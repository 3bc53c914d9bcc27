"""One connection to PostgreSQL: how it is made, and how statements are sent on it."""

import asyncio
import os
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import psycopg
from psycopg import AsyncConnection, abc
from psycopg.abc import Buffer
from psycopg.adapt import AdaptersMap, Dumper, PyFormat, Transformer
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg.errors import error_from_result
from psycopg.pq import ConnStatus, ExecStatus, Format
from psycopg.pq.abc import PGconn, PGresult
from psycopg.types.string import BytesBinaryDumper

Row = tuple[Any, ...]
DatabaseError = psycopg.Error
"""What the commands' own connections raise. A pool raises `Unavailable` instead."""

CONNECT_SECONDS = 3
"""For each host."""


class Connection(AsyncConnection[Row]):
    has_session_settings = False
    """Whether the pool has set its defaults for the whole session, which is unsafe behind a pooler."""
    prepared: Mapping[str, tuple[bytes, abc.Transformer]] = {}
    """For each statement that `prepare` has been given, its name and what converts its values."""


class _HexDumper(Dumper):
    """Bytes inside an array. psycopg's own dumper garbles them where `standard_conforming_strings` is off."""

    oid = BytesBinaryDumper.oid

    def dump(self, obj: Buffer) -> bytes:
        return b"\\x" + obj.hex().encode()


_adapters = AdaptersMap(psycopg.adapters)
_adapters.register_dumper(bytes, _HexDumper)
_adapters.register_dumper(bytes, BytesBinaryDumper)  # The last one is the default, outside arrays.

CONNECTION_SETTINGS: dict[str, Any] = {
    "autocommit": True,
    "prepare_threshold": None,
    "context": _adapters,
    "client_encoding": "UTF8",
    "connect_timeout": CONNECT_SECONDS,
    "fallback_application_name": "croupier",
}


class Hosts:
    """A URL's hosts. The one that last answered goes first, or a silent one would delay every connection."""

    def __init__(self, url: str) -> None:
        self._url = url
        parts = conninfo_to_dict(url)
        self._lists = {
            name: str(parts[name]).split(",")
            for name in ("host", "hostaddr", "port")
            if "," in str(parts.get(name, ""))
        }
        self._first = 0

    def __len__(self) -> int:
        return min(map(len, self._lists.values()), default=1)

    def url(self) -> str:
        first = self._first
        rotated = {name: ",".join(values[first:] + values[:first]) for name, values in self._lists.items()}
        return make_conninfo(self._url, **rotated)

    def prefer(self, connection: AsyncConnection[Any]) -> None:
        info = connection.info
        reached = {"host": info.host, "hostaddr": info.hostaddr, "port": str(info.port)}
        for index in range(len(self)):
            if all(values[index] in ("", reached[name]) for name, values in self._lists.items()):
                self._first = index
                return

    def forget_preference(self) -> None:
        self._first = 0


async def execute(
    connection: Connection, sql: str, parameters: Sequence[object] = (), before: Sequence[str] = ()
) -> list[Row]:
    """Runs the statements of `before` and then `sql` in one round trip, and returns the rows of `sql`.

    Outside a transaction they form one of their own. This drives libpq's pipeline mode directly,
    because psycopg's `pipeline()` takes twice the CPU, and every move comes this way.
    """
    libpq = connection.pgconn
    name, adapter = connection.prepared.get(sql) or (None, Transformer(connection))
    values = adapter.dump_sequence(parameters, [PyFormat.AUTO] * len(parameters))
    try:
        libpq.enter_pipeline_mode()
        for statement in before:
            if prepared := connection.prepared.get(statement):
                libpq.send_query_prepared(prepared[0], None)
            else:
                libpq.send_query_params(statement.encode(), None)
        if name:
            libpq.send_query_prepared(name, values, adapter.formats, Format.BINARY)
        else:
            libpq.send_query_params(sql.encode(), values, adapter.types, adapter.formats, Format.BINARY)
        libpq.pipeline_sync()
        results = await _results(libpq)
        libpq.exit_pipeline_mode()
    except BaseException:
        await connection.close()  # Its next user would get this statement's answer.
        raise
    for result in results:
        if result.status == ExecStatus.FATAL_ERROR:
            raise error_from_result(result)
    adapter.set_pgresult(results[-1])
    return adapter.load_rows(0, results[-1].ntuples, tuple)


async def prepare(connection: Connection, sql: str) -> None:
    """Saves parsing and planning at each later `execute`. Parameters must be texts, with casts in `sql`."""
    if sql not in connection.prepared:
        name = f"statement_{len(connection.prepared)}"
        await execute(connection, f"PREPARE {name} AS {sql}")
        connection.prepared = {**connection.prepared, sql: (name.encode(), Transformer(connection))}


async def _results(libpq: PGconn) -> list[PGresult]:
    """Finishes sending a pipeline, and collects its results."""
    loop = asyncio.get_running_loop()
    while libpq.flush():
        await _wait_for_socket(libpq.socket, loop.add_writer, loop.remove_writer)
    results: list[PGresult] = []
    while libpq.status == ConnStatus.OK:
        if libpq.is_busy():
            await _wait_for_socket(libpq.socket, loop.add_reader, loop.remove_reader)
            libpq.consume_input()
        elif (result := libpq.get_result()) is not None:  # None only separates two statements' results.
            if result.status == ExecStatus.PIPELINE_SYNC:
                return results
            results.append(result)
    raise psycopg.OperationalError("the connection was lost")


async def _wait_for_socket(
    descriptor: int, watch: Callable[[int, Callable[[], None]], None], unwatch: Callable[[int], object]
) -> None:
    ready: asyncio.Future[None] = asyncio.Future()
    watch(descriptor, lambda: None if ready.done() else ready.set_result(None))
    try:
        await ready
    finally:
        unwatch(descriptor)


def hang_up(connection: AsyncConnection[Any]) -> None:
    """Fails whatever waits on this connection. A cancel request would need the server to answer."""
    with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(connection.fileno())) as line:
        line.shutdown(socket.SHUT_RDWR)


def is_valid_url(url: str) -> bool:
    """Whether libpq can read it, without mistaking a piece of the password for the host, port or name."""
    try:
        parts = {name: str(part) for name, part in conninfo_to_dict(url).items()}
    except (psycopg.Error, UnicodeError):
        return False
    host = parts.get("host", "")
    return (
        bool(parts)
        and ("@" not in host or host.startswith("/"))
        and "@" not in parts.get("dbname", "")
        and not parts.get("port", "").strip("0123456789,")
    )


async def is_pooled(connection: AsyncConnection[Any]) -> bool:
    """Whether it leads to a pooler such as PgBouncer, which reports a made-up process id."""
    answer = await connection.execute("SELECT pg_backend_pid()")
    return await answer.fetchone() != (connection.info.backend_pid,)
