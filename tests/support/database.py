"""The real PostgreSQL that tests run on, and fresh databases in it."""

import os
import secrets
from contextlib import contextmanager
from urllib.parse import quote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict

from service.private_postgres import PrivatePostgres
from service.store.schema import migrate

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


def with_parameters(url, **changes):
    """`url` with other libpq parameters, such as `dbname`, or the `host` and `port` of a proxy."""
    parameters = conninfo_to_dict(url) | changes
    name = parameters.pop("dbname", "")
    return f"postgresql:///{quote(name)}?{urlencode(parameters, quote_via=quote, safe='/')}"


class Databases:
    """Makes databases on one server, and drops them again. Their names never clash with another run's."""

    def __init__(self, server_url):
        self._server_url = server_url
        self._template = None
        self._made = {}

    def create(self, *, migrated=True):
        if migrated and self._template is None:
            template = self.create(migrated=False)
            migrate(template)
            self._template = self._made[template]
        name = f"croupier_test_{secrets.token_hex(6)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {self._template if migrated else 'template0'}")
        url = with_parameters(self._server_url, dbname=name)
        self._made[url] = name
        return url

    def drop(self, url):
        self._execute(f"DROP DATABASE IF EXISTS {self._made.pop(url)} WITH (FORCE)")

    def drop_all(self):
        for url in list(self._made):
            self.drop(url)

    def _execute(self, statement):
        with psycopg.connect(self._server_url, autocommit=True) as connection:
            connection.execute(statement)
