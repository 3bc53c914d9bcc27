"""The real PostgreSQL that tests run on, and fresh databases in it."""

import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import quote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict

from service.db.private_postgres import PrivatePostgres
from service.db.schema import distribute, migrate

IMAGE = "postgres:18"


@contextmanager
def postgres_for_tests(folder):
    """Yields the URL of a server on which tests may create databases."""
    choice = os.environ.get("CROUPIER_TEST_POSTGRES", "")
    if choice not in ("", "testcontainers", "private"):
        raise ValueError(f"CROUPIER_TEST_POSTGRES is {choice!r}. Use testcontainers or private.")
    if not choice and (given := os.environ.get("CROUPIER_TEST_DATABASE_URL")):
        yield given
    elif choice == "testcontainers" or (not choice and _docker_answers()):
        from testcontainers.community.postgres import PostgresContainer

        with PostgresContainer(IMAGE, driver=None).with_command(
            "postgres -c max_connections=200"
        ) as container:
            yield container.get_connection_url()
    else:
        with PrivatePostgres(folder) as postgres:
            yield postgres.url


def _docker_answers():
    import docker

    try:
        client = docker.from_env(timeout=3)
    except docker.errors.DockerException:
        return False
    client.close()
    return True


def sql(database, statement, *parameters):
    """Runs one statement, and returns its rows. `database` is a URL, or a server that has one."""
    with psycopg.connect(getattr(database, "database_url", database), autocommit=True) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None


def with_parameters(url, **changes):
    """`url` with other libpq parameters, such as `dbname`, or the `host` and `port` of a proxy."""
    parameters = conninfo_to_dict(url) | changes
    name = parameters.pop("dbname", "")
    return f"postgresql:///{quote(name)}?{urlencode(parameters, quote_via=quote, safe='/')}"


def add_citus(url, workers):
    """Makes this database a coordinator of those with its name on `workers`, each a host and a port."""
    for server in (url, *(with_parameters(url, host=host, port=port) for host, port in workers)):
        sql(server, "CREATE EXTENSION citus")
    for worker in workers:
        sql(url, "SELECT citus_add_node(%s, %s)", *worker)


class Databases:
    """Makes databases on one server, and drops them again. Their names never clash with another run's."""

    def __init__(self, server_url):
        self._server_url = server_url
        self._template = None
        self._made = {}

    def create(self, *, migrated=True):
        if migrated and self._template is None:
            self._template = self._made[self._make_template()]
        name = f"croupier_test_{secrets.token_hex(6)}"
        self._on_every_server(
            f"CREATE DATABASE {name} TEMPLATE {self._template if migrated else 'template0'}"
        )
        url = with_parameters(self._server_url, dbname=name)
        self._made[url] = name
        return url

    def drop(self, url):
        self._on_every_server(f"DROP DATABASE IF EXISTS {self._made.pop(url)} WITH (FORCE)")

    def drop_all(self):
        # Each drop waits for a checkpoint, which would first flush the databases that are dropped next.
        with ThreadPoolExecutor(32) as threads:
            list(threads.map(self.drop, list(self._made)))

    def _make_template(self):
        url = self.create(migrated=False)
        migrate(url)
        return url

    def _on_every_server(self, statement):
        sql(self._server_url, statement)


class CitusDatabases(Databases):
    """The same on a coordinator's cluster. A migrated database is distributed, and an empty one is plain."""

    def __init__(self, server_url):
        super().__init__(server_url)
        self._workers = sql(server_url, "SELECT * FROM citus_get_active_worker_nodes()")

    def create_coordinator(self):
        """An empty database with Citus and its workers."""
        url = self.create(migrated=False)
        add_citus(url, self._workers)
        return url

    def _make_template(self):
        url = self.create_coordinator()
        migrate(url)
        distribute(url)
        name = self._made[url]
        self._on_every_server(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")  # Citus keeps one open.
        self._on_every_server(
            f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'"
        )
        return url

    def _on_every_server(self, statement):
        super()._on_every_server(statement)
        for host, port in self._workers:
            sql(with_parameters(self._server_url, host=host, port=port), statement)
