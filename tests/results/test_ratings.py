import random

import pytest

from domain.game.results import Finisher, Result
from service.play import results
from service.play.rating import rate
from tests.disputes.house import operate
from tests.results.league import BIDS, begin, counted, figures, finish, history, play, record, void
from tests.support.api import Caller, ok, register


def game(ranks, resigned=()):
    finishers = (Finisher(name, rank, 0, rank == 1, name in resigned) for name, rank in ranks.items())
    return Result("game", "manni", "host", False, True, 0, tuple(finishers))


def rated(*games):
    return {change.who.player_id: change.after for change in rate(games, {})}


@pytest.mark.parametrize("seed", range(3))
def test_players_of_known_strength_come_out_in_their_order(seed):
    """Tables of two to five. Luck is twice the gap between neighbours, and rounding makes ties."""
    rng, strengths, games = random.Random(seed), dict(zip("abcdefgh", range(8), strict=True)), []
    for _ in range(1_000):
        table = rng.sample(sorted(strengths), rng.randint(2, 5))
        scores = {name: round(rng.gauss(strengths[name], 2)) for name in table}
        games.append(game({n: 1 + sum(s > scores[n] for s in scores.values()) for n in table}))
    early, late = rated(*games[:20]), rated(*games)
    assert sorted(late, key=lambda name: late[name].value) == list(strengths)
    assert all(late[name].uncertainty < early[name].uncertainty < 25 / 3 for name in early)


def test_equals_move_alike_wherever_they_sit():
    after = rated(game({"a": 2, "b": 4, "c": 1, "d": 2}))
    assert after["a"] == pytest.approx(after["d"])
    assert after["c"].skill > after["a"].skill > after["b"].skill


def test_those_who_resign_share_the_last_place_whatever_their_bots_scored():
    after = rated(game({"a": 2, "b": 1, "c": 3}, resigned="ac"))
    assert after["b"].skill > 25 > after["a"].skill == pytest.approx(after["c"].skill)


def beat(winner, loser):
    path = begin(winner, [winner, loser], rated=True)
    ok(loser.post(f"{path}/resignation"))
    return finish(winner, path, [winner, loser])


def listed(node, among):
    rows = Caller(node).all(f"/v1/rulesets/{BIDS}/ratings", limit=1)
    values = [row["rating"]["value"] for row in rows]
    assert values == sorted(values, reverse=True) and len({row["player_id"] for row in rows}) == len(rows)
    return {row["player_id"]: row for row in rows if row["player_id"] in {one.id for one in among}}


def test_a_void_rates_the_later_games_as_if_it_had_never_been(node, auditor, monkeypatch):
    monkeypatch.setattr(results, "_RATED_AT_ONCE", 2)
    ours, twins = ([register(node) for _ in range(4)] for _ in range(2))
    beat(ours[1], ours[0]), beat(twins[1], twins[0])
    cheated = beat(ours[0], ours[1])
    for people in (ours, twins):
        beat(people[1], people[2]), beat(people[2], people[3])
    counted(node)
    assert record(auditor, ours[3]) != record(auditor, twins[3])  # They never met the cheat.

    void(auditor, cheated)
    counted(node)
    rows = listed(node, ours + twins)
    for one, twin in zip(ours, twins, strict=True):
        assert record(auditor, one) == record(auditor, twin)
        assert [past["rating"] for past in history(one)] == [past["rating"] for past in history(twin)]
        assert rows[one.id]["rank"] == rows[twin.id]["rank"]
    before = figures(node)
    assert operate(node, "rebuild").exit_code == 0
    assert figures(node) == before


def test_a_rating_is_provisional_for_nine_games_and_has_a_history(node):
    pair = [register(node) for _ in range(2)]
    games = [play(pair[0], pair, rated=True) for _ in range(10)]
    counted(node)
    past = history(pair[0], limit=3)[::-1]
    assert [(one["game_id"], one["at"]) for one in past] == [(one["id"], one["ended_at"]) for one in games]
    assert [one["rating"]["provisional"] for one in past] == [True] * 9 + [False]
    now = record(pair[1], pair[0])["rating"]
    assert now == past[-1]["rating"] == listed(node, pair)[pair[0].id]["rating"]
    assert now["value"] == pytest.approx(now["skill"] - 3 * now["uncertainty"], abs=0.03)


def test_only_people_in_rated_games_rate_each_other(node):
    one, other = register(node), register(node)
    play(one, [one, other])
    play(one, [one, None], rated=True)
    counted(node)
    assert (record(one, one)["played"], record(one, one)["rating"]) == (2, None)
    play(one, [one, None, other], rated=True)
    counted(node)
    assert record(one, one)["rating"]["games"] == 1


def test_the_list_leaves_out_the_erased_and_the_banned(node):
    _, erased, banned = people = [register(node) for _ in range(3)]
    play(people[0], people, rated=True)
    counted(node)
    ok(erased.delete("/v1/players/me"), 204)
    operate(node, "player", "ban", banned.id)
    assert listed(node, people).keys() == {people[0].id}
    operate(node, "player", "unban", banned.id)
    assert listed(node, people).keys() == {people[0].id, banned.id}
