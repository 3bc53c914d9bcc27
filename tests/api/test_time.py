"""Clocks that are wrong. The database's is moved by a function that hides PostgreSQL's own."""

import time
from datetime import datetime
from email.utils import parsedate_to_datetime

import psycopg
import pytest

from service.scheduler import database_clock
from service.settings import Settings
from tests.api.helpers import DAY, bots_only, ended, log_of, metric, timers_have_looked
from tests.api.test_clocks import assert_nothing_happens, wait_for_move
from tests.support.api import Caller, HttpTable, ok
from tests.support.database import sql, with_parameters
from tests.support.servers import InThread, wait_until

HOUR = 3600
MOVABLE_CLOCK = """CREATE SCHEMA movable; CREATE TABLE movable.error AS SELECT 0 AS seconds;
CREATE FUNCTION movable.clock_timestamp() RETURNS timestamptz LANGUAGE sql
AS 'SELECT pg_catalog.clock_timestamp() + make_interval(secs => seconds) FROM movable.error'"""


class Clocks:
    """Sets how many seconds each clock is ahead of the true time."""

    def __init__(self, url, monkeypatch):
        sql(url, MOVABLE_CLOCK)
        self.url = with_parameters(url, options="-c search_path=public,movable,pg_catalog")
        self._machine = self._steady = 0
        monotonic_ms = database_clock.monotonic_ms
        monkeypatch.setattr(database_clock, "machine_ms", lambda: (time.time() + self._machine) * 1000)
        monkeypatch.setattr(database_clock, "monotonic_ms", lambda: monotonic_ms() + self._steady * 1000)
        monkeypatch.setattr(database_clock, "_CHECK_SECONDS", 0.05)

    def set(self, machine=0, database=0, steady=0):
        with psycopg.connect(self.url) as connection:
            connection.execute("LOCK TABLE movable.error")  # So that no reading falls between the changes.
            connection.execute("UPDATE movable.error SET seconds = %s", [database])
            self._machine, self._steady = machine, steady


@pytest.fixture
def clocks(database_url, monkeypatch):
    return Clocks(database_url, monkeypatch)


@pytest.fixture
def node(clocks, tmp_path):
    return InThread(Settings(database_url=clocks.url, data_dir=tmp_path, limits=None))


def wrong_clocks(node):
    warnings = ok(Caller(node).get("/readyz")).get("warnings", [])
    return {clock for clock in ("machine", "database") if any(clock in warning for warning in warnings)}


def error_of_games(node):
    """In whole minutes, by a new game's first event."""
    created = datetime.fromisoformat(log_of(HttpTable(node, seated=0))[0]["at"])
    return round((created.timestamp() - time.time()) / 60)


@pytest.mark.parametrize(
    ("wrong", "error"),
    [({"machine"}, 8 * DAY), ({"machine", "database"}, 8 * DAY), ({"machine", "database"}, -HOUR)],
)
def test_a_clock_that_jumps_harms_no_game_and_is_reported(node, clocks, caplog, wrong, error):
    with node:
        waiting, playing = HttpTable(node, seated=1), HttpTable(node, move_seconds=HOUR)
        assert wrong_clocks(node) == set()

        clocks.set(**dict.fromkeys(wrong, error))
        wait_until(lambda: wrong_clocks(node) == wrong)
        quick = HttpTable(node, move_seconds=1)
        assert_nothing_happens(node, waiting, playing)
        assert wait_for_move(quick, 1)[0]["by"] == "clock" and error_of_games(node) == 0
        for clock in wrong:
            assert f"The {clock}'s clock is wrong" in caplog.text
            assert metric(node, "croupier_clock_error_seconds", clock=clock) == pytest.approx(
                abs(error), abs=5
            )

        clocks.set()
        wait_until(lambda: not wrong_clocks(node))
        assert error_of_games(node) == 0


