"""A list shows what the log says, whatever has become of the snapshots, and does not read whole logs."""

import asyncio

import pytest

from service.eventstore import events
from tests.support.api import HttpTable, ok
from tests.support.database import sql
from tests.support.servers import croupier, wait_until


def snapshot_seqs(server):
    return dict(sql(server, "SELECT game_id::text, seq FROM snapshots"))


def await_snapshot(server, game_id, seq):
    """Has the node write what it has queued, which by itself it does only every few seconds."""

    def is_written():
        asyncio.run_coroutine_threadsafe(server.app.state.node.snapshots.flush(), server.loop).result()
        return snapshot_seqs(server) == {game_id: seq}

    wait_until(is_written)


def cold_list(new_node, table):
    [game] = ok(table.players[0].at(new_node).get("/v1/games"))["items"]
    return game


@pytest.fixture
def table(serve):
    """A running game, a few moves past its snapshot."""
    server = serve()
    table = HttpTable(server).play(16)
    seq = table.game()["seq"]
    await_snapshot(server, table.id, seq)
    table.server, table.snapshot_seq = server, seq
    return table.play(3)


def test_a_list_reads_only_what_follows_the_snapshot(serve, table, monkeypatch):
    game, read_ranges, asked = table.game(), events.read_ranges, []

    async def spy(database, ranges):
        asked.extend(ranges)
        return await read_ranges(database, ranges)

    monkeypatch.setattr(events, "read_ranges", spy)
    monkeypatch.delattr(events, "read")
    assert cold_list(serve(), table) == game
    assert asked == [(table.id, table.snapshot_seq, events.END)]


@pytest.mark.parametrize(
    "mishap", ["DELETE FROM snapshots", "UPDATE snapshots SET state = 'x'", "UPDATE snapshots SET hash = 'x'"]
)
def test_a_lost_or_foreign_snapshot_changes_no_list_and_is_made_again(serve, table, mishap):
    sql(table.server, mishap)
    game, new_node = table.game(), serve()
    assert cold_list(new_node, table) == game
    await_snapshot(new_node, table.id, game["seq"])


def test_a_node_writes_snapshots_unasked(serve):
    table = HttpTable(server := serve()).play(16)
    seq = table.game()["seq"]
    wait_until(lambda: snapshot_seqs(server) == {table.id: seq})


def test_a_rebuild_makes_the_snapshots_again(table):
    sql(table.server, "DELETE FROM snapshots")
    assert croupier("rebuild", "--database-url", table.server.database_url).returncode == 0
    assert snapshot_seqs(table.server) == {table.id: table.game()["seq"]}
