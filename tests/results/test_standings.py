"""Standings and records are the sums of the games that the lobby lists."""

import random
import uuid

import pytest

from domain.game.results import POINT, Finisher, Result
from tests.disputes.house import dispute, operate, resolve, short_game, tamper
from tests.results.league import (
    BIDS,
    begin,
    counted,
    figures,
    finish,
    history,
    play,
    record,
    standings,
    summed,
    void,
)
from tests.support.api import Caller, ok, problem, register
from tests.support.database import sql

LABELS = ("Spring", "spring")


@pytest.fixture(scope="module")
def people(node, auditor):
    """Two organisers' games: public and private, with bots, resignations and voids."""
    rng, people = random.Random(5), [register(node, f"Player {n}") for n in range(7)]
    for number in range(24):
        host, private = rng.choice(people[:2]), number % 3 == 0
        players = rng.sample(people[1:], rng.randint(2, 4))
        if number % 8 == 1:
            players[-1] = None
        path = begin(host, players, label=LABELS[number % 5 == 0], private=private, rated=not private)
        if number % 7 == 2:
            ok(players[0].post(f"{path}/resignation"))
        game = finish(host, path, players)
        if number in (4, 6):
            counted(node)
        if number in (4, 6, 11):
            void(auditor, game)
    counted(node)
    return people


def test_each_viewer_gets_the_sums_of_the_games_that_count_for_them(node, auditor, people):
    anybody, different, scopes = Caller(node), set(), set()
    leagues = [{"created_by": organiser.id, "label": label} for organiser in people[:2] for label in LABELS]
    sums = [{"all": summed(auditor, **league), "public": summed(anybody, **league)} for league in leagues]
    for viewer in (anybody, register(node), auditor, *people):
        for league, expected in zip(leagues, sums, strict=True):
            in_private = expected["all"].get(viewer.id) != expected["public"].get(viewer.id)
            scope = "all" if in_private or viewer.id in (auditor.id, league["created_by"]) else "public"
            assert ok(viewer.get("/v1/standings", **league))["scope"] == scope
            rows = viewer.all("/v1/standings", **league, limit=3)
            merits = [(row["won"], row["points"], row["score"]) for row in rows]
            found = {
                row["player_id"]: (row["played"], *merit) for row, merit in zip(rows, merits, strict=True)
            }
            assert found == expected[scope]
            assert len(rows) == len(found) and merits == sorted(merits, reverse=True)
            assert [row["rank"] for row in rows] == [merits.index(merit) + 1 for merit in merits]
            scopes.add((scope, in_private, viewer.id in found))
        everything = summed(viewer)
        for player in people:
            shown = record(viewer, player)
            assert (shown["played"], shown["won"]) == everything.get(player.id, (0, 0))[:2]
        different.add(str(sorted(everything.items())))
    assert len(different) > 4
    assert {
        ("all", True, True),
        ("public", False, True),
    } <= scopes  # Members, and players of public games only.


@pytest.mark.parametrize(
    ("rank", "others", "points"),
    [(2, (1, 3, 4), 2 / 3), (3, (1, 2, 4, 5), 1 / 2), (1, (1, 3), 3 / 4), (1, (2,), 1), (3, (1, 1), 0)],
)
def test_points_are_the_share_of_the_other_seats_outranked(rank, others, points):
    player = Finisher("player", rank, 0, rank == 1, False)
    assert (
        Result("game", "manni", "host", False, False, 0, (player,), others).points(player) / POINT == points
    )


def test_a_resigner_stands_below_those_who_finished_whatever_their_bot_scored(node):
    host, outscored = register(node), False
    for attempt in range(30):  # In about half of the games, the bot outscores the second.
        players = [register(node) for _ in range(3)]
        path = begin(host, players, label=str(attempt), options={"rounds": 3})
        ok(players[0].post(f"{path}/resignation"))
        result = finish(host, path, players)["result"]
        if outscored := len(result["winners"]) == 1 and result["scores"][0] > min(result["scores"]):
            break
    assert outscored
    counted(node)
    rows = standings(host, host, str(attempt))
    assert [row["points"] for row in rows] == [1, 0.5, 0] and rows[-1]["player_id"] == players[0].id


def test_a_rebuild_gives_the_same_figures_whatever_became_of_them(node, people):
    before = figures(node)
    assert all(before.values())
    sql(node, "UPDATE standings SET won = 9; DELETE FROM ratings; UPDATE player_records SET played = 99")
    assert operate(node, "rebuild").exit_code == 0
    assert figures(node) == before


