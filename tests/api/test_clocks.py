"""G-1 to G-3, on a clock that the test moves."""

from datetime import datetime
from functools import partial
from unittest.mock import patch

import pytest

from service.db.pool import Pool
from service.errors import Unavailable
from tests.api.helpers import DAY, ended, log_of, timers_have_looked, together
from tests.support.api import HttpTable, ok, problem
from tests.support.database import sql
from tests.support.servers import wait_until


def wait_for_move(table, move):
    return wait_until(lambda: [event for event in log_of(table) if event["move"] == move])


def assert_nothing_happens(server, *tables):
    before = [table.game() for table in tables]
    timers_have_looked(server)
    assert [table.game() for table in tables] == before


def test_g1_the_clock_makes_one_overdue_move_and_the_log_says_so(serve, clock):
    server = serve()
    table = HttpTable(server, move_seconds=100)
    turn, (player, path, legal) = table.game()["turn"], table.turn()
    assert datetime.fromisoformat(turn["deadline"]).timestamp() * 1000 == clock.now + 100_000
    clock.advance(99.999)
    assert_nothing_happens(server, table)
    clock.advance(0.001)
    missed, played = wait_for_move(table, 1)
    assert (missed["type"], missed["seat"], played["by"]) == ("deadline_missed", turn["seat"], "clock")
    assert_nothing_happens(server, table)
    game = table.game()
    assert game["turn"]["move"] == 2 and not any(seat["resigned"] for seat in game["seats"])
    for action in legal:  # Even the action that the clock chose.
        assert "clock" in problem(player.put(path, action), 409, "move_taken")["detail"]


def test_g1_after_an_outage_an_overdue_move_gets_its_move_time_or_a_minute(serve, clock):
    server = serve()
    quick, slow, saved = (HttpTable(server, move_seconds=seconds) for seconds in (40, 3600, 3600))
    server.stop()
    clock.advance(DAY)
    server.start()
    clock.advance(39.999)
    assert_nothing_happens(server, quick, slow, saved)
    assert saved.move()["events"][0]["by"] == "player"
    clock.advance(20)
    assert wait_for_move(quick, 1)[0]["by"] == "clock"
    assert_nothing_happens(server, slow)
    clock.advance(0.001)
    assert wait_for_move(slow, 1)[0]["by"] == "clock"


def test_g1_a_restart_does_not_move_a_deadline(serve, clock):
    server = serve()
    table = HttpTable(server, move_seconds=3600)
    clock.advance(3000)
    server.restart()
    clock.advance(600)
    assert wait_for_move(table, 1)[0]["by"] == "clock"


def test_g1_a_move_that_races_its_deadline_takes_effect_once(serve, clock):
    server = serve()
    tables = [HttpTable(server, move_seconds=5) for _ in range(8)]
    turns = [table.turn() for table in tables]
    clock.advance(5)

    def move(table, player, path, legal):
        # Waking the timers for this game puts the clock's move level with the player's.
        server.loop.call_soon_threadsafe(server.app.state.node.timers._queue.add, table.id)
        return player.put(path, legal[0])

    replies = together([partial(move, table, *turn) for table, turn in zip(tables, turns, strict=True)])
    timers_have_looked(server)
    for table, reply in zip(tables, replies, strict=True):
        if not reply.is_success:
            problem(reply, 409, "move_taken")
        made = [(event["move"], event["by"]) for event in log_of(table) if event["move"]]
        assert made == ([(1, "player")] if reply.is_success else [(1, "clock")] * 2)


def test_g1_a_game_that_is_stuck_does_not_stop_the_other_clocks(serve, clock):
    server = serve()
    stuck, other = HttpTable(server, move_seconds=100), HttpTable(server, move_seconds=110)
    sql(server, "UPDATE games SET head = 'not the head' WHERE game_id = %s", stuck.id)
    clock.advance(100)
    timers_have_looked(server)
    clock.advance(10)
    assert wait_for_move(other, 1)[0]["by"] == "clock"


