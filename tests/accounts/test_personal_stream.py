"""One stream for a person."""

import asyncio
import random
from contextlib import ExitStack

import pytest

from service.live import turn_notifier
from tests.accounts.listening import all_so_far, assert_closes, heard, play_by_stream, told, until
from tests.api.helpers import new_auditor, new_game
from tests.support.api import HttpTable, ok, problem, register
from tests.support.database import sql
from tests.support.feed import feed_of, present
from tests.support.servers import Process, wait_until
from tests.support.signing import SigningHttpTable

STREAM = "/v1/players/me/stream"


def without_id(messages):
    return [{name: value for name, value in one.items() if name != "id"} for one in messages]


def started(node, *others, **settings):
    table = HttpTable(node, **settings)
    for each in (node, *others):
        present(table.players[0].at(each))
    return table


def pass_the_turn(table):
    """A player may have several moves in a row."""
    mover = table.turn()[0]
    while table.turn()[0] is mover:
        table.move()


@pytest.fixture
def no_poll(monkeypatch):
    monkeypatch.setattr(turn_notifier, "_LOOK_BACK_MS", -60_000)


def test_a_turn_on_this_node_is_told_from_memory(node, no_poll, no_sweep):
    play_by_stream(started(node), node, 20)


def test_a_turn_on_another_node_is_told_by_its_notification(node, other_node, no_poll, no_sweep):
    play_by_stream(started(node, other_node), other_node, 10)


def test_or_by_the_poll_if_the_notification_is_lost(node, other_node, lost_notifications, no_sweep):
    play_by_stream(started(node, other_node), other_node, 5)


def test_or_by_the_sweep_if_the_commit_was_too_slow_for_the_poll(
    node, other_node, lost_notifications, no_poll
):
    table = started(node, other_node)
    with ExitStack() as stack:
        streams = {one: stack.enter_context(one.at(other_node).own_stream()) for one in table.players}
        pass_the_turn(table)
        assert heard(streams[table.turn()[0]])["event_id"] == table.game()["event_id"]


def test_a_turn_is_sent_again_on_each_connect_while_it_holds(node):
    table = started(node)
    mover, began = table.turn()[0], table.game()["event_id"]
    at = ok(mover.get(f"/v1/events/{began}"))["at"]
    turn = {"type": "your_turn", "game_id": table.id, "event_id": began, "at": at, "ruleset": "manni"}
    turn["deadline"] = table.game()["turn"]["deadline"]
    with mover.own_stream() as messages:
        first = heard(messages)
        ok(mover.post(f"/v1/events/{began}/disputes", {"claim": "An event within the turn."}), 201)
        [opened] = all_so_far(mover, messages)
    assert without_id([first]) == [turn] and opened["type"] == "dispute_opened"
    with mover.own_stream(opened["id"]) as messages:
        assert without_id([heard(messages)]) == [turn]
    pass_the_turn(table)
    with mover.own_stream() as messages:
        assert all_so_far(mover, messages) == []


def test_a_resigned_seat_is_asked_for_nothing(node):
    table = started(node)
    mover = table.turn()[0]
    ok(mover.post(f"{table.path}/resignation"))
    with mover.own_stream() as messages:
        assert all_so_far(mover, messages) == []


def test_a_seed_is_awaited_from_each_sealed_seat_until_it_is_revealed(
    node, other_node, lost_notifications, no_sweep
):
    table = SigningHttpTable(node, signing=[0, 1], seated=2)
    ann, ben, plain = table.players
    present(ann)
    with ann.own_stream() as here, ben.at(other_node).own_stream() as there:
        closed = table.sit(2)
        for messages in (here, there):
            awaited = heard(messages)
            assert (awaited["type"], awaited["event_id"]) == ("seed_awaited", closed["event_id"])
        ok(ann.reveal(closed))
        assert all_so_far(ben, there) == []
    for player, expected in ((ann, []), (ben, [("seed_awaited", table.id)]), (plain, [])):
        with player.own_stream() as messages:
            assert told(all_so_far(player, messages)) == expected


@pytest.mark.parametrize("answer", [("POST", "seats"), ("DELETE", "seats/me")], ids=["accepted", "declined"])
def test_an_invitation_is_told_until_it_is_answered(node, other_node, lost_notifications, no_sweep, answer):
    host, guest, (method, path) = register(node), register(node), answer
    with guest.own_stream() as here, guest.at(other_node).own_stream() as there:
        game = new_game(host, private=True, players=[None, guest.id, None])
        for messages in (here, there):
            assert until(messages, "invited")[-1]["event_id"] == f"{game['id']}.1"
    present(guest)
    with guest.own_stream() as messages:
        assert told(all_so_far(guest, messages)) == [("invited", game["id"])]
    ok(guest.request(method, f"/v1/games/{game['id']}/{path}"))
    for player in (guest, host):
        with player.own_stream() as messages:
            assert all_so_far(player, messages) == []


