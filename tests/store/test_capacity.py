"""What a pool's connections go to, and that a node holds no more of them than it was given."""

import asyncio
from contextlib import asynccontextmanager, contextmanager

import psycopg
import pytest

from service.db.database import Database
from service.errors import Unavailable
from service.settings import Settings
from tests.support.api import HttpTable, ok
from tests.support.database import sql
from tests.support.servers import InThread, wait_until

BLOCKED = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


@contextmanager
def locked(url, table):
    with psycopg.connect(url) as holder:
        holder.execute(f"LOCK TABLE {table}")
        yield


@asynccontextmanager
async def readers(database, statement, count):
    tasks = [asyncio.create_task(database.read(statement)) for _ in range(count)]
    await asyncio.sleep(0)
    try:
        yield tasks
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def assert_gives_up_in_the_server_too(url, direct_url):
    async with Database(url, size=2, answer_seconds=0.4) as database:
        with locked(direct_url, "texts"):
            for attempt in (database.read, database.write):
                with pytest.raises(Unavailable):
                    await attempt("SELECT FROM texts")
                assert sql(direct_url, BLOCKED) == []
        assert await database.read("SELECT FROM texts") == []
    assert sql(url, "SHOW statement_timeout") == [("0",)]


@pytest.mark.anyio
async def test_a_statement_that_is_given_up_ends_in_the_server_too(database_url):
    await assert_gives_up_in_the_server_too(database_url, database_url)


@pytest.mark.anyio
async def test_with_one_connection_play_goes_ahead_of_the_readers_that_wait(database_url):
    async with Database(database_url, size=1) as database:
        async with readers(database, "SELECT pg_sleep(0.1)", 10) as waiting:
            await database.reserved.read("SELECT 1")
            assert sum(task.done() for task in waiting) == 1
        assert await database.read("SELECT 1") == [(1,)]  # The cancelled readers gave their turns back.


@pytest.mark.parametrize("pool_size", [2, 10])
def test_a_move_needs_no_connection_that_readers_can_take(database_url, tmp_path, pool_size):
    settings = Settings(database_url=database_url, data_dir=tmp_path, limits=None, pool_size=pool_size)
    with InThread(settings) as server:
        player, path, legal = HttpTable(server).turn()
        server.restart()  # It has neither the game nor the names.
        read = server.app.state.node.database.read
        with locked(database_url, "texts"):
            stuck = [asyncio.run_coroutine_threadsafe(read("TABLE texts"), server.loop) for _ in range(30)]
            share = {2: 1, 10: 6}[pool_size]
            wait_until(lambda: len(sql(database_url, BLOCKED)) == share)

            ok(player.put(path, legal[0]))

            assert not any(reader.done() for reader in stuck)
            assert stuck[-1].exception().code == "overloaded"
