"""Seats that stay closed to strangers, reserving them again, and who is told (G-17)."""

import uuid

import pytest

from service.eventstore import quotas
from service.settings import Limits
from tests.accounts.listening import all_so_far, until
from tests.api.helpers import new_auditor, new_game, players
from tests.support.api import Caller, ok, problem, register
from tests.support.database import sql
from tests.support.feed import feed_of, present, told
from tests.support.servers import croupier
from tests.support.signing import SigningCaller
from tests.tables.helpers import ids, invite, path, sit, verified

NEWS = ("invitation_declined", "removed_from_table")


def reserve(host, game, seat, guest):
    return host.put(path(game, f"/reservations/{seat}"), {"player": guest and guest.id})


def news_of(player, messages):
    present(player)  # The test's clock stands still, so only this puts the news before the marker.
    return sorted(
        (one["type"], one["event_id"], one.get("declined_by"))
        for one in all_so_far(player, messages)
        if one["type"] in NEWS
    )


@pytest.mark.parametrize("how", ["declines", "stands up", "is uninvited", "is removed"])
def test_a_reserved_seat_stays_closed_until_the_creator_opens_it(server, how):
    host, ann, stranger = players(server, 3)
    game = invite(host, ann, host, None)
    ok(host.post(path(game, "/bots")))
    if how in ("stands up", "is removed"):
        sit(ann, game)
    left = (
        host.delete(path(game, "/seats/0")) if how.startswith("is") else ann.delete(path(game, "/seats/me"))
    )
    assert (ok(left)["reserved"], ok(left)["held_for"]) == ([None, host.id, None], [ann.id, None, None])
    for body in ({}, {"seat": 0}):
        assert problem(stranger.post(path(game, "/seats"), body), 409, "seat_reserved")["rule"] == "G-17"
    opened = ok(reserve(host, game, 0, None))
    assert opened["held_for"] == [None] * 3
    assert ok(reserve(host, game, 0, None)) == opened
    assert sit(stranger, game)["you"] == 0


def test_its_player_the_creator_or_a_bot_can_take_a_held_seat(server):
    host, ann, bo, stranger = players(server, 4)
    game = invite(host, None, ann, bo)
    for guest in (ann, bo):
        ok(guest.delete(path(game, "/seats/me")))
    problem(ann.post(path(game, "/seats"), {"seat": 2}), 409, "seat_reserved")
    assert sit(ann, game)["you"] == 1
    assert sit(host, game, seat=2)["you"] == 2
    assert ok(host.delete(path(game, "/seats/me")))["held_for"] == [None, None, bo.id]
    ok(host.post(path(game, "/bots"), {"seat": 2}))
    ok(host.delete(path(game, "/seats/2")))
    assert sit(stranger, game, seat=2)["you"] == 2


def test_the_creator_invites_somebody_else_or_a_removed_player_back(server):
    host, ann, bo = register(server), register(server, "Ann"), register(server, "Bo")
    game = new_game(host, private=True)
    with bo.own_stream() as messages:
        reserved = ok(reserve(host, game, 1, bo))
        assert until(messages, "invited")[-1]["event_id"] == reserved["event_id"]
    assert (reserved["reserved_names"], ids(bo, invited=True)) == ([None, "Bo", None], [game["id"]])
    assert ok(reserve(host, game, 1, bo)) == reserved
    ok(host.delete(path(game, "/seats/1")))
    ok(reserve(host, game, 1, ann))
    ok(reserve(host, game, 2, bo))
    assert (sit(ann, game)["you"], sit(bo, game)["you"]) == (1, 2)
    assert ok(reserve(host, game, 2, bo))["seq"] == ok(host.get(path(game)))["seq"]
    assert "The creator reserves seat 1 for Ann" in host.get(path(game, "/transcript")).text
    ok(host.post(path(game, "/cancellation")))
    verified(host, game, reserved)


