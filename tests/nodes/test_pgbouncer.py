"""Behind a real PgBouncer in transaction mode, with fewer server connections than the nodes' pools hold."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from psycopg.conninfo import conninfo_to_dict

from service.db.private_postgres.programs import Account
from service.db.schema import migrate
from service.startup_error import StartupError
from tests.accounts.listening import play_by_stream
from tests.nodes.test_open_games import assert_open_games_are_exact
from tests.nodes.together import assert_verifies, play_across, started_together
from tests.store.test_capacity import assert_gives_up_in_the_server_too
from tests.store.test_server_settings import assert_writes_set_their_own_rules
from tests.support.api import Caller, HttpTable
from tests.support.database import sql
from tests.support.feed import assert_feed_matches_logs, present
from tests.support.old_release import load_dump, polling
from tests.support.proxy import DatabaseProxy
from tests.support.servers import Process, wait_until

SETTINGS = """
[databases]
croupier = {server}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
"""
WARNING = "LISTEN cannot work through a pooler"


@pytest.fixture(scope="module")
def direct_url(new_database):
    return new_database(migrated=False)


@pytest.fixture(scope="module")
def pooled_url(direct_url):
    with pgbouncer_for(direct_url) as url:
        yield url


@contextmanager
def pgbouncer_for(direct_url):
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "PgBouncer is not installed. `make test` installs it."
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # PgBouncer refuses root too, and its account may have no way to the test's socket but the proxy.
    account = Account.for_cluster(None)
    with DatabaseProxy(direct_url) as proxy, tempfile.TemporaryDirectory() as folder:
        parts = conninfo_to_dict(proxy.url)
        wanted = ("host", "port", "dbname", "user", "password")
        server = " ".join(f"{name}='{parts[name]}'" for name in wanted if name in parts)
        settings = Path(folder, "pgbouncer.ini")
        settings.write_text(SETTINGS.format(server=server, port=port))
        account.take(Path(folder))
        pgbouncer = account.spawn([program, settings], output=subprocess.DEVNULL)

        def is_listening():
            assert pgbouncer.poll() is None, "PgBouncer did not start"
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            wait_until(is_listening)
            yield f"postgresql://croupier@127.0.0.1:{port}/croupier"
        finally:
            pgbouncer.kill()
            pgbouncer.wait()


@pytest.fixture(scope="module")
def nodes(pooled_url, direct_url):
    """They migrate through PgBouncer, together. Only the second has a connection for LISTEN."""
    with started_together(
        Process(pooled_url), Process(pooled_url, flags=["--listen-url", direct_url])
    ) as both:
        yield both


def test_only_the_node_with_a_listen_url_listens_and_the_other_says_so(nodes, direct_url):
    listeners = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'"

    wait_until(lambda: WARNING in nodes[0].output and sql(direct_url, listeners))

    assert len(sql(direct_url, listeners)) == 1
    assert WARNING not in nodes[1].output


def test_games_streams_and_the_feed_cross_between_nodes_with_and_without_a_listen_url(nodes):
    tables = [HttpTable(nodes[seed % 2], seed=seed) for seed in range(2)]

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda table: play_across(table, nodes, moves=20), tables))

    assert_verifies(tables[0].play())
    feeds = [assert_feed_matches_logs(Caller(node), [table.id for table in tables]) for node in nodes]
    assert feeds[0] == feeds[1]
    assert not any("Database error" in node.output for node in nodes)


def test_a_turn_reaches_a_persons_stream_on_the_node_that_cannot_listen(nodes):
    table = HttpTable(nodes[1])
    for node in nodes:
        present(table.players[0].at(node))

    play_by_stream(table, nodes[0], moves=4)

    assert not any("Database error" in node.output for node in nodes)


def test_a_statement_that_is_given_up_ends_in_the_server_too(nodes, pooled_url, direct_url):
    asyncio.run(assert_gives_up_in_the_server_too(pooled_url, direct_url))


def test_a_write_sets_its_own_isolation_and_timeouts_and_leaves_none_behind(database_url):
    with pgbouncer_for(database_url) as url:
        asyncio.run(assert_writes_set_their_own_rules(url, database_url))


def test_the_limit_on_open_games_is_exact(pooled_url):
    assert_open_games_are_exact(pooled_url)


def test_an_upgrade_refuses_while_a_node_polls_but_not_for_the_connections_that_it_leaves(new_database):
    with (
        pgbouncer_for(load_dump(new_database(migrated=False), "1.1.0")) as url,
        ThreadPoolExecutor() as threads,
    ):
        with polling(url):
            # As many as the pooler has connections.
            for attempt in [threads.submit(migrate, url) for _ in range(3)]:
                with pytest.raises(StartupError, match="Stop every node"):
                    attempt.result()
        assert sorted(threads.map(migrate, [url] * 3)) == [False, False, True]
