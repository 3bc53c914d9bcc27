"""`GET /v1/feed`: what it holds, for whom, and how one waits for it."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from service.eventstore import feed_queries as feed
from service.settings import Limits
from tests.api.helpers import bots_only, ended, meanwhile, new_auditor, new_game, watchers
from tests.support.api import Caller, HttpTable, ok, problem, register
from tests.support.database import sql
from tests.support.feed import assert_feed_matches_logs, feed_of, present, read_on, told
from tests.support.servers import wait_until


def types(caller, game_id, cursor=""):
    return [kind for kind, _ in told(feed_of(caller, cursor), game_id)]


def test_it_holds_each_milestone_once_and_in_order_whatever_the_pages(serve):
    node = serve()
    auditor, table = new_auditor(node), HttpTable(node).play()
    for seq, outcome in ((5, "dismissed"), (6, "voided"), (7, "voided")):
        dispute = ok(table.players[1].post(f"/v1/events/{table.id}.{seq}/disputes", {"claim": "No."}), 201)
        ok(auditor.put(f"/v1/disputes/{dispute['id']}/resolution", {"outcome": outcome, "note": ""}))
    cancelled = HttpTable(node, "mamma_mia", 2, seated=1)
    ok(cancelled.players[0].post(f"{cancelled.path}/cancellation"))

    items = assert_feed_matches_logs(Caller(node), [table.id, cancelled.id])

    assert types(auditor, table.id) == [
        *("game_created", "game_started", "game_finished"),
        *("dispute_opened", "dispute_resolved") * 2,
        *("game_voided", "dispute_opened", "dispute_resolved"),
    ]
    resolution = table.players[0].all(f"{table.path}/events")[-1]
    assert [item for item in items if item["game_id"] == table.id][-1] == {
        "type": "dispute_resolved",
        "game_id": table.id,
        "event_id": resolution["id"],
        "at": resolution["at"],
        "ruleset": "manni",
        "dispute_id": dispute["id"],
    }
    assert all(("dispute_id" in item) == item["type"].startswith("dispute_") for item in items)
    for limit in (1, 5, len(items)):
        assert feed_of(table.players[0], limit=limit) == items


def test_now_starts_after_everything_so_far(server):
    player = register(server)
    earlier = new_game(player)["id"]
    cursor = present(player)
    later = new_game(player)["id"]

    assert (types(player, earlier, cursor), types(player, later, cursor)) == ([], ["game_created"])


def test_a_private_game_shows_to_those_who_may_see_it_at_the_time_of_reading(server):
    start = present(Caller(server))
    table, other = HttpTable(server, private=True, seated=0), HttpTable(server, private=True, seated=0)
    creator, guest, _ = table.players

    def sees(caller):
        """At once, with no time for the feed's index of members to catch up."""
        listed = told(read_on(caller, start)[0], table.id) != []
        assert listed == caller.get(table.path).is_success
        return listed

    after_creation = present(guest)
    assert sees(creator)
    assert sees(new_auditor(server))
    assert sees(Caller(server, headers={"Invite": table.invite}))
    for stranger in (guest, Caller(server), Caller(server, headers={"Invite": other.invite})):
        assert not sees(stranger)
    for settle in (lambda: None, lambda: present(guest)):
        table.sit(1)
        settle()
        assert sees(guest)
        assert read_on(guest, after_creation)[0] == []
        present(guest)
        assert guest.delete(f"{table.path}/seats/me").is_success
        settle()
        assert not sees(guest)


def test_a_cursor_tells_a_stranger_nothing_of_private_games(serve):
    node = serve()
    stranger, player = Caller(node), register(node)
    new_game(player)
    cursor = present(stranger)
    assert present(stranger) != cursor, "it would then change just when something private happens"

    new_game(player, private=True)

    assert len(present(stranger)) == len(cursor)
    assert ok(stranger.get("/v1/feed", cursor=cursor)) == {"items": [], "next": cursor}


@pytest.mark.parametrize("cursor", ["1", "NOW", "00" * 40, "ab", "é", "\0"])
def test_a_made_up_cursor_is_refused(server, cursor):
    problem(Caller(server).get("/v1/feed", cursor=cursor), 400, "bad_cursor")


def test_a_cursor_from_after_a_restored_backup_is_refused_even_once_its_place_is_given_again(serve):
    node = serve()
    player = register(node)
    kept = new_game(player)["id"]
    before = present(player)
    new_game(player)
    after = present(player)
    node.stop()
    sql(node, "DELETE FROM feed WHERE game_id <> %s", kept)
    sql(node, "DELETE FROM feed_members WHERE game_id <> %s", kept)
    node.start()

    problem(player.get("/v1/feed", cursor=after), 409, "cursor_lost")
    new = new_game(player)["id"]

    assert [item["game_id"] for item in feed_of(player, before)] == [new]
    for wait in (0, 5):
        problem(player.get("/v1/feed", cursor=after, wait=wait), 409, "cursor_lost")


def test_long_polls_get_what_each_may_see_and_ask_the_database_nothing(serve, monkeypatch):
    node, other_node = serve(pool_size=2), serve()
    owner, player, auditor = register(other_node), register(node), new_auditor(node)
    new_game(owner)
    cursor = present(player)
    reads, read = [], feed.read
    monkeypatch.setattr(feed, "read", lambda *given: reads.append(given) or read(*given))

    def poll(caller):
        return ok(caller.at(node).get("/v1/feed", cursor=cursor, wait=30))["items"]

    with ThreadPoolExecutor(32) as threads:
        insiders = [threads.submit(poll, caller) for caller in (owner, auditor)]
        strangers = [threads.submit(poll, caller) for caller in [player, Caller(node)] * 15]
        wait_until(lambda: watchers(node) == 32)
        private = new_game(owner, private=True)["id"]
        assert {item["game_id"] for poll in insiders for item in poll.result()} == {private}
        public = new_game(owner)["id"]
        assert [[item["game_id"] for item in poll.result()] for poll in strangers] == [[public]] * 30

    assert len(reads) == 2, "one for each milestone"


def test_a_long_poll_ends_with_its_time_its_token_or_its_node_and_counts_as_a_stream(serve):
    node = serve(limits=Limits(streams=1))
    player, spectator = register(node), Caller(node)
    cursor = present(player)
    nothing = {"items": [], "next": cursor}
    assert ok(player.get("/v1/feed", cursor=cursor, wait=0.05)) == nothing

    with (
        meanwhile(player.get, "/v1/feed", cursor=cursor, wait=30) as by_token,
        meanwhile(spectator.get, "/v1/feed", cursor=cursor, wait=30) as anonymous,
    ):
        wait_until(lambda: watchers(node) == 2)
        problem(player.get("/v1/feed", wait=1), 429, "too_many_streams")
        assert player.delete("/v1/players/me").is_success
        problem(by_token.result(10), 401)
        node.stop()
        assert ok(anonymous.result(10)) == nothing


def test_the_milestones_of_bots_need_no_request_to_be_placed(serve):
    node = serve()
    table, fill = bots_only(node)
    fill()
    ended(table)

    wait_until(lambda: len(read_on(Caller(node))[0]) == 3)