def test_a_node_that_starts_with_a_wrong_clock_takes_the_databases_also_for_its_replies(node, clocks):
    clocks.set(database=HOUR)
    with node:
        assert wrong_clocks(node) == {"machine"} and error_of_games(node) == 60
        dated = parsedate_to_datetime(Caller(node).get("/healthz").headers["date"])
        assert dated.timestamp() == pytest.approx(time.time() + HOUR, abs=60)

        clocks.set()  # It was the database that was wrong, as the machine had said all along.
        wait_until(lambda: not wrong_clocks(node))
        assert error_of_games(node) == 0


def test_a_node_that_starts_while_the_database_is_days_ahead_ends_no_game(node, clocks, monkeypatch):
    monkeypatch.setattr("service.scheduler.deadlines.Uptime.ms", lambda *_: 61_000)  # Past the usual grace.
    with node:
        waiting, playing = HttpTable(node, seated=1), HttpTable(node, move_seconds=HOUR)
    clocks.set(database=8 * DAY)
    with node:
        assert "No table expires" in " ".join(ok(Caller(node).get("/readyz"))["warnings"])
        assert_nothing_happens(node, waiting, playing)
        assert wait_for_move(HttpTable(node, move_seconds=1), 1)[0]["by"] == "clock"

        clocks.set()
        wait_until(lambda: not wrong_clocks(node))
        assert_nothing_happens(node, waiting, playing)


def test_a_jump_that_lasts_is_believed_and_counts_as_an_outage(node, clocks, monkeypatch):
    monkeypatch.setattr(database_clock, "JUMP_CONFIRMED_SECONDS", 0.5)
    with node:
        table = HttpTable(node, move_seconds=HOUR)
        clocks.set(machine=DAY, database=DAY)
        wait_until(lambda: error_of_games(node) == DAY / 60 and not wrong_clocks(node))
        assert node.app.state.node.timers.uptime.ms() < 60_000
        assert_nothing_happens(node, table)


def test_a_machine_that_slept_has_the_right_time_at_once_and_gives_the_grace(node, clocks):
    with node:
        table = HttpTable(node, move_seconds=HOUR)
        clocks.set(machine=DAY, database=DAY, steady=DAY)
        assert error_of_games(node) == DAY / 60
        assert_nothing_happens(node, table)
        wait_until(lambda: not wrong_clocks(node))


def test_a_machine_that_only_thinks_it_slept_harms_no_game(node, clocks):
    with node:
        waiting = HttpTable(node, seated=1)
        clocks.set(machine=8 * DAY, steady=8 * DAY)
        wait_until(lambda: wrong_clocks(node) == {"machine"})
        assert_nothing_happens(node, waiting)
        assert waiting.game()["status"] == "waiting" and error_of_games(node) == 0


def test_nor_does_it_if_that_falls_in_the_middle_of_a_reading(node, clocks, monkeypatch):
    on_reading, sleeps = database_clock.DatabaseClock._on_reading, []

    async def sleep_and_go_on(self, reading):
        if sleeps:
            clocks.set(**sleeps.pop())
        await on_reading(self, reading)

    monkeypatch.setattr(database_clock.DatabaseClock, "_on_reading", sleep_and_go_on)
    with node:
        sleeps.append({"machine": 8 * DAY, "steady": 8 * DAY})
        wait_until(lambda: wrong_clocks(node) == {"machine"})
        assert error_of_games(node) == 0


def test_games_logged_while_the_time_was_ahead_keep_their_clocks_and_bots(serve, clock):
    server = serve()
    clock.advance(8 * DAY)
    table = HttpTable(server, move_seconds=100)
    bots, start = bots_only(server, options={"target_score": 1})
    start()
    server.stop()
    clock.advance(-8 * DAY)
    server.start()
    wait_until(lambda: table.id in server.app.state.node.timers._future_games._turns)

    for move in (1, 2):
        timers_have_looked(server)
        clock.advance(99.999)
        assert_nothing_happens(server, table)
        clock.advance(0.001)
        assert wait_for_move(table, move)[0]["by"] == "clock"
    assert ended(bots)["status"] == "finished"
    export = ok(Caller(server).get(f"{table.play().path}/export"))
    assert ok(Caller(server).post("/v1/audits", {"export": export}))["valid"]
