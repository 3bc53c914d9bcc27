"""An app's webhook, on one node."""

import asyncio
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from unittest.mock import Mock

import pytest

from service.features.apps import service as apps
from service.features.notifications import delivery, sender, transport
from service.features.notifications.messages import Webhook
from service.features.notifications.service import check_webhook_url
from tests.notifications.receivers import Hook, on_database
from tests.notifications.tables import Table, members
from tests.support.api import ok, operate, register, scrape
from tests.support.servers import PATIENCE, wait_until

PROMPTS = ("your_turn", "seed_awaited", "invited", "deadline_near")


def milestones(messages):
    return [one["type"] for one in messages if one["type"] not in PROMPTS]


def settle(hook):
    """Waits until the sender has dealt with everything that came before, for any app."""
    marker = Table([hook.app.player("marker")], seated=0)
    hook.wait_for("game_created", game_id=marker.id)


def test_an_app_hears_of_its_own_players_turns_and_milestones_and_of_nobody_elses(node, receiver, hook):
    rival = Hook(node, receiver)
    mine, theirs, stranger = hook.app.player("ada/é"), rival.app.player("bo"), register(node)
    table = Table([mine, theirs, stranger], private=True)
    turns = []
    while len(turns) < 3:
        if table.turn()[0] is mine:
            game = table.game()
            [told] = hook.wait_for("your_turn", event_id=game["event_id"])
            assert told["deadline"] == game["turn"]["deadline"]
            turns.append(told)
        table.move()
    table.play()
    hook.wait_for("game_finished")
    rival.wait_for("game_finished")

    heard = hook.messages()
    assert milestones(heard) == ["game_created", "game_started", "game_finished"]
    assert {(one["player_id"], one["external_id"]) for one in heard} == {(mine.id, "ada/é")}
    assert {(one["player_id"], one["external_id"]) for one in rival.messages()} == {(theirs.id, "bo")}
    assert len({one["id"] for one in heard}) == len(heard)
    assert " ".join(turns[0]) == "type game_id event_id at ruleset deadline player_id external_id id"


def test_invitations_and_news_of_seats_come_too(hook):
    host, guest, sitter = members(hook.app)
    table = Table([host, sitter], seated=2, players=[None, None, guest.id])
    hook.wait_for("invited", player_id=guest.id)
    ok(host.delete(f"{table.path}/seats/1"))
    [removed] = hook.wait_for("removed_from_table")
    assert removed["player_id"] == sitter.id


def test_a_refused_milestone_keeps_its_id_and_holds_up_only_its_own_games_milestones(hook):
    players = members(hook.app)
    stuck = Table(players, seated=0, seats=3)

    def refuse_creation(body):
        message = json.loads(body)
        return 500 if (message["type"], message["game_id"]) == ("game_created", stuck.id) else 200

    hook.answer(refuse_creation)
    for seat in range(3):
        stuck.sit(seat)
    other = Table(players)
    hook.wait_for("game_started", 3, game_id=other.id)
    hook.wait_for("your_turn", game_id=stuck.id)
    refused = hook.wait_for("game_created", 2, accepted=False)
    assert not hook.messages("game_started", game_id=stuck.id)

    hook.answer(200)
    hook.wait_for("game_started", 3, game_id=stuck.id)
    assert {one["id"] for one in refused} <= {one["id"] for one in hook.messages("game_created")}


def test_a_prompt_is_retried_only_while_it_holds(node, hook):
    hook.answer(503)
    mine = hook.app.player("ada")
    kept, answered = (Table([register(node)], seated=1, players=[None, mine.id, None]) for _ in range(2))
    [first, *_] = hook.wait_for("invited", 2, accepted=False, game_id=kept.id)
    hook.wait_for("invited", accepted=False, game_id=answered.id)
    ok(mine.post(f"{answered.path}/seats", {"seed": "00" * 32}))
    tries = len(hook.messages("invited", accepted=False, game_id=kept.id))
    hook.wait_for("invited", tries + 2, accepted=False, game_id=kept.id)

    hook.answer(200)
    hook.wait_for("invited")
    settle(hook)
    assert hook.messages("invited") == [first]


@pytest.mark.parametrize("status", [307, 410])
def test_a_redirect_or_a_410_is_a_failure(receiver, hook, status):
    hook.answer(status)
    Table(members(hook.app), seated=0)
    hook.wait_for("game_created", 2, accepted=False)
    assert not receiver.at(f"{hook.path}/moved")


def test_retries_have_jitter_within_their_bounds(monkeypatch):
    monkeypatch.setattr(delivery, "FIRST_RETRY_SECONDS", 1)
    for failures, least, most in ((4, 6, 8), (5_000, 450, 600)):
        waits = {delivery.retry_seconds(failures, 0) for _ in range(50)}
        assert len(waits) > 1 and least <= min(waits) and max(waits) <= most
    assert [delivery.retry_seconds(1, asked) for asked in (0, 30, 10**9)] == [1, 30, 600]


