"""Where an expert thinks, how hard, and that nobody waits for it."""

import os
import signal
import time
from unittest.mock import patch

import psutil
import pytest

from domain.game import bots
from domain.game.fold import moments
from domain.game.log_format.commands import MakeMove
from domain.game.log_format.record import decode_log
from service.compute import pool
from service.scheduler import experts, timers
from tests.api.helpers import bots_only, metric, new_auditor, playable, timers_have_looked
from tests.experts.puppet import Puppet
from tests.startup.processes import is_alive
from tests.support.api import HttpTable, ok
from tests.support.database import sql
from tests.support.servers import wait_until


@pytest.fixture
def puppet(tmp_path, monkeypatch):
    """Its experts have all the time in the world, so that a busy machine changes nothing."""
    for name in ("_TIMEOUT_SECONDS", "_HEAD_START_SECONDS"):
        monkeypatch.setattr(experts, name, 10**6)
    monkeypatch.setattr(experts, "_HANG_SECONDS", 10**3)
    monkeypatch.setattr(pool, "_RESTART_SECONDS", 0)
    with playable(ruleset := Puppet(tmp_path)):
        yield ruleset


def experts_table(server):
    table, start = bots_only(server, "puppet", "expert", options={"target_score": 1})
    start()
    return table


def with_people(server):
    """An expert is to make move 3, and then it is a person's turn."""
    table = HttpTable(server, "puppet", seated=2, options={"target_score": 1})
    ok(table.players[0].post(f"{table.path}/bots", {"level": "expert"}))
    for move, player in enumerate(table.players[:2], 1):
        ok(player.put(f"{table.path}/moves/{move}", {"type": "keep_hand"}))
    return table


def move_number(table):
    turn = table.game()["turn"]
    return turn["move"] if turn else 10**6


def stop_after(table, moves):
    wait_until(lambda: move_number(table) > moves)
    server = table.players[0].server
    assert new_auditor(server).post(f"{table.path}/cancellation").status_code in (200, 409)


def counter(server, name, **labels):
    """Gives the growth from now on, since the nodes of all tests share this process's metrics."""
    before = metric(server, f"croupier_expert_{name}_total", **labels)
    return lambda: metric(server, f"croupier_expert_{name}_total", **labels) - before


def choices(server, table):
    """The game and its records before each move that was an expert's choice, and what it chose."""
    stored = sql(server, "SELECT body FROM events WHERE game_id = %s ORDER BY seq", table.id)
    records = decode_log([bytes(body) for (body,) in stored])
    for game, record in zip(moments(records), records[1:], strict=False):
        if isinstance(record.command, MakeMove) and bots.awaits_expert(game):
            yield game, records[game.fresh_start_seq - 1 : game.seq], record.command.action


def test_the_servers_seed_reproduces_each_move_and_only_one_node_thinks_about_it(puppet, serve):
    server, other = serve(), serve()
    less = [counter(server, "moves", effort=effort) for effort in ("reduced", "none")]
    puppet.order("wait")
    table = experts_table(server)
    wait_until(lambda: puppet.thoughts)
    timers_have_looked(other)
    puppet.order("")
    stop_after(table, 6)

    made = list(choices(server, table))
    assert len(made) > 1 and not any(count() for count in less)
    for game, recent, action in made:
        assert action == bots.expert_action(puppet, bots.knowledge(game, recent), bots.expert_key(game))
    [thinker] = {pid for pid, _ in puppet.thoughts}
    assert psutil.Process(thinker).nice() >= min(19, psutil.Process().nice() + 10)


def test_another_node_takes_over_a_turn_that_was_left(puppet, serve, monkeypatch):
    monkeypatch.setattr(experts, "_HEAD_START_SECONDS", 0.1)
    monkeypatch.setattr(experts, "_DELAY_SECONDS", 10**6)
    server = serve()
    puppet.order("wait")
    table = with_people(server)
    [(thinker, _)] = wait_until(lambda: puppet.thoughts)
    server.stop()
    wait_until(lambda: not is_alive(thinker))
    puppet.order("")
    monkeypatch.setattr(experts, "_DELAY_SECONDS", 0.1)
    server.start()
    wait_until(lambda: move_number(table) == 4)


def test_the_delay_begins_only_once_the_process_is_warm(puppet, serve, monkeypatch):
    monkeypatch.setattr(experts, "_DELAY_SECONDS", 0.5)
    puppet.order("load slowly")
    table = with_people(serve())
    time.sleep(0.7)
    assert move_number(table) == 3
    puppet.order("")
    wait_until(lambda: move_number(table) == 4 and puppet.thoughts)