@pytest.mark.parametrize("code", ["overloaded", "database_unavailable"])
def test_g1_an_outage_gives_a_grace_and_a_busy_pool_gives_none(serve, clock, code):
    server = serve()
    table = HttpTable(server, move_seconds=100)
    with patch.object(Pool, "run", side_effect=Unavailable(code, "No connection.")) as refused:
        wait_until(lambda: refused.call_count > 1)
        clock.advance(100)
    if code == "database_unavailable":
        assert_nothing_happens(server, table)
        clock.advance(60)
    assert wait_for_move(table, 1)[0]["by"] == "clock"


def test_g2_a_bot_plays_a_resigned_seat_which_ranks_last(server):
    table = HttpTable(server)
    player, path, legal = table.turn()
    seat = table.players.index(player)
    stayer = (seat + 1) % 3
    for leaver in (player, table.players[(seat + 2) % 3]):
        game = ok(leaver.post(f"{table.path}/resignation"))
        assert game["seats"][game["you"]]["resigned"] and game["legal"] == []
    problem(player.put(path, legal[0]), 409)

    game = table.game(stayer)
    while game["status"] == "playing":
        if game["legal"]:
            move = f"{table.path}/moves/{game['turn']['move']}"
            game = ok(table.players[stayer].put(move, game["legal"][0]))["game"]
        else:
            game = ok(table.players[stayer].get(table.path, after=game["event_id"], wait=30))
    assert game["result"]["winners"] == [stayer] and game["result"]["ranks"][seat] > 1
    played = [event for event in log_of(table, player) if event["type"] == "card_played"]
    assert {event["by"] for event in played if event["seat"] == seat} == {"bot"}
    ok(player.post(f"/v1/events/{played[0]['id']}/disputes", {"claim": "I would not have."}), 201)
    problem(table.players[stayer].post(f"{table.path}/resignation"), 409, "game_not_playing")


def test_g2_only_missed_deadlines_in_a_row_resign_a_seat(serve, clock):
    table = HttpTable(serve(), "mamma_mia", 2, move_seconds=10)
    late = table.turn()[0]
    for misses in (True, True, False, True):
        while table.turn()[0] is not late:
            table.move()
        if misses:
            move = table.game()["turn"]["move"]
            clock.advance(10)
            wait_for_move(table, move)
        else:
            table.move()
    assert [event["type"] for event in log_of(table)].count("deadline_missed") == 3
    assert not any(seat["resigned"] for seat in table.game()["seats"])


def test_g2_only_a_seated_player_of_a_game_under_way_can_resign(server):
    table = HttpTable(server, seated=1)
    problem(table.players[0].post(f"{table.path}/resignation"), 409, "game_not_playing")
    problem(table.players[1].post(f"{table.path}/resignation"), 403, "not_seated")


def test_g2_a_table_that_everyone_left_ends_by_itself_across_a_restart(serve, clock):
    server = serve()
    table = HttpTable(server, "mamma_mia", 2, move_seconds=10)
    for move in range(1, 4):
        clock.advance(10)
        wait_for_move(table, move)
    server.restart()

    def time_passes():
        clock.advance(10)
        return table.game()["result"]

    assert wait_until(time_passes)["winners"] == []
    for seat in range(2):
        lapses = [e for e in log_of(table) if e["type"] in ("deadline_missed", "seat_resigned")]
        assert [e.get("reason") for e in lapses if e["seat"] == seat] == [None] * 3 + ["missed_deadlines"]


def test_g3_a_game_that_waits_seven_days_is_cancelled_even_across_a_restart(serve, clock):
    server = serve()
    table = HttpTable(server, seated=0)
    clock.advance(7 * DAY - 0.001)
    table.sit(0)
    server.restart()
    assert_nothing_happens(server, table)
    with table.players[0].stream(table.id) as messages:
        next(messages)
        clock.advance(0.001)
        [last] = filter(None, messages)
    assert (last["events"][0]["reason"], ended(table)["status"]) == ("expired", "cancelled")
