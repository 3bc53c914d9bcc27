"""A node behaves alike whatever the server's defaults, and whichever of its hosts is up."""

import socket

import pytest
from psycopg.conninfo import conninfo_to_dict

from service.db.database import Database, StatementFailed, fetch
from service.features.accounts.service import register
from service.identity import accounts, tokens
from service.settings import Settings
from tests.support.api import HttpTable
from tests.support.database import sql, with_parameters
from tests.support.proxy import DatabaseProxy
from tests.support.servers import InThread


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("default", "used"),
    [("off", "on"), ("local", "on"), ("remote_write", "on"), ("on", "on"), ("remote_apply", "remote_apply")],
)
async def test_a_commit_waits_at_least_for_the_standbys_disk(url, default, used):
    async with Database(with_parameters(url, options=f"-c synchronous_commit={default}")) as database:
        assert await database.write("SHOW synchronous_commit") == [(used,)]


async def assert_writes_set_their_own_rules(url, direct_url):
    """`url` must have no connections yet, since the database's new default reaches only new ones."""
    [(name,)] = sql(direct_url, "SELECT current_database()")
    sql(direct_url, f"ALTER DATABASE {name} SET default_transaction_isolation = serializable")
    sql(direct_url, f"ALTER DATABASE {name} SET synchronous_commit = off")
    names = ("transaction_isolation", "synchronous_commit", "statement_timeout", "lock_timeout")
    settings = "SELECT " + ", ".join(f"current_setting('{name}')" for name in names)
    expected = [("read committed", "on", "3500ms", "250ms")]
    async with Database(url) as database:
        assert await database.write(settings, lock_wait_ms=250) == expected
        assert await database.transact(lambda cursor: fetch(cursor, settings), 250) == expected
        for _ in range(4):  # A pooler's other clients get these sessions next.
            assert sql(url, settings) == [("serializable", "off", "0", "0")]


@pytest.mark.anyio
async def test_a_write_sets_its_own_isolation_and_timeouts(database_url):
    await assert_writes_set_their_own_rules(database_url, database_url)


@pytest.mark.anyio
async def test_a_read_is_one_statement_and_a_write_is_two_in_one_round_trip(url):
    sent, answered = [], []
    with DatabaseProxy(url) as proxy:
        async with Database(proxy.url, size=1) as database:
            if database.is_distributed:
                pytest.skip("On Citus, probes share the line.")
            proxy.on_request(lambda _, chunk: sent.append(chunk), None)
            proxy.on_answer(lambda _, chunk: answered.append(chunk), None)
            await database.read("SELECT 1")
            assert (len(sent), b"".join(answered).count(b"SELECT 1\0")) == (1, 1)
            await database.write("SELECT 1")
            assert (len(sent), b"".join(answered).count(b"SELECT 1\0")) == (2, 3)


@pytest.mark.anyio
async def test_values_larger_than_a_sockets_buffer_go_both_ways(database):
    large = bytes(range(256)) * 32_000
    assert await database.write("SELECT $1::bytea", large) == [(large,)]


@pytest.mark.anyio
async def test_a_commit_that_fails_after_its_statement_has_answered_is_a_failure(database_url):
    sql(database_url, "CREATE TABLE once (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
    async with Database(database_url) as database:
        with pytest.raises(StatementFailed):
            await database.write("INSERT INTO once VALUES (1), (1) RETURNING n")
        assert await database.read("TABLE once") == []


@pytest.mark.anyio
@pytest.mark.parametrize("conforming", ["on", "off"])
async def test_tokens_are_found_however_the_server_reads_backslashes(url, conforming):
    options = f"-c standard_conforming_strings={conforming} -c bytea_output=escape"
    async with Database(with_parameters(url, options=options)) as database:
        player_id, token = await register(database, "Back\\slash's", "player")
        [caller] = await tokens.holders(database, [accounts.token_hash(token.encode())])
        assert (caller.id, caller.name) == (player_id, "Back\\slash's")
        every_byte = [bytes(range(256)), b""]
        assert await database.read("SELECT $1::bytea[]", every_byte) == [(every_byte,)]


def test_a_node_starts_on_the_second_host_and_its_pool_does_not_go_back_to_the_first(database_url, tmp_path):
    real = conninfo_to_dict(database_url)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        ports = f"{silent.getsockname()[1]},{real.get('port', 5432)}"
        url = with_parameters(database_url, host=f"127.0.0.1,{real['host']}", port=ports)
        with InThread(Settings(database_url=url, data_dir=tmp_path, limits=None)) as server:
            HttpTable(server).play(3)
            next_url = server.app.state.node.database.pool.hosts.url()
    assert conninfo_to_dict(next_url)["host"] == f"{real['host']},127.0.0.1"