def test_a_game_goes_on_when_the_process_cannot_start(puppet, serve, caplog):
    puppet.order("fail to load")
    table = with_people(serve())
    wait_until(lambda: move_number(table) == 4)
    assert "ended with status 1" in caplog.text
    puppet.order("")
    with_people(table.players[0].server)
    wait_until(lambda: puppet.thoughts)


def test_waiting_experts_hold_up_nobody_and_think_less_the_more_they_are(puppet, serve, clock, monkeypatch):
    monkeypatch.setattr(timers, "_GAMES_AT_ONCE", 1)
    monkeypatch.setattr(timers.Uptime, "ms", lambda *_: 60_000)
    monkeypatch.setattr(experts, "_MAX_QUEUED", 2)
    monkeypatch.setattr(experts, "_USUAL_SECONDS", 10**7)
    monkeypatch.setattr(experts, "_DELAY_SECONDS", 10**6)
    server = serve()
    reduced, none = counter(server, "moves", effort="reduced"), counter(server, "moves", effort="none")
    waiting_before = metric(server, "croupier_experts_waiting")
    puppet.order("wait")
    queued = [experts_table(server)]
    wait_until(lambda: puppet.thoughts)
    queued += [experts_table(server), experts_table(server), person := with_people(server)]
    wait_until(lambda: metric(server, "croupier_experts_waiting") == waiting_before + 3)

    # The queue for tables of bots is full, so these experts play as standard bots.
    crowded_out = experts_table(server)
    stop_after(crowded_out, 6)
    made = list(choices(server, crowded_out))
    assert none() >= len(made) > 1
    assert all(action == bots.stand_in_move(game, recent).action for game, recent, action in made)

    people = HttpTable(server, move_seconds=1)
    people.move()
    clock.advance(2)
    wait_until(lambda: move_number(people) == 3)
    assert list(map(move_number, queued)) == [1, 1, 1, 3]

    puppet.order("")
    wait_until(lambda: reduced() and len(puppet.thoughts) > 1)
    assert move_number(person) == 3  # Its search has ended, but not its delay.
    order = list(dict.fromkeys(game_id for _, game_id in puppet.thoughts))
    assert order[:2] == [queued[0].id, person.id]


def test_a_thought_that_fails_or_is_late_gives_the_standard_move(puppet, serve, caplog, monkeypatch):
    monkeypatch.setattr(experts, "_DELAY_SECONDS", 1)
    server = serve()
    failures, none = counter(server, "failures"), counter(server, "moves", effort="none")

    def think(deed):
        puppet.order(deed)
        table = with_people(server)
        return table, wait_until(lambda: [pid for pid, game_id in puppet.thoughts if game_id == table.id])[0]

    def assert_standard(table):
        wait_until(lambda: move_number(table) == 4)
        [(game, recent, action)] = choices(server, table)
        assert action == bots.stand_in_move(game, recent).action

    table, first = think("raise")
    assert_standard(table)
    wait_until(lambda: failures() == 1 and "KeyError" in caplog.text)
    assert repr(table.game(1)["view"]["trump"]) not in caplog.text

    with patch.object(experts, "_HANG_SECONDS", 1):
        table, hung = think("wait")
        assert_standard(table)
    wait_until(lambda: failures() == 2)
    assert hung == first and not is_alive(hung)

    table, second = think("wait")
    os.kill(second, signal.SIGKILL)
    assert_standard(table)
    wait_until(lambda: failures() == 3)

    table, late = think("wait")
    assert_standard(table)
    assert_standard(with_people(server))  # It does not queue behind that one.
    assert is_alive(late) and (failures(), none()) == (3, 5)


@pytest.mark.parametrize(
    ("level", "module", "delay"),
    [("expert", experts, "_DELAY_SECONDS"), ("standard", timers, "_BOT_SECONDS")],
)
def test_where_a_person_sits_a_forced_move_takes_as_long_as_a_choice(
    puppet, serve, monkeypatch, level, module, delay
):
    monkeypatch.setattr(module, delay, 0.06)
    server = serve()
    table = HttpTable(server, "puppet", seated=2, options={"target_score": 20})
    ok(table.players[0].post(f"{table.path}/bots", {"level": level}))
    seconds = []
    while move_number(table) < 45:  # Past the first deal's last trick, where every card is forced.
        seat = wait_until(lambda: (turn := table.game()["turn"]) and turn["seat"] < 2 and turn)["seat"]
        game, began = table.game(seat), time.monotonic()
        move = game["turn"]["move"]
        moved = ok(table.players[seat].put(f"{table.path}/moves/{move}", game["legal"][0]))["game"]
        if moved["turn"]["seat"] == 2:
            wait_until(lambda move=move: move_number(table) > move + 1)
            seconds.append(time.monotonic() - began)
    assert min(seconds) >= 0.055
