"""The store's contract runs on PostgreSQL, and also on Citus if CROUPIER_TEST_CITUS_URL names a database."""

import os

import pytest

from service.store.database import Database
from tests.support.servers import croupier

CITUS_URL = os.environ.get("CROUPIER_TEST_CITUS_URL")
collect_ignore = [] if CITUS_URL else ["test_citus.py"]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def citus_url():
    """Tests leave their games in that database, since a log cannot be deleted."""
    distributed = croupier("distribute", "--database-url", CITUS_URL)
    assert distributed.returncode == 0, distributed.stderr
    return CITUS_URL


@pytest.fixture(scope="module", params=["postgres", "citus"] if CITUS_URL else ["postgres"])
def url(request, new_database):
    return request.getfixturevalue("citus_url") if request.param == "citus" else new_database()


@pytest.fixture
async def database(url):
    async with Database(url, size=4) as pool:
        yield pool


@pytest.fixture
async def rival(url):
    """Another node's pool."""
    async with Database(url, size=4) as pool:
        yield pool
