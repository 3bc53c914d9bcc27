"""The two verifiers give the same reports. `CROUPIER_TEST_FUZZ=20` makes twenty times as many edits."""

import gzip
import json
import os
import random
from collections import Counter

import pytest

from tests.second_verifier.edits import (
    catalogue,
    changed,
    edit_evidence,
    edit_field,
    edit_history,
    fields,
    length,
)
from tests.second_verifier.forging import case_of, listed
from tests.second_verifier.games import seeded_game
from tests.second_verifier.verifiers import disagreements, reports
from tests.support.api import HttpTable, ok
from tests.support.servers import ROOT
from tests.support.signing import SigningHttpTable

EFFORT = int(os.environ.get("CROUPIER_TEST_FUZZ", "1"))
RELEASES = sorted((ROOT / "tests" / "promises" / "releases").glob("*.*.*"))


def frozen(path):
    return json.loads(gzip.decompress(path.read_bytes()))


@pytest.fixture(scope="module")
def games():
    played = [seeded_game(seed, ruleset) for seed in range(3) for ruleset in ("manni", "mamma_mia")]
    # Edits prefer short games, and these have little more than a first round.
    stopped = [seeded_game(seed, "mamma_mia", moves=36) for seed in (5, 8, 12)]
    cancelled = [seeded_game(seed, is_played=False) for seed in range(10, 50)]
    return [case_of(table) for table in played + stopped + cancelled]


@pytest.fixture(scope="module")
def judged(games, tmp_path_factory):
    """By group, each case's description and its two reports. Each verifier runs once for all of them."""
    rng = random.Random(0)

    def game():
        return min(rng.choices(games, k=2), key=length)

    saved = [
        ({"export": frozen(path), "receipts": frozen(path.with_name("receipts.json.gz"))}, str(path))
        for release in RELEASES
        for path in sorted(release.glob("*/export.json.gz"))
    ]
    groups = {
        "games": [(case, f"game {number}") for number, case in enumerate(games)],
        "releases": saved,
        "fields": [edit_field(rng, places) for places in catalogue(games).values() for _ in range(EFFORT)],
        "histories": [edit_history(rng, game(), game()) for _ in range(120 * EFFORT)],
        "evidence": [edit_evidence(rng, game()) for _ in range(80 * EFFORT)],
    }
    keys = [key for release in RELEASES for key in json.loads((release / "keys.json").read_text())["items"]]
    cases = [case for group in groups.values() for case, _ in group]
    pairs = iter(reports(tmp_path_factory.mktemp("cases"), cases, [listed("service"), *keys]))
    return {name: [(words, next(pairs)) for _, words in group] for name, group in groups.items()}


def outcomes(judged):
    return Counter(second["blame"] or second["verdict"] for _, (_, second) in judged if "error" not in second)


def test_the_seeded_games_hold_every_command_and_event_that_a_log_can(games):
    schemas = json.loads((ROOT / "openapi" / "openapi.json").read_text())["components"]["schemas"]
    records = [one["record"] for case in games for one in case["export"]["events"]]
    for part in ("command", "event"):
        documented = schemas[f"Logged{part.title()}"]["discriminator"]["mapping"]
        assert {record[part]["type"] for record in records} == set(documented)
    assert {"seen", "signed", "rematch", "keep_reserved"} <= {
        name for one in records for name in one["command"]
    }


@pytest.mark.parametrize("group", ["games", "releases"])
def test_both_find_true_games_valid(judged, group):
    assert disagreements(judged[group]) == []
    assert outcomes(judged[group]) == {"valid": len(judged[group])}


@pytest.mark.parametrize("group", ["fields", "histories", "evidence"])
def test_both_give_the_same_verdict_bad_event_and_blame_for_an_edit(judged, group):
    assert disagreements(judged[group]) == []
    assert {"operator", "unproved"} <= set(outcomes(judged[group]))


@pytest.mark.parametrize("flags", [[], ["--rules-only"]])
def test_both_agree_without_trusted_keys(games, tmp_path, flags):
    rng = random.Random(0)
    cases, words = zip(
        *(edit_evidence(rng, rng.choice(games[-40:])) for _ in range(40 * EFFORT)), strict=True
    )
    judged = list(zip(words, reports(tmp_path, cases, [], *flags), strict=True))
    assert disagreements(judged) == []
    assert set(outcomes(judged)) == {"valid" if flags else "unknown", "unproved"}


def test_both_hold_a_real_servers_replies_against_the_log(server, tmp_path):
    rng = random.Random(0)
    cases = []
    for table in (
        SigningHttpTable(server).reveal(),
        HttpTable(server, "mamma_mia", 2, options={"variant": "publisher"}),
    ):
        replies = list(iter(table.move, None))
        export = ok(table.players[0].get(f"{table.path}/export"))
        cases.append(({"export": export, "receipts": replies}, "true"))
        for _ in range(12 * EFFORT):
            reply = rng.choice(replies)
            numbers = [
                (path, value)
                for path, value in fields(reply)
                if isinstance(value, int) and path[0] != "receipt"
            ]
            path, value = rng.choice(numbers)
            cases.append(({"export": export, "receipts": [changed(reply, path, value + 2)]}, str(path)))
    pairs = reports(tmp_path, [case for case, _ in cases], ok(table.players[0].get("/v1/keys")))
    judged = [(words, pair) for (_, words), pair in zip(cases, pairs, strict=True)]
    assert disagreements(judged) == []
    assert [second["verdict"] for words, (_, second) in judged if words == "true"] == ["valid"] * 2
    assert outcomes(judged)["unproved"] > 0
