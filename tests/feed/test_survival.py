"""Each milestone is there once and keeps its position, whatever happens to the node that handles it."""

import os
import signal

import psycopg
import pytest

from service.settings import Settings
from tests.api.helpers import new_game
from tests.support.api import HttpTable, ok, register
from tests.support.database import sql
from tests.support.feed import assert_feed_matches_logs, feed_of, present, read_on
from tests.support.proxy import DatabaseProxy
from tests.support.servers import PATIENCE, InThread, Process, croupier


@pytest.fixture(scope="module")
def troubled(new_database):
    """A node behind a proxy, which alone sequences the feed."""
    url = new_database()
    with DatabaseProxy(url) as proxy, Process(proxy.url) as node:
        yield node, proxy, url


def new_game_before_sequencing(player, url):
    """The reply is out before the node can sequence its milestone, and so before a fault strikes there."""
    with psycopg.connect(url) as connection:
        connection.execute("SELECT FROM feed_control FOR UPDATE")
        return new_game(player)


@pytest.mark.parametrize("of", [b"INSERT INTO outbox", b"DELETE FROM outbox"], ids=["append", "sequencing"])
def test_a_lost_answer_to_commit(troubled, of):
    node, proxy, _ = troubled
    player = register(node)
    present(player)
    trap = proxy.lose_commit_answer(after=lambda request: of in request)

    game = new_game(player)

    assert trap.sprung.wait(PATIENCE)
    assert_feed_matches_logs(player, [game["id"]])


def test_a_node_that_is_killed_while_it_sequences(troubled):
    node, proxy, url = troubled
    player = register(node)
    before = feed_of(player)
    trap = proxy.while_placing(node.kill)

    game = new_game_before_sequencing(player, url)

    assert trap.sprung.wait(PATIENCE)
    assert sql(url, "SELECT game_id::text FROM outbox") == [(game["id"],)]
    node.start()
    assert assert_feed_matches_logs(player, [game["id"]])[:-1] == before


@pytest.mark.parametrize("half_sent", [False, True])
def test_a_node_that_freezes_while_it_sequences_is_passed_over(troubled, tmp_path, half_sent):
    node, proxy, url = troubled
    player = register(node)
    cursor = present(player)
    trap = proxy.while_placing(lambda: os.kill(node.pid, signal.SIGSTOP), half_sent=half_sent)
    try:
        game = new_game_before_sequencing(player, url)
        assert trap.sprung.wait(PATIENCE)
        with InThread(Settings(database_url=url, data_dir=tmp_path)) as other:
            page = ok(player.at(other).get("/v1/feed", cursor=cursor, wait=15))
    finally:
        os.kill(node.pid, signal.SIGCONT)

    assert [item["game_id"] for item in page["items"]] == [game["id"]]
    assert feed_of(player, cursor) == page["items"]


def test_a_rebuild_moves_nothing_and_adds_only_what_is_missing(serve):
    node = serve()
    private, public = HttpTable(node, private=True), HttpTable(node)
    player = private.players[1]
    before = feed_of(player)
    cursor = present(player)
    node.stop()
    sql(node.database_url, "DELETE FROM feed WHERE game_id = %s AND type = 'game_created'", public.id)
    sql(node.database_url, "DELETE FROM feed_members")
    kept = sql(node.database_url, "SELECT * FROM feed ORDER BY place")

    assert croupier("rebuild", "--database-url", node.database_url).returncode == 0

    assert sql(node.database_url, "SELECT * FROM feed ORDER BY place")[:-1] == kept
    node.start()
    missing = next(item for item in before if item["game_id"] == public.id)
    assert read_on(player, cursor)[0] == [missing]
    assert feed_of(player) == [*(item for item in before if item != missing), missing]
