"""Where an expert thinks, how hard, and that nobody waits for it."""

import os
import signal

import psutil
import pytest

from domain.game import bots
from domain.game.fold import moments
from domain.game.log_format.commands import MakeMove
from domain.game.log_format.record import decode_log
from service.experts import parent
from service.play import experts, timers
from tests.api.helpers import bots_only, ended, metric, playable, sql, timers_have_looked
from tests.experts.puppet import Puppet
from tests.startup.processes import is_alive
from tests.support.api import HttpTable, ok
from tests.support.servers import Process, wait_until


@pytest.fixture
def puppet(tmp_path, monkeypatch):
    """Its experts have all the time in the world, so that a busy machine changes nothing."""
    for name in ("_PATIENCE_SECONDS", "_HEAD_START_SECONDS"):
        monkeypatch.setattr(experts, name, 10**6)
    monkeypatch.setattr(parent, "_HANG_SECONDS", 10**3)
    monkeypatch.setattr(parent, "_RESTART_SECONDS", 0)
    with playable(ruleset := Puppet(tmp_path)):
        yield ruleset


def experts_table(server, ruleset="puppet"):
    table, start = bots_only(server, ruleset, "expert", options={"target_score": 1})
    start()
    return table


def with_a_person(server):
    """An expert is to make move 1."""
    table = HttpTable(server, "puppet", seated=0, options={"target_score": 1})
    table.sit(2)
    assert ok(table.players[0].post(f"{table.path}/bots", {"level": "expert"}))["turn"]["seat"] == 0
    return table


def move_number(table):
    turn = table.game()["turn"]
    return turn["move"] if turn else 10**6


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
    full, less = counter(server, "moves", effort="full"), counter(server, "moves")
    puppet.order("wait")
    table = experts_table(server)
    wait_until(lambda: puppet.thoughts)
    timers_have_looked(other)
    puppet.order("")
    ended(table)

    made = list(choices(server, table))
    assert full() == less() == len(made) > 10
    for game, recent, action in made:
        assert action == bots.expert_action(puppet, bots.knowledge(game, recent), bots.expert_key(game))
    [thinker] = {pid for pid, _ in puppet.thoughts}
    assert psutil.Process(thinker).nice() >= min(19, psutil.Process().nice() + 10)


def test_another_node_takes_over_a_turn_that_was_left(puppet, serve, monkeypatch):
    monkeypatch.setattr(experts, "_HEAD_START_SECONDS", 0.1)
    server = serve()
    puppet.order("wait")
    table = with_a_person(server)
    [(thinker, _)] = wait_until(lambda: puppet.thoughts)
    server.stop()
    wait_until(lambda: not is_alive(thinker))
    puppet.order("")
    server.start()
    wait_until(lambda: table.game(2)["legal"])


def test_waiting_experts_hold_up_nobody_and_think_less_the_more_they_are(puppet, serve, clock, monkeypatch):
    monkeypatch.setattr(timers, "_WORKERS", 1)
    monkeypatch.setattr(timers.Uptime, "ms", lambda _: 60_000)
    monkeypatch.setattr(experts, "_MOST_QUEUED", 2)
    monkeypatch.setattr(experts, "_USUAL_SECONDS", 10**7)
    server = serve()
    reduced, none = counter(server, "moves", effort="reduced"), counter(server, "moves", effort="none")
    waiting_before = metric(server, "croupier_experts_waiting")
    puppet.order("wait")
    queued = [experts_table(server)]
    wait_until(lambda: puppet.thoughts)
    queued += [experts_table(server), experts_table(server), person := with_a_person(server)]
    wait_until(lambda: metric(server, "croupier_experts_waiting") == waiting_before + 3)

    # The queue for tables of bots is full, so these experts play as standard bots.
    crowded_out = experts_table(server)
    ended(crowded_out)
    made = list(choices(server, crowded_out))
    assert none() == len(made) > 10
    assert all(action == bots.stand_in_move(game, recent).action for game, recent, action in made)

    people = HttpTable(server, move_seconds=1)
    people.move()
    clock.advance(2)
    wait_until(lambda: move_number(people) == 3)
    assert list(map(move_number, queued)) == [1] * 4

    puppet.order("")
    wait_until(lambda: move_number(person) > 1)
    assert reduced()
    order = list(dict.fromkeys(game_id for _, game_id in puppet.thoughts))
    assert order[:2] == [queued[0].id, person.id]


@pytest.mark.parametrize("fault", ["raise", "crash", "hang"])
def test_a_failed_thought_gives_the_standard_move_and_the_next_one_is_thought(
    puppet, serve, fault, caplog, monkeypatch
):
    server = serve()
    failures, none = counter(server, "failures"), counter(server, "moves", effort="none")
    full = counter(server, "moves", effort="full")
    puppet.order("raise" if fault == "raise" else "wait")
    if fault == "hang":
        monkeypatch.setattr(parent, "_HANG_SECONDS", 0.2)
    table = with_a_person(server)
    if fault == "crash":
        os.kill(wait_until(lambda: puppet.thoughts)[0][0], signal.SIGKILL)
    wait_until(lambda: move_number(table) > 1)
    game, recent, action = next(choices(server, table))
    assert action == bots.stand_in_move(game, recent).action
    assert failures() and none()
    assert "expert" in caplog.text and "the secret [" not in caplog.text and "the secret (" not in caplog.text

    monkeypatch.setattr(parent, "_HANG_SECONDS", 10**3)
    puppet.order("")
    with_a_person(server)
    wait_until(full)


def test_a_thought_that_takes_too_long_is_not_waited_for(puppet, serve, monkeypatch):
    monkeypatch.setattr(experts, "_PATIENCE_SECONDS", 0.2)
    server = serve()
    puppet.order("wait")
    ended(experts_table(server))
    assert len(puppet.thoughts) <= 1


def test_the_process_starts_when_needed_and_dies_with_its_worker(database_url):
    def thinkers():
        family = psutil.Process(server.pid).children(recursive=True)
        return [one for one in family if "service.experts.child" in one.cmdline()]

    with Process(database_url, flags=["--workers", 2]) as server:
        assert not thinkers()
        experts_table(server, "manni")
        wait_until(lambda: metric(server, "croupier_expert_seconds_count"))
        thinker = thinkers()[0]
        thinker.parent().kill()
        wait_until(lambda: not is_alive(thinker.pid))
