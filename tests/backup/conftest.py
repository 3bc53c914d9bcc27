import os

import pytest
from psycopg.conninfo import conninfo_to_dict

from tests import third_game
from tests.support.database import Databases
from tests.support.own_postgres import OwnPostgres


@pytest.fixture(scope="session")
def backed_up(postgres_url, databases, tmp_path_factory):
    """Makes databases on a server whose own pg_dump is installed, which that of a container may not be."""
    is_given = postgres_url == os.environ.get("CROUPIER_TEST_DATABASE_URL")
    is_private = not is_given and conninfo_to_dict(postgres_url)["host"].startswith("/")
    if is_private or os.environ.get("CROUPIER_TEST_CITUS_URL"):
        yield databases
        return
    with OwnPostgres(tmp_path_factory.mktemp("pg")) as postgres:
        yield Databases(postgres.url)


@pytest.fixture(scope="module", autouse=True)
def _short_games():
    with third_game.registered():
        yield
