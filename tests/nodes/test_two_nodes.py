"""Two processes that share a database and nothing else, not even a signing key."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from service.db.schema import REVISION
from tests.nodes.together import assert_verifies, move_to, play_across, read_up_to, started_together
from tests.support.api import Caller, HttpTable, ok, problem, register
from tests.support.database import sql
from tests.support.proxy import DatabaseProxy
from tests.support.servers import Process, wait_until


@pytest.fixture(scope="module")
def url(new_database):
    return new_database(migrated=False)


@pytest.fixture(scope="module")
def proxy(url):
    """Between the first node and the database."""
    with DatabaseProxy(url) as between:
        yield between


@pytest.fixture(scope="module")
def nodes(url, proxy):
    with started_together(Process(proxy.url), Process(url)) as both:
        yield both


def test_nodes_that_start_together_on_an_empty_database_migrate_it_once(url, nodes):
    assert sql(url, "SELECT version_num FROM croupier_version") == [(REVISION,)]
    for node in nodes:
        ok(Caller(node).get("/readyz"))
        assert '"level":"error"' not in node.output


def test_each_move_may_go_to_any_node_and_shows_on_the_others_stream(nodes):
    table = HttpTable(nodes[0])

    play_across(table, nodes)

    assert len({receipt["key_id"] for receipt in table.receipts}) == 2
    assert_verifies(table)


def test_copies_of_a_move_on_both_nodes_take_effect_once(nodes):
    table = HttpTable(nodes[0])
    with ThreadPoolExecutor(6) as pool:
        for _ in range(5):
            player, path, legal = table.turn()
            copies = [pool.submit(player.at(node).put, path, legal[0]) for node in nodes * 3]

            replies = [ok(copy.result()) for copy in copies]

            assert all(reply["events"] == replies[0]["events"] for reply in replies)
            assert table.game()["seq"] == replies[0]["game"]["seq"]


def test_of_rival_moves_on_both_nodes_one_wins(nodes):
    table = HttpTable(nodes[0])
    player, path, legal = table.turn()

    with ThreadPoolExecutor() as pool:
        responses = pool.map(lambda node, action: player.at(node).put(path, action), nodes, legal)

    assert sorted(response.status_code for response in responses) == [200, 409]


def test_a_token_that_ended_on_one_node_is_refused_on_the_other_and_its_stream_closes(nodes):
    table = HttpTable(nodes[0])
    old, erased, _ = table.players
    with old.at(nodes[1]).stream(table.id) as stream:
        next(stream)

        new = Caller(nodes[0], old.post("/v1/players/me/token").json()["token"])
        ok(new.get("/v1/players/me"))

        problem(old.at(nodes[1]).get("/v1/players/me"), 401)
        assert next(stream, "closed") == "closed"
    ok(erased.at(nodes[1]).get("/v1/players/me"))
    assert erased.delete("/v1/players/me").is_success
    problem(erased.at(nodes[1]).get("/v1/players/me"), 401)


def test_a_move_whose_commit_went_unanswered_is_acknowledged_and_streamed_once(nodes, proxy):
    table = HttpTable(nodes[0])
    trap = proxy.lose_commit_answer()

    play_across(table, nodes, moves=6)

    assert trap.sprung.is_set()


def test_a_stream_catches_up_when_its_nodes_listen_falls_silent(nodes, proxy):
    table = HttpTable(nodes[1])
    with Caller(nodes[0]).stream(table.id) as stream:
        next(stream)
        trap = proxy.lose_listen(silently=True)
        while not trap.sprung.is_set():
            table.move()

        reply = table.move()

        assert read_up_to(stream, reply["game"]["seq"])[-1]["id"] == reply["events"][-1]["id"]


def test_while_a_node_is_paused_in_mid_transaction_its_game_moves_on_the_other(url, nodes, proxy):
    table = HttpTable(nodes[0])
    player, path, (paused_action, other_action) = table.turn()
    pid = nodes[0].pid
    trap = proxy.in_mid_transaction(lambda: os.kill(pid, signal.SIGSTOP))

    with ThreadPoolExecutor() as pool:
        paused = pool.submit(player.put, path, paused_action)
        try:
            wait_until(trap.sprung.is_set)
            assert sql(url, "SELECT 1 FROM games WHERE game_id = %s FOR UPDATE SKIP LOCKED", table.id) == []

            # One request is enough: it outwaits the paused node's lock.
            table.receipts.append(ok(player.at(nodes[1]).put(path, other_action))["receipt"])
            move_to(table, nodes[1]).play(3)
        finally:
            os.kill(pid, signal.SIGCONT)

    assert paused.result().status_code in (409, 503)
    problem(player.put(path, paused_action), 409, "move_taken")
    assert move_to(table, nodes[0]).move()["receipt"]["move"] == 5


def test_when_a_node_is_killed_the_other_has_its_games_streams_clocks_and_bots(nodes):
    doomed, survivor = nodes
    table = HttpTable(doomed).play(5)
    absent = HttpTable(doomed, move_seconds=1)
    host = register(doomed)
    bots = ok(host.post("/v1/games", {"ruleset": "mamma_mia", "seats": 3}), 201)["id"]
    with table.players[0].stream(table.id) as stream:
        last_heard = next(stream)
        ok(host.post(f"/v1/games/{bots}/bots", {"level": "random"}))
        doomed.kill()
        with pytest.raises(httpx.TransportError):
            list(stream)
    try:
        watcher = Caller(survivor)
        reached = ok(watcher.get(absent.path))["turn"]["move"]
        wait_until(lambda: ok(watcher.get(absent.path))["turn"]["move"] > reached)
        move_to(table, survivor).play()
        assert_verifies(table)
        with table.players[0].stream(table.id, last_heard["id"]) as stream:
            resumed = read_up_to(stream, table.game()["seq"])
        assert resumed == table.players[0].all(f"{table.path}/events", after=last_heard["id"])
        wait_until(lambda: ok(watcher.get(f"/v1/games/{bots}"))["status"] == "finished")
    finally:
        doomed.start()


def test_two_nodes_clocks_and_bots_make_each_move_once(nodes):
    table = HttpTable(nodes[0], seated=1, move_seconds=1)
    ok(table.players[0].post(f"{table.path}/bots", {"level": "random"}))
    watcher = table.players[0].at(nodes[1])

    def moves():
        return {(e["move"], e["by"]) for e in watcher.all(f"{table.path}/events") if e.get("by")}

    wait_until(lambda: {by for _, by in moves()} == {"bot", "clock"})
    ok(watcher.post(f"{table.path}/resignation"))
    wait_until(lambda: table.game()["status"] == "finished")

    numbers = sorted(move for move, _ in moves())
    assert numbers == list(range(1, len(numbers) + 1))
    assert_verifies(table)