def test_any_id_resumes_without_losing_or_repeating_a_milestone(node, other_node):
    table, rng = started(node), random.Random(1)
    me = table.turn()[0]
    with me.own_stream() as messages:
        opening, state = next(messages), heard(messages)
    assert opening.keys() == {"id"} and state["type"] == "your_turn"
    made = [new_game(me, private=True)["id"] for _ in range(8)]
    for last in (opening["id"], state["id"]):
        got = []
        while len(got) < len(made):
            with me.at(rng.choice([node, other_node])).own_stream(last) as messages:
                for _ in range(min(rng.randint(1, 3), len(made) - len(got) + 1)):
                    message = heard(messages)
                    last = message["id"]
                    got += [message] if message["type"] != "your_turn" else []
        assert without_id(got) == [one for one in feed_of(me) if one["game_id"] in made]


def test_a_long_backlog_arrives_whole(node, monkeypatch):
    monkeypatch.setattr("service.features.feed.service._MILESTONES_IN_A_READ", 2)
    me = register(node)
    before, made = present(me), [new_game(me)["id"] for _ in range(7)]
    with me.own_stream(before) as messages:
        assert told(all_so_far(me, messages)) == [("game_created", one) for one in made]


def test_nothing_is_missed_when_the_node_dies(node):
    with Process(node.database_url) as doomed:
        table = started(doomed)
        with ExitStack() as stack:
            last = {one.id: next(stack.enter_context(one.own_stream()))["id"] for one in table.players}
        pass_the_turn(table)
        following = table.turn()[0]
        made = new_game(following)["id"]
        doomed.kill()
    following = following.at(node)
    with following.own_stream(last[following.id]) as messages:
        assert told(all_so_far(following, messages)) == [("your_turn", table.id), ("game_created", made)]


def test_nobody_hears_of_other_peoples_games_and_an_auditor_only_of_disputes(node):
    stranger, auditor = register(node), new_auditor(node)
    with stranger.own_stream() as overheard, auditor.own_stream() as audited:
        for private in (True, False):
            table = HttpTable(node, private=private).play(2)
            dispute = ok(table.players[0].post(f"/v1/events/{table.id}.2/disputes", {"claim": "No."}), 201)
            assert heard(audited)["dispute_id"] == dispute["id"]
        assert all_so_far(stranger, overheard) == []


def test_one_who_has_left_a_private_table_hears_no_more_of_it(node):
    table = started(node, private=True, seated=2)
    leaver = table.players[1]
    with leaver.own_stream() as messages:
        ok(leaver.delete(f"{table.path}/seats/me"))
        ok(table.players[0].post(f"{table.path}/bots"))
        assert all_so_far(leaver, messages) == []


def test_other_peoples_moves_cause_no_read_for_a_stream(node, other_node, no_sweep, monkeypatch):
    table, reads = started(node), []
    notifiers = [each.app.state.node.turn_notifier for each in (node, other_node)]
    with ExitStack() as stack:
        for each, notifier in zip((node, other_node), notifiers, strict=True):
            stack.enter_context(register(each).own_stream())
            monkeypatch.setattr(notifier._reads, "submit", reads.append)
        wait_until(lambda: notifiers[1]._polled_at)  # The first poll sets this before it has an answer.
        table.play(10)
        ended = other_node.app.state.node.clock()
        wait_until(lambda: (notifiers[1]._polled_at or 0) > ended)
        assert notifiers[1]._last_polled == set()
    assert reads == []


def test_an_inbox_forgets_prompts_that_no_longer_hold(node):
    table = started(node)
    mover, keeper = table.turn()[0], node.app.state.node.turn_notifier
    with mover.own_stream() as messages:
        until(messages, "your_turn")
        pass_the_turn(table)
        asyncio.run_coroutine_threadsafe(keeper.refresh([mover.id]), node.loop).result()
        assert [inbox.known for inbox in keeper._inboxes[mover.id]] == [{}]
    wait_until(lambda: mover.id not in keeper._inboxes)


def test_an_id_that_is_no_cursor_or_was_lost_with_a_backup_is_refused(node):
    me = register(node)
    for bad in ("now", "0", "ab" * 40):
        refused = problem(me.request("GET", STREAM, headers={"Last-Event-ID": bad}), 400, "bad_cursor")
        assert "Last-Event-ID" in refused["detail"]
    with me.own_stream() as messages:
        new_game(me)
        last = heard(messages)["id"]
        sql(node, "UPDATE feed SET placed_at = placed_at + interval '1 second'")
        assert_closes(messages)
    problem(me.request("GET", STREAM, headers={"Last-Event-ID": last}), 409, "cursor_lost")
