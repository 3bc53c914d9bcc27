"""Limits count for each of an app's players, and for the whole app. And who may register."""

import asyncio
from contextlib import ExitStack

import pytest

from service.errors import OverLimit
from service.http.app_queues import MOST_WAITING, AppQueues
from service.settings import Limits, Settings
from tests.api.helpers import together
from tests.apps.helpers import ME, PLAYERS, game_of
from tests.disputes.house import operate
from tests.support.api import Caller, add_app, ok, problem
from tests.support.servers import PATIENCE, InThread


def serving(node, **settings):
    return InThread(Settings(database_url=node.database_url, data_dir=node.data_dir, pool_size=4, **settings))


@pytest.fixture(scope="module")
def club(node):
    limits = Limits(streams=1, open_games=1, registrations=1, audits=1, app_factor=3)
    with serving(node, limits=limits, registration="closed") as running:
        yield running


@pytest.fixture
def members(node, club, request):
    app = add_app(node, request.node.name)
    return [app.player(str(number)).at(club) for number in range(4)]


def test_streams(members):
    with ExitStack() as streams:
        streams.enter_context(members[0].own_stream())
        assert "A caller" in problem(members[0].get(f"{ME}/stream"), 429, "too_many_streams")["detail"]
        for member in members[1:3]:
            streams.enter_context(member.own_stream())
        assert "An app" in problem(members[3].get(f"{ME}/stream"), 429, "too_many_streams")["detail"]


def test_games(members):
    statuses = [member.post("/v1/games", {"ruleset": "manni"}).status_code for member in members]
    assert statuses == [201, 201, 201, 429]


def test_audits(members):
    def audit(member):
        return member.post("/v1/audits", {"export": {}}).status_code

    assert list(map(audit, [members[0], *members])) == [400, 429, 400, 400, 429]


def test_disputes_count_with_audits(node, members):
    table = game_of(*(member.at(node) for member in members[:2]))

    def dispute(member):
        return member.post(f"/v1/events/{table.id}.1/disputes", {"claim": "Odd."})

    ok(dispute(members[0]), 201)
    audits = [members[number].post("/v1/audits", {"export": {}}).status_code for number in (0, 2, 3)]
    assert audits == [429, 400, 400]
    assert "An app" in problem(dispute(members[1]), 429, "too_many_audits")["detail"]


def test_only_new_players_count_as_registrations(club):
    app = add_app(club, "Growing")
    for external_id in "abcabc":
        app.player(external_id)

    problem(app.put(f"{PLAYERS}/d", {"name": "D"}), 429, "too_many_registrations")
    add_app(club, "Another").player("d")


def test_past_an_apps_rate_its_requests_are_refused_and_nobody_elses(node, members):
    rival = add_app(node, "Rival").player("ada")
    with serving(node, limits=Limits(app_rate=1)) as slow:
        replies = together([lambda one=one: one.at(slow).get(ME) for one in members * 12])
        ok(rival.at(slow).get(ME))

    refused = [problem(reply, 429, "too_many_requests") for reply in replies if reply.status_code != 200]
    assert 10 <= len(replies) - len(refused) < len(replies)
    assert all("An app" in one["detail"] for one in refused)


def test_an_apps_queue_is_bounded_and_served_in_batches_that_no_stuck_request_holds_up():
    async def scene():
        queues = AppQueues()
        _stuck, *waiting = (queues.join("app") for _ in range(MOST_WAITING + 1))
        with pytest.raises(OverLimit):
            queues.join("app")
        assert queues.join("rival").admitted.is_set()

        await waiting[0].admitted.wait()
        assert 1 < sum(ticket.admitted.is_set() for ticket in waiting) < 100
        for ticket in waiting:
            await ticket.admitted.wait()
            ticket.finish()

    asyncio.run(asyncio.wait_for(scene(), PATIENCE))


def test_an_app_goes_unqueued_only_while_it_has_a_quiet_node_to_itself():
    queues = AppQueues()
    assert [queues.are_needed(under_way) for under_way in (1, 2, 100)] == [False, False, True]
    queues.note_other_request()
    assert queues.are_needed(1)


def test_with_closed_registration_only_the_operator_and_apps_make_players(node, club, members):
    added = Caller(club, operate(club, "player", "add", "Ada").stdout.strip())

    assert ok(added.get(ME)).items() >= {"name": "Ada", "role": "player", "scope": "account"}.items()
    for caller in (Caller(club), added, members[0], add_app(club, "Club")):
        problem(caller.post("/v1/players", {"name": "Bo"}), 403, "registration_closed")
    answers = [ok(Caller(server).get("/v1/players/registration")) for server in (node, club)]
    assert answers == [{"open": True}, {"open": False}]
