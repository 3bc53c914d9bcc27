"""What befalls the database itself. These tests share a PostgreSQL of their own."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from service.db.database import Database
from service.db.schema import migrate
from service.errors import Unavailable
from service.features.accounts.service import register
from service.live import relay
from tests.nodes.together import assert_verifies
from tests.store.logs import after, assert_stored, commit, opening, start
from tests.support.api import Caller, HttpTable, ok, problem
from tests.support.database import Databases, sql, with_parameters
from tests.support.own_postgres import OwnPostgres, stop_wal_writer
from tests.support.servers import Process, wait_until

WAL_FILE_BYTES = 16 * 2**20
_NO_ROOM_FOR_EVENTS = """CREATE SEQUENCE attempts;
CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
AS $$BEGIN PERFORM nextval('attempts'); RAISE disk_full; END$$;
CREATE TRIGGER no_room BEFORE INSERT ON events EXECUTE FUNCTION no_room()"""


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    with OwnPostgres(tmp_path_factory.mktemp("own")) as own:
        migrate(own.url)
        yield own


@pytest.fixture(scope="module")
def node(postgres):
    with Process(postgres.url) as process:
        yield process


def await_recovery(node):
    wait_until(lambda: Caller(node).get("/readyz").status_code == 200)


def assert_try_later(response, code=None):
    problem(response, 503, code)
    assert int(response.headers["retry-after"]) > 0


def test_a_commit_survives_a_crash_where_the_default_is_not_to_wait_for_the_disk(postgres):
    url = Databases(postgres.url).create()
    sql(url, "CREATE TABLE control (n int)")
    [(name,)] = sql(url, "SELECT current_database()")
    sql(url, f"ALTER DATABASE {name} SET synchronous_commit = off")
    game = opening()
    started = after(game, start())

    async def write():
        async with Database(url) as database:
            await commit(database, game)
            await commit(database, started)

    async def check():
        async with Database(url) as database:
            await assert_stored(database, game, started)

    stop_wal_writer(url)
    try:
        asyncio.run(write())
        sql(url, "INSERT INTO control VALUES (1)")
    finally:
        postgres.crash()
        postgres.ensure_running()

    asyncio.run(check())
    assert sql(url, "SELECT n FROM control") == []


def test_without_its_standby_no_commit_is_acknowledged_and_none_pile_up(postgres):
    url = with_parameters(Databases(postgres.url).create(), options="-c synchronous_commit=local")
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"

    def require_standby(name):
        sql(url, f"ALTER SYSTEM SET synchronous_standby_names = '{name}'")
        postgres.restart() if name else sql(url, "SELECT pg_reload_conf()")

    async def write():
        async with Database(url, answer_seconds=2.1) as database:
            for _ in range(3):
                with pytest.raises(Unavailable):
                    await register(database, "Early", "player")
            assert sql(url, waiting) == [(1,)] and await database.read("SELECT name FROM players") == []
            # The poll goes on too, even when it has written WAL, as any read may by pruning a page.
            poll = f"SELECT pg_logical_emit_message(false, 'test', 'test')::text, ARRAY({relay._HEARTBEAT})"
            async with Database(postgres.url, answer_seconds=2.1) as with_usual_settings:
                assert await with_usual_settings.read(poll, "heartbeat test")
            require_standby("")
            wait_until(lambda: sql(url, waiting) == [(0,)])
            await register(database, "Late", "player")

    require_standby("absent")
    try:
        asyncio.run(write())
    finally:
        require_standby("")


@contextmanager
def stopped(postgres):
    postgres.stop()
    try:
        yield
    finally:
        postgres.ensure_running()


@pytest.mark.parametrize("away", [stopped, OwnPostgres.frozen])
def test_with_the_database_away_the_answer_is_503_and_the_service_recovers(postgres, node, away):
    table = HttpTable(node).play(2)
    player, path, legal = table.turn()
    anyone = Caller(node)
    requests = [
        lambda: player.put(path, legal[0]),
        lambda: anyone.get(table.path),  # The game is in the cache, which must not answer.
        lambda: anyone.get(f"{table.path}/stream"),
        lambda: anyone.post("/v1/players", {"name": "Latecomer"}),
        lambda: anyone.get("/readyz"),
    ] * 6  # more than the pool holds

    with away(postgres), ThreadPoolExecutor(len(requests)) as pool:
        for response in pool.map(lambda request: request(), requests):
            assert_try_later(response, "database_unavailable")
        ok(anyone.get("/healthz"))

    await_recovery(node)
    ok(player.put(path, legal[0]))


def test_connections_to_a_server_that_no_longer_takes_writes_are_replaced(postgres, node):
    table = HttpTable(node)
    player, path, legal = table.turn()
    sql(postgres.url, "ALTER DATABASE croupier SET default_transaction_read_only = on")
    postgres.restart()
    wait_until(lambda: "read-only" in Caller(node).get("/readyz").json().get("detail", ""))
    assert_try_later(refused := player.put(path, legal[0]))
    assert "read-only" in refused.json()["detail"]

    writable = f"{postgres.url}&options=-c%20default_transaction_read_only%3Doff"
    sql(writable, "ALTER DATABASE croupier RESET default_transaction_read_only")  # for new connections only

    await_recovery(node)
    ok(player.put(path, legal[0]))


def test_a_node_is_not_ready_while_the_disk_is_full_and_finds_out_when_there_is_room(database_url):
    with Process(database_url) as node:
        player, path, legal = HttpTable(node).turn()
        events = sql(database_url, "SELECT count(*) FROM events")
        sql(database_url, _NO_ROOM_FOR_EVENTS)
        assert_try_later(player.put(path, legal[0]), "database_full")
        attempts = sql(database_url, "SELECT last_value FROM attempts")

        def has_tried_again():
            assert_try_later(Caller(node).get("/readyz"), "database_full")
            return sql(database_url, "SELECT last_value FROM attempts") != attempts

        wait_until(has_tried_again)
        sql(database_url, "DROP FUNCTION no_room CASCADE")
        await_recovery(node)
        assert sql(database_url, "SELECT count(*) FROM events") == events
        ok(player.put(path, legal[0]))


def _no_room_for_tables(postgres):
    """Swells the file of events past the size of a WAL file, so that the limit strikes it alone."""
    padding = "SELECT gen_random_uuid(), 1, repeat('x', 1975)::bytea, '' FROM generate_series(1, 10000)"
    sql(postgres.url, f"INSERT INTO events {padding}")
    [(size,)] = sql(postgres.url, "SELECT pg_relation_size('events')")
    assert size > WAL_FILE_BYTES
    return size


def _no_room_for_the_wal(postgres):
    """Starts a new WAL file and fills it to just below a limit that no other file is near."""
    sql(postgres.url, "SELECT pg_switch_wal()")
    sql(postgres.url, "SELECT pg_logical_emit_message(true, 'padding', repeat('x', 4000000))")
    [(used,)] = sql(postgres.url, "SELECT file_offset FROM pg_walfile_name_offset(pg_current_wal_lsn())")
    return used + 40_000


@pytest.mark.parametrize("room", [_no_room_for_the_wal, _no_room_for_tables])
def test_a_full_disk_gives_503_loses_nothing_and_recovers(postgres, node, room):
    table = HttpTable(node).play(3)
    player, path, legal = table.turn()
    try:
        postgres.restart(largest_file=room(postgres))
        await_recovery(node)
        while (response := player.put(path, legal[0])).status_code == 200:
            table.receipts.append(response.json()["receipt"])
            turn = response.json()["game"]["turn"]
            assert turn, "the game ended before the disk was full"
            # A snapshot may be the write that stops the server, and then a read is refused too.
            if (response := table.players[turn["seat"]].get(table.path)).status_code != 200:
                break
            player, path = table.players[turn["seat"]], f"{table.path}/moves/{turn['move']}"
            legal = response.json()["legal"]
        assert_try_later(response)
    finally:
        postgres.restart()

    await_recovery(node)
    table.receipts.append(ok(player.put(path, legal[0]))["receipt"])
    assert_verifies(table.play())
