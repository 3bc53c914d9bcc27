import hashlib

import pytest
from cryptography.exceptions import InvalidSignature

from tests.api.helpers import ended, log_of, metric, verify_receipt
from tests.support.api import Caller, HttpTable, ok


def play_out(table):
    """Plays to the end, and returns the moves' replies."""
    replies, game = [], table.game()
    while turn := game["turn"]:
        action = table.rng.choice(table.game(turn["seat"])["legal"])
        replies.append(ok(table.players[turn["seat"]].put(f"{table.path}/moves/{turn['move']}", action)))
        game = replies[-1]["game"]
    return replies


@pytest.mark.parametrize(("ruleset", "seats"), [("manni", 3), ("mamma_mia", 2)])
def test_a_whole_game_is_played_with_a_restart_midway(serve, ruleset, seats):
    server = serve()
    table = HttpTable(server, ruleset, seats).play(12)
    viewers = [*table.players, Caller(server)]

    def all_that_is_seen():
        return [(viewer.get(table.path).content, log_of(table, viewer)) for viewer in viewers]

    before = all_that_is_seen()
    server.restart()
    assert all_that_is_seen() == before

    replies = play_out(table)
    game, log = table.game(), log_of(table)
    assert (game["status"], game["turn"], game["legal"]) == ("finished", None, [])
    assert game["result"]["winners"] == [s for s, rank in enumerate(game["result"]["ranks"]) if rank == 1]
    assert hashlib.sha256(bytes.fromhex(game["server_seed"])).hexdigest() == game["seed_commitment"]
    assert [event["id"] for event in log] == [f"{table.id}.{seq}" for seq in range(1, game["seq"] + 1)]
    replied = [event["id"] for reply in replies for event in reply["events"]]
    assert replied == [event["id"] for event in log[len(before[0][1]) :]]

    receipts = table.receipts + [reply["receipt"] for reply in replies]
    export = ok(viewers[-1].get(f"{table.path}/export"))
    assert ok(viewers[-1].post("/v1/audits", {"export": export, "receipts": receipts}))["valid"]


def test_receipts_say_what_the_player_did_and_verify_against_the_published_keys(server):
    table = HttpTable(server, seated=2)
    seated = ok(table.players[2].post(f"{table.path}/seats", {"seed": "AB" * 32}))
    player, path, legal = table.turn()
    moved = ok(player.put(path, legal[0]))
    head = ok(Caller(server).get(f"{table.path}/receipt"))

    def claims(receipt):
        return [receipt[name] for name in ("seq", "player_id", "seat", "seed", "move", "action")]

    game = moved["game"]
    assert claims(seated["receipt"]) == [seated["seq"], table.players[2].id, 2, "ab" * 32, None, None]
    assert claims(moved["receipt"]) == [game["seq"], player.id, game["you"], None, 1, legal[0]]
    assert head["head"] == moved["receipt"]["head"]
    for receipt in (seated["receipt"], moved["receipt"], head):
        assert (receipt["game_id"], receipt["seed_commitment"]) == (table.id, game["seed_commitment"])
        verify_receipt(server, receipt)
        with pytest.raises(InvalidSignature):
            verify_receipt(server, receipt | {"seq": 1})


def test_games_go_on_when_there_are_more_of_them_than_the_cache_holds(serve):
    server = serve(cache_games=2)
    tables = [HttpTable(server, seed=seed) for seed in range(4)]
    misses = metric(server, "croupier_cache_lookups_total", result="miss")
    for move in range(1, 5):
        assert [table.move()["receipt"]["move"] for table in tables] == [move] * 4
    assert metric(server, "croupier_cache_lookups_total", result="miss") >= misses + 16
    assert metric(server, "croupier_cache_games") == 2
    for table in tables:
        ok(table.players[0].post(f"{table.path}/resignation"))
    for table in tables:
        for player in table.players[1:]:
            ok(player.post(f"{table.path}/resignation"))
    assert [ended(table)["status"] for table in tables] == ["finished"] * 4
