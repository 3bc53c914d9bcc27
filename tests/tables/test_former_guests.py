"""Whoever has left a private game, or was removed from it, learns nothing more of it (G-18)."""

import pytest

from service.eventstore import sequencing
from tests.api.helpers import first, meanwhile, new_auditor, new_game, players, watchers
from tests.support.api import Caller, ok, problem, register
from tests.support.database import sql
from tests.support.feed import feed_of, present, read_on, told
from tests.support.servers import croupier, wait_until
from tests.support.signing import SigningCaller
from tests.tables.helpers import path, sit, verified


def holding(caller, game):
    """The caller, sending the invite that this reply has."""
    return Caller(caller.server, caller.token, caller.id, {"Invite": game["invite"]})


def in_feed(caller, game):
    return [kind for kind, _ in told(read_on(caller)[0], game["id"])]


def test_removing_a_guest_replaces_the_invite_and_ends_all_that_it_opened(serve):
    server = serve()
    host, ann, bo, new_name = players(server, 4)
    game = new_game(host, private=True)
    old = holding(Caller(server), game)
    for guest in (ann, bo):
        sit(holding(guest, game), game)
    cursor = present(old)
    with (
        old.stream(game["id"]) as messages,
        meanwhile(old.get, path(game), after=f"{game['id']}.99", wait=30) as long_poll,
        meanwhile(old.get, "/v1/feed", cursor=cursor, wait=30) as feed_poll,
    ):
        first(messages)
        wait_until(lambda: watchers(server) == 3)
        replaced = ok(host.delete(path(game, "/seats/0")))
        assert [message for message in messages if message] == []
        problem(long_poll.result(10), 404, "game_not_found")
        problem(holding(new_name, game).post(path(game, "/seats")), 404, "game_not_found")
        cancelled = ok(host.post(path(game, "/cancellation")))
        public = new_game(host)
        assert [item["game_id"] for item in ok(feed_poll.result(10))["items"]] == [public["id"]]

    new = holding(Caller(server), replaced)
    assert game["invite"] != replaced["invite"] == cancelled["invite"]
    assert ok(holding(bo, game).get(path(game)))["you"] == 1
    assert new.all(path(game, "/events"))[-2]["invite_number"] == 1
    verified(new, game, replaced)
    for emptied in ("feed_members", "feed"):
        sql(server, f"TRUNCATE {emptied}")
        assert croupier("rebuild", "--database-url", server.database_url).returncode == 0
        assert (in_feed(old, game), in_feed(new, game)) == ([], ["game_created", "game_cancelled"])
        problem(old.get(path(game, "/export")), 404, "game_not_found")

    sql(server, "ALTER TABLE events DISABLE TRIGGER USER")
    sql(server, "UPDATE events SET body = 'junk' WHERE game_id = %s AND seq = 2", game["id"])
    uncached = serve()
    problem(old.at(uncached).get(path(game)), 404, "game_not_found")
    problem(new.at(uncached).get(path(game)), 409, "log_damaged")


def test_the_feed_follows_a_new_invite_even_before_its_index_does(serve, monkeypatch):
    server = serve()
    host, ann, bo = players(server, 3)
    replies = [game := new_game(host, private=True, players=[ann.id, bo.id, None])]
    present(host)

    async def sequence_nothing(_):
        return False

    with monkeypatch.context() as paused:
        paused.setattr(sequencing, "sequence_batch", sequence_nothing)
        replies += [ok(host.delete(path(game, f"/seats/{seat}"))) for seat in (0, 1)]
        assert [in_feed(holding(ann, reply), game) for reply in replies] == [[], [], ["game_created"]]
    assert [len(told(feed_of(holding(ann, reply)), game["id"])) for reply in replies] == [0, 0, 1]


def test_removing_a_bot_or_oneself_keeps_the_invite(server):
    host = register(server)
    game = new_game(host, private=True)
    sit(host, game)
    ok(host.post(path(game, "/bots"), {"seat": 1}))
    assert [ok(host.delete(path(game, f"/seats/{seat}")))["invite"] for seat in (0, 1)] == [
        game["invite"]
    ] * 2


@pytest.mark.parametrize("keyed", [True, False])
def test_a_junk_signature_gets_the_answer_for_a_game_that_does_not_exist(server, keyed):
    host, ann = players(server, 2)
    game = new_game(host, private=True, players=[ann.id, None, None])
    signer = SigningCaller(ann)
    sat = ok(signer.sit(game, sealed=False)) if keyed else sit(ann, game)

    def leave():
        if keyed:
            return signer.command(sat, {"type": "leave_seat"}, "DELETE", "seats/me")
        return ann.delete(path(game, "/seats/me"))

    left = ok(leave())
    sit(host, game)
    hidden = problem(register(server).delete(path(game, "/seats/me")), 404, "game_not_found")
    for seq in (1, left["seq"] + 1, 999):
        junk = {"Command-Signature": f"{seq}.{'0' * 128}"}
        assert problem(ann.request("DELETE", path(game, "/seats/me"), headers=junk), 404) == hidden
    assert ok(leave()) == left


def test_a_list_of_ones_own_disputes_does_not_tell_how_those_in_a_hidden_game_stand(server):
    host, ann = players(server, 2)
    hidden, shown = new_game(host, private=True, players=[ann.id, None, None]), new_game(host)
    opened = []
    for game in (hidden, shown):
        sit(ann, game)
        for seq in (1, 2):
            opened.append(
                ok(ann.post(f"/v1/events/{game['id']}.{seq}/disputes", {"claim": "Odd."}), 201)["id"]
            )
    ok(ann.delete(path(hidden, "/seats/me")))
    auditor = new_auditor(server)
    for dispute_id in opened[:2]:
        page = ok(ann.get("/v1/disputes", mine=True, status="open", limit=1))
        assert [one["id"] for one in page["items"]] == [opened[2]]
        ok(auditor.put(f"/v1/disputes/{dispute_id}/resolution", {"outcome": "upheld", "note": "So it is."}))
        assert ok(ann.get("/v1/disputes", mine=True, status="upheld", limit=1)) == {"items": [], "next": None}
    assert [one["id"] for one in ann.all("/v1/disputes", mine=True, limit=1)] == opened[2:]
