"""What befalls a Citus worker. These tests share a cluster of their own."""

import asyncio
import re
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import psycopg
import pytest

from service.db import schema
from service.db.database import Database
from service.eventstore.appends import GroupCommit
from service.eventstore.snapshots import Snapshots
from service.settings import Limits, Settings
from tests.accounts.listening import until
from tests.api.helpers import Clock, log_of, meanwhile, metric, timers_have_looked, together
from tests.api.test_clocks import assert_nothing_happens, wait_for_move
from tests.nodes.together import assert_verifies, play_across
from tests.store.logs import opening
from tests.support.api import Caller, ok, problem
from tests.support.database import sql
from tests.support.feed import assert_feed_matches_logs, feed_of, told
from tests.support.own_citus import is_commit_of, killed, own_citus, table_on
from tests.support.own_postgres import OwnPostgres, stop_wal_writer
from tests.support.servers import PATIENCE, InThread, wait_until

A_DAY = 86_400


@pytest.fixture(scope="module")
def cluster():
    with own_citus() as own:
        schema.migrate(own.url)
        schema.distribute(own.url)
        yield own


@pytest.fixture(scope="module")
def clock():
    return Clock()


@pytest.fixture
def serve(cluster, clock, tmp_path):
    with ExitStack() as running:
        limits = Limits(token_rate=10_000, anonymous_rate=10_000)
        settings = Settings(database_url=cluster.url, data_dir=tmp_path, limits=limits, heartbeat_seconds=15)
        yield lambda: running.enter_context(InThread(settings, clock))


@pytest.fixture
def node(serve):
    return serve()


def await_all_workers(*nodes):
    for node in nodes:
        wait_until(lambda node=node: Caller(node).get("/readyz").json() == {"status": "ok"})


@contextmanager
def overheard(worker, answers=False):
    """Yields a list of what the coordinator tells this worker, or of what it answers."""
    heard, listening = [], True
    listen = worker.line.on_answer if answers else worker.line.on_request
    listen(lambda _, chunk: listening and heard.append(chunk), None)
    yield heard
    listening = False


def test_a_move_survives_the_crash_of_a_worker_that_would_not_wait_for_its_disk(cluster, serve, monkeypatch):
    # Any later commit on the worker would flush the move, and the control row with it.
    monkeypatch.setattr(Snapshots, "flush", lambda _: asyncio.sleep(0))
    worker, node = cluster.workers[0], serve()
    table, url = table_on(worker, cluster, node), worker.postgres.url
    wait_until(lambda: not sql(cluster.url, "SELECT 1 FROM outbox"))
    sql(url, "CREATE TABLE control (n int); CHECKPOINT")
    stop_wal_writer(url)
    with killed_after(worker):
        last = table.play(3).move()["game"]
        sql(url, "INSERT INTO control VALUES (1)")

    await_all_workers(node)
    assert sql(url, "SELECT n FROM control") == []
    assert table.game()["seq"] == last["seq"]


@contextmanager
def killed_after(worker):
    try:
        yield
    finally:
        worker.postgres.crash()
        worker.postgres.ensure_running()


@pytest.mark.parametrize(("default", "used"), [("remote_apply", "remote_apply"), ("off", "on")])
def test_a_transaction_has_its_settings_on_the_worker(cluster, node, default, used):
    worker = cluster.workers[0]
    game_id = table_on(worker, cluster, node).id
    sql(
        worker.postgres.url,
        f"SET citus.enable_ddl_propagation = off; ALTER DATABASE croupier SET synchronous_commit = {default}",
    )
    names = ("synchronous_commit", "lock_timeout", "statement_timeout", "idle_in_transaction_session_timeout")
    settings = ", ".join(f"current_setting('{name}')" for name in names)

    async def ask():
        async with Database(cluster.url) as database:
            locking = f"SELECT {settings} FROM games WHERE game_id = $1 FOR UPDATE"
            return await database.write(locking, game_id, games=[game_id])

    assert asyncio.run(ask()) == [(used, "3s", "3500ms", "2s")]


def test_a_locked_game_stalls_no_other_on_its_worker(cluster, node):
    stuck, other = (table_on(cluster.workers[0], cluster, node) for _ in range(2))
    player, path, legal = stuck.turn()
    with psycopg.connect(cluster.url) as holder:
        holder.execute("SELECT 1 FROM games WHERE game_id = %s FOR UPDATE", [stuck.id])
        with meanwhile(player.put, path, legal[0]) as waiting:
            while not waiting.done():
                other.move()
        problem(waiting.result(), 503, "game_busy")
    ok(player.put(path, legal[0]))