def test_a_private_league_is_one_table_for_its_members_and_none_for_others(node, auditor):
    host, invited, voided, *members = (register(node) for _ in range(7))
    paths = [f"/v1/standings?created_by={host.id}&label=Secret", f"/v1/players/{members[0].id}"]

    def seen():
        counted(node)
        return [viewer.get(path).content for viewer in (Caller(node), invited, voided) for path in paths]

    before = seen()
    game, _ = (play(host, pair, label="Secret", private=True) for pair in (members[:2], members[2:]))
    body = {"ruleset": "manni", "label": "Secret", "private": True, "players": [invited.id, None, None]}
    waiting = ok(host.post("/v1/games", body), 201)
    cheated = play(host, [voided, members[0]], label="Secret", private=True)
    counted(node)
    void(auditor, cheated)
    assert seen() == before

    table = ok(host.get(paths[0]))
    assert (table["scope"], len(table["items"])) == ("all", 4)
    assert all(ok(viewer.get(paths[0])) == table for viewer in (auditor, *members))
    assert ok(members[0].get("/v1/standings", game=game["id"].upper())) == table
    guest = Caller(node, headers={"Invite": waiting["invite"]})
    for viewer in (invited, guest):
        assert viewer.get("/v1/standings", game=waiting["id"]).content == before[0]


def test_a_hidden_game_is_refused_like_an_unknown_one_even_if_it_is_damaged(node):
    pair, unknown = [register(node) for _ in range(2)], str(uuid.uuid4())
    game = play(pair[0], pair, label="Secret", private=True)
    counted(node)

    def refusal(game_id):
        found = problem(Caller(node).get("/v1/standings", game=game_id), 404, "game_not_found")
        return found["detail"].replace(game_id, "")

    assert refusal(game["id"]) == refusal(unknown)
    node.stop()
    tamper(node, game["id"], 2, lambda body: body + b"!")
    try:
        node.start()
        assert refusal(game["id"]) == refusal(unknown)
    finally:
        tamper(node, game["id"], 2, lambda body: body[:-1])


def test_a_void_by_a_dispute_leaves_nothing_of_the_game(node, auditor):
    table = short_game(node, label="Cup", rated=True).play()
    host = table.players[0]
    counted(node)
    assert standings(host, host, "Cup") and history(host) and record(host, host)["rating"]
    ok(resolve(auditor, ok(dispute(table, 2), 201), "voided"))
    counted(node)
    assert standings(host, host, "Cup") == history(host) == []
    assert record(host, host) == {"ruleset": BIDS, "played": 0, "won": 0, "rating": None}


def test_an_erasure_takes_the_label_and_the_name_and_leaves_the_standings(node):
    host, guest, leaver = (register(node) for _ in range(3))
    first = play(host, [guest, leaver], label="Erase me")
    other = play(host, [guest, None], label="Erase me too")
    unlabelled = play(host, [guest, None])
    under_way = begin(host, [guest, leaver], label="Erase me")
    counted(node)
    ok(leaver.delete("/v1/players/me"), 204)
    names = {row["player_id"]: row["name"] for row in standings(guest, host, "Erase me")}
    assert names == {guest.id: "Player", leaver.id: None}

    ok(host.delete("/v1/players/me"), 204)
    finish(guest, under_way, [guest, leaver])
    counted(node)
    assert sql(node, "SELECT league_salt FROM players WHERE id = %s", host.id) == [(None,)]
    assert standings(guest, host, "Erase me") == []
    assert record(guest, leaver)["played"] == 2  # The seat that a bot took over is still theirs.

    def played(game):
        return {row["player_id"]: row["played"] for row in Caller(node).all("/v1/standings", game=game["id"])}

    expected = [{guest.id: 2, leaver.id: 2}, {guest.id: 1}, {}]
    assert [played(game) for game in (first, other, unlabelled)] == expected
    assert operate(node, "rebuild").exit_code == 0
    assert [played(game) for game in (first, other, unlabelled)] == expected


def test_what_does_not_fit_is_refused_by_name(node):
    me = register(node)
    league = {"created_by": me.id, "label": "Cup"}
    for query in ({}, {"created_by": me.id}, {"label": "Cup", "game": me.id}, league | {"game": me.id}):
        assert (
            "`label`, or else `game`" in problem(me.get("/v1/standings", **query), 400, "bad_query")["detail"]
        )
    problem(me.get("/v1/standings", **league | {"label": "a\0"}), 400)
    for cursor in ("x", f"9999999999_0_0_{me.id}_1_1", f"1_nan_{me.id}_1_1"):
        problem(me.get("/v1/standings", **league, cursor=cursor), 400, "bad_cursor")
        for path in (f"/v1/rulesets/{BIDS}/ratings", f"/v1/players/{me.id}/ratings/{BIDS}"):
            problem(me.get(path, cursor=cursor), 400, "bad_cursor")
    for path in ("", f"/ratings/{BIDS}"):
        problem(me.get(f"/v1/players/{uuid.uuid4()}{path}"), 404, "player_not_found")
    for path in ("/v1/rulesets/snap/ratings", f"/v1/players/{me.id}/ratings/snap"):
        problem(me.get(path), 404, "unknown_ruleset")