def test_a_reservation_that_cannot_be_is_refused_with_its_cause(server):
    host, ann, bo, cy, erased = players(server, 5)
    game = invite(host, ann, None, None)
    sit(bo, game)
    ok(erased.delete("/v1/players/me"), 204)
    before = ok(host.get(path(game)))
    for caller, seat, guest, status, code in (
        (bo, 2, cy, 403, "not_creator"),
        (host, 0, cy, 409, "seat_reserved"),
        (host, 0, None, 409, "seat_reserved"),
        (host, 1, cy, 409, "seat_taken"),
        (host, 2, ann, 409, "already_seated"),
        (host, 2, bo, 409, "already_seated"),
        (host, 3, cy, 422, "no_such_seat"),
        (host, 2, erased, 422, "unknown_player"),
        (host, 2, new_auditor(server), 422, "unknown_player"),
        (host, 2, Caller(server, player_id=str(uuid.uuid4())), 422, "unknown_player"),
        (host, 2, Caller(server, player_id="Cy"), 400, "invalid_body"),
    ):
        problem(reserve(caller, game, seat, guest), status, code)
    problem(host.put(path(game, "/reservations/2"), {}), 400, "invalid_body")
    assert ok(host.get(path(game))) == before
    ok(host.post(path(game, "/cancellation")))
    problem(reserve(host, game, 2, cy), 409, "game_not_waiting")


def test_a_signing_creator_signs_reservations_and_removals(server):
    host, ann = SigningCaller(register(server)), register(server)
    game = ok(host.sit(new_game(host, private=True), sealed=False))
    problem(reserve(host, game, 1, ann), 403, "signature_required")
    replies = [game]
    for request, method, where, body in (
        ({"type": "reserve_seat", "player": ann.id}, "PUT", "reservations/1", {"player": ann.id}),
        ({"type": "free_seat"}, "DELETE", "seats/1", None),
        ({"type": "reserve_seat", "player": None}, "PUT", "reservations/1", {"player": None}),
    ):
        sent, again = (
            ok(host.command(replies[-1], request | {"seat": 1}, method, where, body)) for _ in "12"
        )
        assert again == sent
        replies.append(sent)
    ok(host.command(replies[-1], {"type": "cancel_game"}, "POST", "cancellation"))
    verified(host, game, *replies)


def test_later_reservations_count_against_the_limits_of_reservations_alone(serve, monkeypatch):
    monkeypatch.setattr(quotas, "MOST_RESERVATIONS_SENT", 1)
    host, ann, bo = players(serve(limits=Limits(open_games=1)), 3)
    game = new_game(host)
    ok(reserve(host, game, 0, ann))
    ok(reserve(host, game, 0, ann))
    problem(reserve(host, game, 1, bo), 429, "too_many_reservations")
    ok(reserve(host, game, 2, host))
    ok(ann.delete(path(game, "/seats/me")))
    ok(reserve(host, game, 1, bo))


def test_declines_and_removals_reach_those_they_concern_live_later_and_after_a_rebuild(serve):
    server = serve()
    host, seated, declining, removed, stranger = everybody = players(server, 5)
    new_game(stranger)
    start = present(host)
    games = [invite(host, seated, declining, removed, private=private) for private in (True, False)]
    expected = {one.id: [] for one in everybody}
    with host.own_stream() as of_host, removed.own_stream() as of_removed:
        for game in games:
            sit(seated, game)
            sit(removed, game)
            removal = ok(host.delete(path(game, "/seats/2")))["event_id"]
            decline = ok(declining.delete(path(game, "/seats/me")))["event_id"]
            expected[removed.id].append(("removed_from_table", removal, None))
            for told_of_it in (host, seated):
                expected[told_of_it.id].append(("invitation_declined", decline, declining.id))
        expected = {player_id: sorted(news) for player_id, news in expected.items()}
        assert news_of(host, of_host) == expected[host.id]
        assert news_of(removed, of_removed) == expected[removed.id]

    sql(server, "TRUNCATE feed_members")
    assert croupier("rebuild", "--database-url", server.database_url).returncode == 0
    for player in everybody:
        with player.own_stream(start) as messages:
            assert news_of(player, messages) == expected[player.id]
    for reader in (host, removed, new_auditor(server), Caller(server)):
        assert [kind for kind, _ in told(feed_of(reader, limit=1), games[1]["id"])] == ["game_created"]