def test_nothing_that_play_writes_takes_a_two_phase_commit(cluster, node):
    async def create_many_at_once():
        async with Database(cluster.url) as database:
            commits = GroupCommit(database)
            assert None not in await asyncio.gather(*(commits.commit(opening()) for _ in range(20)))

    with overheard(cluster.workers[0]) as first, overheard(cluster.workers[1]) as second:
        tables = [table_on(worker, cluster, node, label="Cup") for worker in cluster.workers * 4]
        together([lambda table=table: table.play(4) for table in tables])
        asyncio.run(create_many_at_once())
        ok(tables[0].players[1].post(f"/v1/events/{tables[0].id}.5/disputes", {"claim": "A misdeal."}), 201)
        wait_until(lambda: not sql(cluster.url, "SELECT 1 FROM outbox"))
        kept = "SELECT 1 FROM snapshots WHERE game_id = ANY(%s::uuid[])"
        wait_until(lambda: len(sql(cluster.url, kept, [table.id for table in tables])) == len(tables))

    for said in (b"".join(first), b"".join(second)):
        assert b"COMMIT" in said and b"PREPARE TRANSACTION" not in said


@pytest.mark.parametrize("committed", [False, True])
def test_a_move_whose_worker_is_lost_in_mid_commit_is_read_once_it_is_acknowledged(cluster, node, committed):
    worker = cluster.workers[0]
    table = table_on(worker, cluster, node)
    before, (player, path, legal) = table.game()["turn"]["move"], table.turn()
    lose = worker.line.on_answer if committed else worker.line.on_request
    trap = lose(is_commit_of(b"INSERT INTO public.events"), lambda link, _: link.cut())

    reply = wait_until(lambda: player.put(path, legal[0]).json().get("game"))

    assert trap.sprung.is_set()
    assert table.game()["head"] == reply["head"] and reply["turn"]["move"] == before + 1


def test_an_erasure_whose_second_phase_is_lost_is_not_acknowledged_and_soon_done(cluster, node):
    worker = cluster.workers[0]
    table = table_on(worker, cluster, node, label="Secret")
    trap = worker.line.on_request(lambda _, chunk: b"COMMIT PREPARED" in chunk, lambda link, _: link.cut())

    problem(table.players[0].delete("/v1/players/me"), 503)

    assert trap.sprung.is_set()
    wait_until(lambda: not sql(worker.postgres.url, "SELECT 1 FROM pg_prepared_xacts"), 15)
    assert not sql(cluster.url, "SELECT 1 FROM texts WHERE game_id = %s", table.id)
    assert table.players[0].delete("/v1/players/me").is_success


def test_a_milestone_that_has_left_the_outbox_survives_the_coordinators_crash(cluster, node):
    worker = cluster.workers[0]
    table = table_on(worker, cluster, node)
    wait_until(lambda: not sql(cluster.url, "SELECT 1 FROM outbox"))
    trap = worker.line.on_answer(
        is_commit_of(b"DELETE FROM public.outbox"), lambda *_: cluster.coordinator.crash()
    )
    table.players[1].post(f"/v1/events/{table.id}.5/disputes", {"claim": "A misdeal."})
    assert trap.sprung.wait(PATIENCE)
    cluster.coordinator.ensure_running()

    await_all_workers(node)
    assert_feed_matches_logs(table.players[1], [table.id])


