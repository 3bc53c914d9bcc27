"""Standings and records are the sums of the games that the lobby shows the same caller."""

import random
import uuid

import pytest

from service.store.results import sums
from tests.disputes.house import dispute, operate, resolve, short_game, sql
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


@pytest.mark.parametrize("few_met", [200, 0], ids=["by look-ups", "in one pass"])
def test_each_viewer_gets_the_sums_of_the_games_that_they_may_see(
    node, auditor, people, few_met, monkeypatch
):
    monkeypatch.setattr(sums, "_FEW_MET", few_met)
    different = set()
    for viewer in (Caller(node), register(node), auditor, *people):
        for organiser in people[:2]:
            for label in LABELS:
                rows = standings(viewer, organiser, label, limit=3)
                found = {row["player_id"]: (row["played"], row["won"], row["score"]) for row in rows}
                assert found == summed(viewer, created_by=organiser.id, label=label)
                merits = [(row["won"], row["score"]) for row in rows]
                assert len(rows) == len(found) and merits == sorted(merits, reverse=True)
                assert [row["rank"] for row in rows] == [merits.index(merit) + 1 for merit in merits]
        everything = summed(viewer)
        for player in people:
            shown = record(viewer, player)
            assert (shown["played"], shown["won"]) == everything.get(player.id, (0, 0))[:2]
        different.add(str(sorted(everything.items())))
    assert len(different) > 4


def test_a_rebuild_gives_the_same_figures_whatever_became_of_them(node, people):
    before = figures(node)
    assert all(before.values())
    sql(node, "UPDATE standings SET won = 9; DELETE FROM ratings; UPDATE player_records SET played = 99")
    assert operate(node, "rebuild").exit_code == 0
    assert figures(node) == before


def test_a_private_league_looks_like_none_to_a_stranger(node):
    host, *players = (register(node) for _ in range(3))
    paths = [f"/v1/standings?created_by={host.id}&label=Secret", f"/v1/players/{players[0].id}"]

    def seen():
        counted(node)
        return [viewer.get(path).content for viewer in (Caller(node), register(node)) for path in paths]

    before = seen()
    play(host, players, label="Secret", private=True)
    assert seen() == before
    assert len(standings(players[0], host, "Secret")) == 2


def test_a_void_by_a_dispute_leaves_nothing_of_the_game(node, auditor):
    table = short_game(node, label="Cup", rated=True).play()
    host = table.players[0]
    counted(node)
    assert standings(host, host, "Cup") and history(host) and record(host, host)["rating"]
    ok(resolve(auditor, ok(dispute(table, 2), 201), "voided"))
    counted(node)
    assert standings(host, host, "Cup") == history(host) == []
    assert record(host, host) == {"ruleset": BIDS, "played": 0, "won": 0, "rating": None}


def test_an_erasure_takes_the_label_and_the_name_and_leaves_the_games(node):
    host, guest, leaver = (register(node) for _ in range(3))
    play(host, [guest, leaver], label="Erase me")
    under_way = begin(host, [guest, leaver], label="Erase me too")
    counted(node)
    ok(leaver.delete("/v1/players/me"), 204)
    names = {row["player_id"]: row["name"] for row in standings(guest, host, "Erase me")}
    assert names == {guest.id: "Player", leaver.id: None}

    ok(host.delete("/v1/players/me"), 204)
    finish(guest, under_way, [guest, leaver])
    counted(node)
    assert sql(node, "SELECT 1 FROM leagues WHERE label LIKE 'Erase%%'") == []
    assert standings(guest, host, "Erase me") == []
    assert record(guest, leaver)["played"] == 2  # The seat that a bot took over is still theirs.


def test_what_does_not_fit_is_refused_by_name(node):
    me = register(node)
    league = {"created_by": me.id, "label": "Cup"}
    assert "label" in problem(me.get("/v1/standings", created_by=me.id), 400)["detail"]
    problem(me.get("/v1/standings", **league | {"label": "a\0"}), 400)
    for cursor in ("x", f"9999999999_0_{me.id}_1_1", f"nan_{me.id}_1_1"):
        problem(me.get("/v1/standings", **league, cursor=cursor), 400, "bad_cursor")
        for path in (f"/v1/rulesets/{BIDS}/ratings", f"/v1/players/{me.id}/ratings/{BIDS}"):
            problem(me.get(path, cursor=cursor), 400, "bad_cursor")
    for path in ("", f"/ratings/{BIDS}"):
        problem(me.get(f"/v1/players/{uuid.uuid4()}{path}"), 404, "player_not_found")
    for path in ("/v1/rulesets/snap/ratings", f"/v1/players/{me.id}/ratings/snap"):
        problem(me.get(path), 404, "unknown_ruleset")
