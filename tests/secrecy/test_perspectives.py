"""Who may use which eyes when, and where the seeds do not go."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.contract.document import OPERATIONS
from tests.disputes.house import (
    dispute,
    events_of,
    every_game,
    new_auditor,
    node_on,
    resolve,
    short_game,
    table_for,
)
from tests.support import api
from tests.support.api import Caller, problem, register
from tests.support.database import sql
from tests.support.routes import operations

READS = [operation for operation in operations() if operation.method == "GET"]
TAKE_EYES = [
    read.path
    for read in READS
    if "as" in (each["name"] for each in OPERATIONS[read.id].get("parameters", ()))
]
ALL_EYES = ("spectator", "seat:0", "seat:1", "all")
DEAL = 5
every_route = pytest.mark.parametrize("route", TAKE_EYES)


def path_of(route, table, seq=DEAL):
    return route.format(game_id=table.id, event_id=f"{table.id}.{seq}")


def ok(reply, *status):
    """A transcript is not JSON."""
    is_text = reply.is_success and reply.headers["content-type"].startswith("text/plain")
    return reply.text if is_text else api.ok(reply, *status)


def looks(table):
    return [event["auditor_id"] for event in events_of(table) if event["type"] == "secrets_viewed"]


def test_the_routes_that_take_eyes_are_found():
    assert len(TAKE_EYES) >= 5


@every_route
def test_until_the_end_a_player_has_only_their_own_eyes_and_a_spectators(node, route):
    table = short_game(node)
    path = path_of(route, table)
    callers = {table.players[0]: "seat:0", table.players[1]: "seat:1"}
    for caller, own in (callers | dict.fromkeys([register(node), Caller(node)], "spectator")).items():
        assert ok(caller.get(path)) == ok(caller.get(path, as_=own))
        assert ok(caller.get(path, as_="spectator")) == ok(Caller(node).get(path))
        for eyes in {*ALL_EYES, "seat:9"} - {own, "spectator"}:
            problem(caller.get(path, as_=eyes), 403, "eyes_not_allowed")
    ok(table.players[0].post(f"{table.path}/resignation"))
    problem(table.players[0].get(path, as_="seat:1"), 403, "eyes_not_allowed")


@every_route
def test_after_the_end_whoever_may_see_the_game_has_any_eyes(node, auditor, route):
    table = short_game(node, private=True).play()
    path, guest = path_of(route, table), Caller(node, headers={"Invite": table.invite})
    assert len({repr(ok(guest.get(path, as_=eyes))) for eyes in ALL_EYES}) == len(ALL_EYES)
    for eyes in ALL_EYES:
        assert ok(auditor.get(path, as_=eyes)) == ok(guest.get(path, as_=eyes))
        problem(Caller(node).get(path, as_=eyes), 404, "game_not_found")
    assert looks(table) == []
    problem(guest.get(path, as_="seat:2"), 422, "no_such_seat")
    for nonsense in ("seat:-1", "seat:", "ALL", "all\n", "seat:1\n", "seat:\u0661"):
        assert guest.get(path, as_=nonsense).status_code in (400, 422)


@every_route
@pytest.mark.parametrize("eyes", ["seat:1", "all"])
def test_an_auditors_first_look_is_one_event_in_the_log_by_the_time_of_the_answer(node, auditor, route, eyes):
    table = short_game(node)
    path = path_of(route, table)
    assert ok(auditor.get(path)) == ok(auditor.get(path, as_="spectator")) == ok(Caller(node).get(path))
    problem(auditor.get(path, as_="seat:2"), 422)
    assert looks(table) == []
    secret = ok(auditor.get(path, as_=eyes))
    assert looks(table) == [auditor.id]
    assert secret != ok(auditor.get(path))
    assert ok(auditor.get(path, as_=eyes)) == secret
    assert looks(table) == [auditor.id]


def test_a_look_that_cannot_be_committed_gets_no_answer(node, auditor):
    table = short_game(node)
    sql(node, f"ALTER TABLE events ADD CONSTRAINT frozen CHECK (game_id <> '{table.id}') NOT VALID")
    try:
        for route in TAKE_EYES:
            problem(auditor.get(path_of(route, table), as_="all"), 503)
    finally:
        sql(node, "ALTER TABLE events DROP CONSTRAINT frozen")


def test_looks_at_the_same_time_on_two_nodes_give_one_event_for_each_auditor(node, auditor):
    table, auditors = short_game(node), [auditor, new_auditor(node)]
    with node_on(node.database_url, node.data_dir) as other, ThreadPoolExecutor(12) as pool:
        callers = [caller.at(where) for caller in auditors for where in (node, other)] * 6
        seen = list(pool.map(lambda caller: ok(caller.get(f"{table.path}/events", as_="all")), callers))
    assert sorted(looks(table)) == sorted(caller.id for caller in auditors)
    for caller, page in zip(callers, seen, strict=True):
        assert caller.id in [event.get("auditor_id") for event in page["items"]]


def test_a_long_poll_that_outlasts_the_deal_still_counts_as_a_look(node, auditor):
    table = short_game(node, seated=1)
    with ThreadPoolExecutor(1) as pool:
        poll = pool.submit(auditor.get, table.path, as_="all", after=f"{table.id}.2", wait=20)
        table.sit(1)
        assert all(ok(poll.result())["view"]["hands"])
    assert looks(table) == [auditor.id]


def everything_for(caller, table, dispute_id):
    """The bytes of every reply that the caller can get from a route that reads."""
    ids = {"game_id": table.id, "dispute_id": dispute_id, "ruleset": "manni", "round": 1}
    ids["player_id"] = table.players[0].id
    for read in READS:
        for seq in range(1, 8) if "{event_id}" in read.path else [1]:
            path = read.path.format(**ids, event_id=f"{table.id}.{seq}")
            if path.endswith("/stream"):
                with caller.stream(table.id, "0") as messages:
                    yield path, repr(next(messages))
                continue
            for query in ({}, {"as_": "all"}) if read.path in TAKE_EYES else ({},):
                reply = caller.get(path, **query)
                assert reply.status_code < 500
                yield path, f"{reply.headers.items()} {reply.text}"


@every_game
def test_no_route_gives_a_seed_before_the_end(node, auditor, setup):
    table = table_for(node, setup, private=True).play(setup.seat_count + 1)
    opened = ok(dispute(table, 1), 201)
    replies = [repr(opened), resolve(auditor, opened).text]
    guest = Caller(node, headers={"Invite": table.invite})
    for caller in (table.players[0], guest, auditor):
        replies += [text for _, text in everything_for(caller, table, opened["id"])]

    [(first,)] = sql(node, "SELECT body FROM events WHERE game_id = %s AND seq = 1", table.id)
    server_seed = first.decode().partition('"server_seed":"')[2][:64]
    seeds = [receipt["seed"] for receipt in table.receipts[: setup.seat_count]]
    assert len(bytes.fromhex(server_seed)) == 32
    assert not [seed for seed in (server_seed, *seeds) if seed in "".join(replies)]
    assert not [seed for seed in (server_seed, *seeds[:-1]) if seed in repr(table.receipts[len(seeds) - 1 :])]


@pytest.mark.parametrize("ending", ["finished", "cancelled"])
def test_every_ending_reveals_the_seeds_but_never_the_invite(node, ending):
    table = short_game(node, private=True, seated=2 if ending == "finished" else 1).play()
    if ending == "cancelled":
        ok(table.players[0].post(f"{table.path}/cancellation"))
    opened, guest = ok(dispute(table, 1), 201), Caller(node, headers={"Invite": table.invite})
    replies = dict(everything_for(guest, table, opened["id"]))
    assert table.game()["server_seed"] in replies[f"{table.path}/export"]
    assert table.receipts[0]["seed"] in replies[f"{table.path}/export"]
    assert table.invite not in "".join(replies.values())
