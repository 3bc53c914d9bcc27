"""A Citus cluster of a test's own. CROUPIER_POSTGRES_BIN names a PostgreSQL that has Citus installed."""

import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from psycopg.conninfo import conninfo_to_dict

from tests.support.api import HttpTable
from tests.support.database import add_citus, sql
from tests.support.own_postgres import OwnPostgres
from tests.support.proxy import DatabaseProxy

_SETTINGS = """
shared_preload_libraries = 'citus'
citus.enable_statistics_collection = off
citus.local_hostname = '{host}'
citus.node_conninfo = 'sslmode=disable'
wal_level = logical
"""


class Worker(NamedTuple):
    postgres: OwnPostgres
    line: DatabaseProxy
    """The coordinator reaches it through this."""


class OwnCitus(NamedTuple):
    coordinator: OwnPostgres
    workers: list[Worker]

    @property
    def url(self):
        return self.coordinator.url

    def worker_of(self, game_id):
        [(port,)] = sql(
            self.url,
            """SELECT nodeport FROM pg_dist_shard_placement
               WHERE shardid = get_shard_id_for_distribution_column('games', %s::uuid)""",
            game_id,
        )
        return next(worker for worker in self.workers if worker.line.port == port)


@contextmanager
def citus_server(folder):
    with OwnPostgres(folder) as postgres:
        for above in (folder, folder.parent):  # Citus connects to itself, perhaps under another account.
            above.chmod(0o711)
        with (folder / "postgres/postgresql.conf").open("a") as settings:
            settings.write(_SETTINGS.format(host=conninfo_to_dict(postgres.url)["host"]))
        postgres.restart()
        yield postgres


@contextmanager
def own_citus():
    """A coordinator and two workers, whose default is not to wait for the disk. Nothing is distributed."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="croupier-citus-")))
        coordinator, *others = (stack.enter_context(citus_server(folder / name)) for name in "cab")
        workers = [Worker(postgres, stack.enter_context(DatabaseProxy(postgres.url))) for postgres in others]
        for postgres in others:
            sql(postgres.url, "ALTER DATABASE croupier SET synchronous_commit = off")
        add_citus(coordinator.url, [("127.0.0.1", worker.line.port) for worker in workers])
        yield OwnCitus(coordinator, workers)


def table_on(worker, cluster, server, **settings):
    """A started game that lies on this worker. It is private, and so are those made on the way to it."""
    while True:
        table = HttpTable(server, seated=0, private=True, **settings)
        if cluster.worker_of(table.id) is worker:
            for seat in range(len(table.players)):
                table.sit(seat)
            return table


@contextmanager
def killed(postgres):
    postgres.crash()
    try:
        yield
    finally:
        postgres.ensure_running()


def is_commit_of(statement):
    """For a trap on a worker's line: the COMMIT, or its answer, that follows this statement."""
    return lambda link, _: b"COMMIT" in link.request and statement in link.earlier_request