def test_a_changed_account_does_not_make_the_sender_go_through_all_recipients(monkeypatch):
    stored = [Webhook(app, f"{app}{n}", 0, "", b"", "") for app in "ab" for n in range(2)]

    class NeverScanned(dict):
        items = keys = values = __iter__ = None

    database, read_recipients = object(), sender.queries.recipients

    async def recipients(asked, ids):
        if asked is not database:  # A node of another test is running.
            return await read_recipients(asked, ids)
        return [one for one in stored if ids is None or {one.id, one.player_id} & ids]

    async def check():
        session = sender._Session(Mock(database=database), "holder", 0, set(), Mock())
        known = session._recipients = NeverScanned()
        await session._read_recipients(None)
        del stored[:3]  # The webhook `a` is turned off, and the player `b0` is banned.
        await session._read_recipients({"a", "b0", "stranger"})
        assert len(known) == 1 and "b1" in known

    monkeypatch.setattr(sender.queries, "recipients", recipients)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, check()).result()


def test_retry_after_is_seconds_or_a_date():
    assert transport.seconds_to_wait("120") == 120
    assert 60 < transport.seconds_to_wait(formatdate(time.time() + 120, usegmt=True)) <= 120
    for useless in ("", "soon", "-1", "Sun, 06 Nov 1994 08:49:37 GMT", "Sun, 06 Nov 99999 08:49:37 GMT"):
        assert transport.seconds_to_wait(useless) == 0


def test_a_receiver_that_hangs_gets_few_requests_and_delays_nobody(node, receiver, hook, monkeypatch):
    monkeypatch.setattr(delivery, "REQUESTS_AT_ONCE", 2)
    slow, release, hanging = Hook(node, receiver), threading.Event(), []
    slow.answer(lambda body: hanging.append(body) or (release.wait(PATIENCE) and 200))
    try:
        tables = [Table([slow.app.player("a"), hook.app.player("b"), register(node)]) for _ in range(3)]
        wait_until(lambda: len(hanging) == 2)
        tables[0].play(6)
        hook.wait_for("game_started", 3)
        assert len(hanging) == 2
    finally:
        release.set()
    slow.wait_for("game_started", 3)


def test_a_receiver_that_never_answers_times_out(new_node, receiver, monkeypatch):
    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.1)
    with new_node() as node, socket.create_server(("127.0.0.1", 0)) as deaf:
        hook = Hook(node, receiver)
        hook.set(f"http://127.0.0.1:{deaf.getsockname()[1]}/")
        Table(members(hook.app), seated=0)
        assert wait_until(lambda: hook.status().last_error) == "timed out"


def test_the_operator_sees_a_dead_receivers_bounded_backlog_and_points_it_elsewhere(node, hook, monkeypatch):
    monkeypatch.setattr(delivery, "LARGEST_WEBHOOK_BACKLOG", 3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hook.set(f"http://127.0.0.1:{closed.getsockname()[1]}/")
        tables = [Table([hook.app.player("ada")], seated=0) for _ in range(5)]
        wait_until(lambda: hook.status()[3:6] == (3, 2, "could not connect"))
        assert (
            "backlog: 3  dropped: 2  last error: could not connect (" in operate(node, "app", "list").stdout
        )
        wait_until(lambda: f'croupier_webhook_backlog{{app="{hook.name}"}} 3.0' in scrape(node))
        assert f'timestamp_seconds{{app="{hook.name}",error="could not connect"}}' in scrape(node)

        hook.secret = operate(node, "app", "webhook", hook.name, hook.url).stdout.strip()
    assert {one["game_id"] for one in hook.wait_for("game_created", 3)} == {one.id for one in tables[2:]}
    wait_until(lambda: hook.status().backlog == 0)
    assert operate(node, "app", "webhook", hook.name, "--off").returncode == 0
    assert hook.status() is None


def test_a_milestone_is_given_up_after_a_day(hook, clock):
    hook.answer(500)
    Table(members(hook.app), seated=0)
    hook.wait_for("game_created", accepted=False)
    clock.skip(24 * 3600 + 1)
    wait_until(lambda: hook.status()[3:6] == (0, 1, "HTTP 500"))


def test_an_erased_players_waiting_messages_are_never_sent(hook):
    hook.answer(500)
    gone, stays = hook.app.player("gone"), hook.app.player("stays")
    Table([gone], seated=0)
    hook.wait_for("game_created", accepted=False)
    ok(gone.delete("/v1/players/me"), 204)
    wait_until(lambda: hook.status().backlog == 0)
    hook.answer(200)
    Table([stays], seated=0)
    assert [one["external_id"] for one in hook.wait_for("game_created")] == ["stays"]


@pytest.mark.parametrize("ending", ["revoke", "off"])
def test_nothing_is_sent_after_its_end(node, receiver, hook, ending):
    ended = Hook(node, receiver)
    ended.answer(500)
    ada = ended.app.player("ada")  # Without a reservation, she might sit down too late for `game_created`.
    table = Table([register(node), ada], seated=2, players=[None, ada.id, None])
    ended.wait_for("game_created", accepted=False)
    on_database(node, apps.revoke, ended.app.id) if ending == "revoke" else ended.set(None)
    settle(hook)
    ended.answer(200)
    ok(table.players[0].post(f"{table.path}/cancellation"))
    settle(hook)
    assert not ended.messages() and ended.status() is None


@pytest.mark.parametrize(
    "url",
    [
        "",
        "host/path",
        "ftp://host/",
        "http://",
        "http://a:b@host/",
        "http://host/a b",
        "http://hé/",
        "http://a..b/",
        "http://host:99999/",
        "http://host/#part",
        "http://[::1/",
    ],
)
def test_a_malformed_url_is_refused(url):
    with pytest.raises(ValueError):
        check_webhook_url(url)
