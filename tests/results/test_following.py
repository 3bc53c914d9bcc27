"""The results follow the feed through upgrades, deaths, rivals and logs that cannot be read."""

import asyncio
import random

import psycopg
import pytest

from benchmarks.games import add_account, new_id, random_manni, store
from service.compute.budget import WorkBudgets
from service.db.database import Database
from service.db.rows import insert
from service.db.schema import migrate
from service.eventstore import projection_runner
from service.eventstore.history import History
from service.eventstore.projection_runner import Projection, ProjectionRunner, is_catching_up
from service.features.results.projection import ResultsProjection
from tests import third_game
from tests.disputes.house import new_auditor, node_on, operate, tamper
from tests.promises.frozen import RELEASES, read
from tests.results.league import counted, figures, play, record, summed, void
from tests.support.api import Caller, ok, register
from tests.support.database import sql
from tests.support.old_release import load_dump
from tests.support.servers import Process, croupier, wait_until

GAMES = 30


def test_the_finished_games_of_the_first_release_are_counted(new_database, tmp_path):
    url, games = load_dump(new_database(migrated=False)), read(RELEASES / "1.0.0" / "games.json")
    migrate(url)
    with node_on(url, tmp_path, lambda: games["at"]) as node:
        counted(node)
        for viewer in (Caller(node), Caller(node, games["auditor"])):
            expected = summed(viewer)
            for (player_id,) in sql(url, "SELECT id::text FROM players"):
                rulesets = ok(viewer.get(f"/v1/players/{player_id}"))["rulesets"]
                totals = tuple(sum(one[name] for one in rulesets) for name in ("played", "won"))
                assert totals == expected.get(player_id, (0, 0))[:2]
        assert expected


@pytest.fixture
def backlog(database_url):
    """The id of a player of many finished games, none of them counted yet."""
    rng = random.Random(1)
    players = [new_id(rng) for _ in range(3)]
    add_account(database_url, players[0], "token")
    store(database_url, [random_manni(rng, players, at, 1) for at in range(GAMES)])
    sql(
        database_url,
        """INSERT INTO feed (place, game_id, seq, type, at, ruleset)
           SELECT row_number() OVER (), game_id, seq, 'game_finished', 0, ruleset FROM games""",
    )
    sql(database_url, "UPDATE projections SET catching_up = true")
    return players[0]


def runner_of(projection, database):
    return ProjectionRunner(projection, database, History(database), WorkBudgets(None))


class Lengths(Projection):
    """The smallest projection: the number of events in each finished game."""

    name, milestone_types, tables = "lengths", ("game_finished",), ("lengths",)

    def summarise(self, game):
        return game.seq

    async def apply(self, cursor, milestones, games):
        rows = [(one.position, games[one.game_id]) for one in milestones]
        await insert(cursor, "INSERT INTO lengths VALUES {values}", rows)
        return False


def test_a_new_projection_needs_only_its_table_and_gets_each_milestone_once(database_url, backlog):
    sql(database_url, "CREATE TABLE lengths (position bigint, events integer)")
    expected = sql(database_url, "SELECT place, seq FROM feed ORDER BY 1")

    async def follow():
        async with Database(database_url) as database:
            runner = runner_of(Lengths(), database)
            [check] = runner.checks()
            assert await database.read(check.query, *check.parameters())
            assert await is_catching_up(database, "lengths")
            for work in (runner.catch_up, runner.catch_up, lambda: runner.rebuild(lambda *_: None)):
                await work()
                assert await database.read("SELECT * FROM lengths ORDER BY 1") == expected
                assert not await database.read(check.query, *check.parameters())
            assert await is_catching_up(database, "results")

    asyncio.run(follow())


def test_a_node_killed_in_mid_count_loses_nothing_and_doubles_nothing(database_url, backlog):
    waiting = "SELECT 1 FROM pg_locks WHERE relation = 'player_records'::regclass AND NOT granted"
    with psycopg.connect(database_url) as holder:
        # The node stops here, with the games written to `results` but not yet to the sums.
        holder.execute("LOCK player_records IN SHARE MODE")
        with Process(database_url) as server:
            wait_until(lambda: sql(database_url, waiting))
            assert ok(Caller(server).get(f"/v1/players/{backlog}"))["catching_up"]
            server.kill()
            holder.rollback()
            counted(server.start())
            player = Caller(server, "token", backlog)
            shown = record(player, player, "manni")
            assert (shown["played"], shown["won"]) == summed(player)[backlog][:2]
            assert shown["played"] == GAMES


@pytest.mark.parametrize("leases", [True, False], ids=["one at a time", "with lapsed leases"])
def test_rivals_count_each_game_once(database_url, backlog, leases, monkeypatch):
    logs_read = []
    monkeypatch.setattr(projection_runner, "_LEASE_SECONDS", 50 if leases else 0)

    class Watched(ResultsProjection):
        def summarise(self, game):
            logs_read.append(game.id)
            return super().summarise(game)

    async def race():
        async with Database(database_url, 6) as database:
            rivals = [runner_of(Watched(), database) for _ in range(3)]
            while await is_catching_up(database, "results"):
                await asyncio.gather(*(rival.catch_up() for rival in rivals))

    asyncio.run(race())
    assert sql(database_url, "SELECT DISTINCT played FROM player_records") == [(GAMES,)]
    assert (len(logs_read) == GAMES) == leases


@pytest.fixture
def own_node(database_url, tmp_path):
    with third_game.registered(), node_on(database_url, tmp_path) as running:
        yield running


def test_a_damaged_log_counts_for_nothing_even_if_it_lost_its_void_and_stops_nothing(own_node):
    damages = [
        lambda body: body.replace(b'"scores":[', b'"scores":[9'),
        lambda body: body[:-9],
        lambda _: None,
    ]
    pair = [register(own_node) for _ in range(2)]
    voided, *damaged = (play(pair[0], pair, rated=True) for _ in range(4))
    void(new_auditor(own_node), voided)
    counted(own_node)
    tamper(own_node, voided["id"], voided["seq"] + 1, lambda _: None)
    for game, damage in zip(damaged, damages, strict=True):
        tamper(own_node, game["id"], game["seq"], damage)
    play(pair[0], pair, rated=True)
    done = operate(own_node, "rebuild")
    assert done.exit_code == 1 and done.stdout.endswith("Logs that do not verify: 4.\n")
    shown = record(pair[0], pair[0])
    assert (shown["played"], shown["rating"]["games"]) == (1, 1)


def test_a_log_that_is_too_new_waits_for_a_node_that_can_read_it(own_node):
    pair = [register(own_node) for _ in range(2)]
    for _ in range(3):
        play(pair[0], pair, rated=True, label="Cup")
    counted(own_node)
    before = figures(own_node)
    own_node.stop()

    # Another process does not know this ruleset, just as an earlier release would not.
    assert croupier("rebuild", "--database-url", own_node.database_url).returncode == 0
    assert not any(figures(own_node).values())

    own_node.start()
    wait_until(lambda: figures(own_node) == before)
    assert sql(own_node.database_url, "SELECT 1 FROM projection_retries") == []
