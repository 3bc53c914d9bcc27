"""A game brings its own tools and refusals, and the service needs no change for them."""

from msgspec import Struct

from domain import Refusal, Ruleset, Tool
from domain.manni import Manni
from domain.ruleset import GameTool
from tests.api.helpers import playable
from tests.support.api import Caller, HttpTable, ok, problem


class Tricks(Struct, frozen=True, forbid_unknown_fields=True):
    """The tricks of a deal."""

    taken: int
    """How many."""


class Points(Struct, frozen=True):
    """A deal's score."""

    points: int
    """How many."""


def score_tricks(tricks: Tricks) -> Points:
    """Score a deal"""
    if tricks.taken > 12:
        raise Refusal("too_many_tricks", "A deal has 12 tricks.", "MA-1")
    return Points(max(0, tricks.taken - 4))


class ManniWithTool(Manni):
    id = "manni_with_tool"
    tools = (Tool("scores", score_tricks, (Tricks(6),)),)


def count_points(events, seat, move) -> Points:
    """Count points"""
    return Points(seat + move)


class GrumpyManni(Manni):
    id = "grumpy_manni"
    resample = Ruleset.resample  # So it has no expert.

    def decide(self, state, action, shuffle):
        raise Refusal("not_today", "Nobody moves today.")


def test_a_rulesets_own_tool_is_served(serve):
    with playable(ManniWithTool()):
        anyone, path = Caller(serve()), "/v1/rulesets/manni_with_tool"
        assert ok(anyone.post(f"{path}/scores", {"taken": 7})) == {"points": 3}
        assert problem(anyone.post(f"{path}/scores", {"taken": 13}), 422, "too_many_tricks")["rule"] == "MA-1"
        problem(anyone.post(f"{path}/scores", {"tricks": 7}), 400, "invalid_body")
        assert ok(anyone.get(path))["id"] == "manni_with_tool"


def test_the_numbers_in_a_game_tools_path_may_have_the_names_of_other_routes(serve, monkeypatch):
    monkeypatch.setattr(Manni, "tools", (GameTool("points/{seat}/{move}", count_points),))
    table = HttpTable(serve(), "manni")
    assert ok(table.players[0].get(f"{table.path}/points/1/2")) == {"points": 3}


def test_a_plain_refusal_from_the_rules_and_a_level_that_they_lack_are_problems(serve):
    with playable(GrumpyManni()):
        player, path, legal = HttpTable(server := serve(), "grumpy_manni").turn()
        assert problem(player.put(path, legal[0]), 422, "not_today")["detail"] == "Nobody moves today."

        offered = {each["id"]: each["bot_levels"] for each in player.all("/v1/rulesets")}
        assert offered["manni"] == offered["mamma_mia"] == ["random", "standard", "expert"]
        assert offered["grumpy_manni"] == ["random", "standard"]
        table = HttpTable(server, "grumpy_manni", seated=0)
        refused = problem(
            table.players[0].post(f"{table.path}/bots", {"level": "expert"}), 422, "no_such_bot_level"
        )
        assert refused["detail"] == "Manni has no expert bot, only random and standard."
        assert table.game()["seq"] == 1