@pytest.mark.parametrize("away", [killed, OwnPostgres.frozen])
def test_with_one_worker_away_the_others_games_go_on(cluster, serve, clock, away, monkeypatch):
    # The grace after the outage must pass on the test's clock.
    monkeypatch.setattr("service.db.cluster.time", SimpleNamespace(monotonic=lambda: clock() / 1000))
    (healthy, sick), (node, other_node) = cluster.workers, (serve(), serve())
    going = table_on(healthy, cluster, node, label="Cup", move_seconds=A_DAY)
    timed, stopped = (table_on(one, cluster, node, label="Cup", move_seconds=100) for one in (healthy, sick))
    player, path, legal = stopped.turn()
    heard_before = told(feed_of(player), stopped.id)
    backends = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'croupier' AND state <> 'idle'"

    with player.at(other_node).stream(stopped.id) as waiting:
        next(waiting)
        with away(sick.postgres):
            # These meet the fault before any node knows of it.
            *refused, moved = together([lambda: player.put(path, legal[0])] * 3 + [going.move])
            assert moved and {response.status_code for response in refused} == {503}
            for one in (node, other_node):
                [warning] = wait_until(lambda one=one: ok(Caller(one).get("/readyz")).get("warnings"))
                assert "does not answer" in warning and metric(one, "croupier_citus_worker_up") == 1

            with overheard(sick) as said:
                for _ in range(20):
                    problem(player.put(path, legal[0]), 503, "database_unavailable")
                    problem(player.get("/v1/games"), 503, "database_unavailable")
            assert not re.search(rb"events_|memberships_", b"".join(said))  # They did not wait for it.
            stuck = sql(cluster.url, backends)[0][0]

            play_across(going, [node, other_node], moves=4)
            clock.advance(100)
            assert wait_for_move(timed, 1)[0]["by"] == "clock"
            assert_new_games_are_played_and_told(going.players[0], other_node)
            assert told(feed_of(player), stopped.id) == heard_before != []
            assert sql(cluster.url, backends)[0][0] <= stuck + 6  # What is under way at any moment.

        await_all_workers(node, other_node)
        timers_have_looked(other_node)
        timers_have_looked(node)
        if not [event for event in log_of(stopped) if event["move"] == 1]:  # A frozen commit may have landed.
            clock.advance(59)
            assert_nothing_happens(node, stopped)
            clock.advance(1)
            assert wait_for_move(stopped, 1)[0]["by"] == "clock"
        else:
            assert wait_for_move(stopped, 1)[0]["by"] == "player"
        assert any(message and message["events"] for message in waiting)
    assert_verifies(going.play())


def assert_new_games_are_played_and_told(host, listening_node):
    with host.at(listening_node).own_stream() as stream:
        # A new game's id is drawn at random, and one that falls to the absent worker is refused.
        body = {"ruleset": "manni", "seats": 3, "options": {"target_score": 1}}
        game_id = wait_until(lambda: host.post("/v1/games", body).json().get("id"))
        ok(host.post(f"/v1/games/{game_id}/seats", {"seat": 1}))
        ok(host.post(f"/v1/games/{game_id}/bots", {"level": "random"}))
        until(stream, "your_turn", game_id)
        ok(host.post(f"/v1/games/{game_id}/resignation"))
        until(stream, "game_finished", game_id)
    assert_feed_matches_logs(host, [game_id])


def test_with_no_worker_left_a_node_is_not_ready(cluster, node):
    with killed(cluster.workers[0].postgres), killed(cluster.workers[1].postgres):
        wait_until(lambda: Caller(node).get("/readyz").status_code == 503)
    await_all_workers(node)


def test_idle_polls_read_no_shard(cluster, node):
    worker = cluster.workers[0]
    table = table_on(worker, cluster, node, move_seconds=A_DAY)
    with table.players[0].own_stream():
        time.sleep(4)  # for the snapshots
        with overheard(worker) as asked, overheard(worker, answers=True) as answered:
            wait_until(lambda: b"".join(asked).count(b"scan_shards") >= 60)

    assert len(set(re.findall(rb"(?:games|outbox)_\d+", b"".join(asked)))) == 1  # It only leads the way.
    assert len(re.findall(rb'\["\d+:\d+:', b"".join(answered))) < 30  # The rest were answered from memory.


def test_a_game_goes_on_while_its_shard_moves(cluster, node, clock):
    source, target = cluster.workers
    table = table_on(source, cluster, node, move_seconds=100)
    moving = """SELECT citus_move_shard_placement(get_shard_id_for_distribution_column('games', %s::uuid),
                '127.0.0.1', %s, '127.0.0.1', %s, 'force_logical')"""
    with meanwhile(sql, cluster.url, moving, table.id, source.line.port, target.line.port) as moved:
        while not moved.done() and len(table.receipts) < 20:
            player, path, legal = table.turn()
            table.receipts.append(wait_until(lambda: player.put(path, legal[0]).json().get("receipt")))  # noqa: B023
            time.sleep(0.5)
        moved.result()

    assert cluster.worker_of(table.id) is target
    database = node.app.state.node.database
    wait_until(lambda: database.cluster.workers_of([table.id]) == {database.cluster.workers[1]})
    with killed(source.postgres):
        move = table.game()["turn"]["move"]
        clock.advance(100)
        assert wait_for_move(table, move)[0]["by"] == "clock"
        assert_verifies(table.play())
        assert_feed_matches_logs(table.players[0], [table.id])
