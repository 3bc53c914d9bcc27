"""What the benchmarks run on: one private PostgreSQL, and servers on loopback that end with their block."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import psutil
import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from service.db.private_postgres import PrivatePostgres

HERE = Path(__file__).parent
ROOT = HERE.parent
PEER = HERE / "peer"
_START_SECONDS = 60


class Server(NamedTuple):
    system: str
    port: int
    process: psutil.Process
    database_url: str
    others: Sequence[psutil.Process] = ()
    """The other nodes behind the same port."""
    driver_env: Mapping[str, str] = {}

    def megabytes(self) -> float:
        return float(self.process.memory_info().rss / 1e6)


class Rig:
    def __init__(self, folder: Path, url: str) -> None:
        self._folder = folder
        self._url = url
        self._numbers = count()
        with psycopg.connect(url) as connection:
            self.postgres = psutil.Process(connection.info.backend_pid).parent()
            for setting in ("fsync", "synchronous_commit", "full_page_writes"):
                assert connection.execute(f"SHOW {setting}".encode()).fetchone() == ("on",), setting

    @contextmanager
    def database(self, copy_of: str | None = None) -> Iterator[str]:
        name = f"bench_{next(self._numbers)}"
        template = conninfo_to_dict(copy_of)["dbname"] if copy_of else "template0"
        sql(self._url, f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield make_conninfo(self._url, dbname=name)
        finally:
            sql(self._url, f"DROP DATABASE {name} WITH (FORCE)")

    def croupier(self, database_url: str, *flags: str, source: Path = ROOT) -> AbstractContextManager[Server]:
        """Everything is on: tokens, chain, receipts, metrics, logs and limits, which are only raised."""
        raised = ["--token-rate", "1000000", "--anonymous-rate", "1000000", "--registrations", "1000000"]
        return self._croupier(database_url, [*flags, *raised], source=source)

    def croupier_as_shipped(self, database_url: str, descriptors: int) -> AbstractContextManager[Server]:
        """With its default limits, and so many file descriptors."""
        return self._croupier(database_url, [], ["sh", "-c", f'ulimit -n {descriptors} && exec "$@"', "sh"])

    @contextmanager
    def _croupier(
        self, database_url: str, flags: Sequence[str], shell: Sequence[str] = (), source: Path = ROOT
    ) -> Iterator[Server]:
        port = free_port()
        command = [*shell, sys.executable, "-m", "service", "serve", "--port", str(port), *flags]
        command += ["--database-url", database_url, "--data-dir", str(self._folder / "croupier")]
        with self._running(command, port, source) as process:
            yield Server("croupier", port, process, database_url)

    @contextmanager
    def peer(self, database_url: str = "") -> Iterator[Server]:
        """With no database, it keeps its games in memory."""
        if not (PEER / "node_modules").exists():
            subprocess.run(
                ["npm", "ci", "--no-audit", "--no-fund"], cwd=PEER, check=True, capture_output=True
            )
        port = free_port()
        command = ["node", str(PEER / "server.js"), str(port)]
        if parts := conninfo_to_dict(database_url):
            user, name, host = parts["user"], parts["dbname"], quote(str(parts["host"]))
            command.append(f"postgres://{user}@localhost/{name}?host={host}")
        with self._running(command, port) as process:
            yield Server("peer", port, process, database_url)

    @contextmanager
    def _running(self, command: Sequence[str], port: int, cwd: Path = ROOT) -> Iterator[psutil.Process]:
        log = self._folder / f"{port}.log"
        own = {name: value for name, value in os.environ.items() if not name.startswith("CROUPIER_")}
        own |= {"NODE_ENV": "production", "PYTHONPATH": str(cwd)}
        with log.open("wb") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, cwd=cwd, env=own)
        try:
            give_up_at = time.monotonic() + _START_SECONDS
            while not _answers(port):
                if process.poll() is not None or time.monotonic() > give_up_at:
                    raise SystemExit(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.1)
            yield psutil.Process(process.pid)
        finally:
            if process.poll():
                print(f"The server has died:\n{log.read_text()[-2000:]}", file=sys.stderr)
            process.terminate()
            process.wait()
            log.unlink()


@contextmanager
def rig() -> Iterator[Rig]:
    with (
        tempfile.TemporaryDirectory(prefix="croupier-bench-") as folder,
        PrivatePostgres(Path(folder) / "postgres") as postgres,
    ):
        yield Rig(Path(folder), postgres.url)


@contextmanager
def checked_out(commit: str) -> Iterator[Path]:
    """A folder with that commit of the repository's history."""
    with tempfile.TemporaryDirectory(prefix="croupier-release-") as folder:
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        yield Path(folder)


def sql(url: str, statement: str) -> list[tuple[int, ...]]:
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement.encode())
        return cursor.fetchall() if cursor.description else []


def cpu_seconds(*processes: psutil.Process | None) -> float:
    """The CPU time of these processes and of all below them, ended or not."""
    total = 0.0
    for one in (one for top in processes if top for one in (top, *top.children(recursive=True))):
        with suppress(psutil.NoSuchProcess):
            times = one.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _answers(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=_START_SECONDS) as line:
        line.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        return bool(line.recv(1))
    return False
