"""Metrics, logs and request ids."""

import asyncio
import json
import re
import sys

import pytest

from tests.api.helpers import first, metric, new_auditor
from tests.support.api import Caller, HttpTable, ok, problem, register, scrape
from tests.support.database import sql
from tests.support.servers import METRICS_TOKEN, Process, wait_until


def log_lines(server, **fields):
    lines = [json.loads(line) for line in server.output.split("\n")[:-1] if line.startswith("{")]
    return [line for line in lines if fields.items() <= line.items()]


def test_metrics_count_moves_latency_commits_the_cache_streams_and_refusals(serve):
    server = serve()
    table = HttpTable(server)
    player, path, legal = table.turn()
    transition = [
        ("croupier_moves_total", {"ruleset": "manni", "by": "player"}, 1),
        ("croupier_request_seconds_count", {"operation": "make_move", "status": "200"}, 2),
        ("croupier_request_seconds_count", {"operation": "make_move", "status": "409"}, 1),
        ("croupier_refusals_total", {"code": "move_taken"}, 1),
        ("croupier_commit_batch_commands_sum", {}, 1),
        ("croupier_commit_seconds_count", {}, 1),
        ("croupier_cache_lookups_total", {"result": "miss"}, 0),
        ("croupier_streams", {}, 1),
    ]
    expected = [metric(server, name, **labels) + more for name, labels, more in transition]
    hits = metric(server, "croupier_cache_lookups_total", result="hit")
    with player.stream(table.id):
        assert [player.put(path, legal[choice]).status_code for choice in (0, 0, 1)] == [200, 200, 409]
        assert [metric(server, name, **labels) for name, labels, _ in transition] == expected
    assert metric(server, "croupier_cache_lookups_total", result="hit") > hits


def test_a_request_is_logged_under_the_id_in_its_reply(server):
    table = HttpTable(server, seated=0)
    player = table.players[1]
    request_id = player.post(f"{table.path}/cancellation").headers["x-request-id"]
    [line] = wait_until(lambda: log_lines(server, request_id=request_id))
    expected = {"operation": "cancel_game", "status": 403, "code": "not_creator"}
    assert (expected | {"game_id": table.id, "player_id": player.id}).items() <= line.items()


def test_a_clients_request_id_is_kept_only_if_it_is_plain(server):
    def given(sent):
        return Caller(server, headers={"X-Request-Id": sent}).get("/v1/rulesets").headers["x-request-id"]

    assert given("trace-1.a_b") == "trace-1.a_b"
    made = {given(sent) for sent in ("", 'a"b', "a b", "x" * 65)}
    assert len(made) == 4 and all(re.fullmatch("[0-9a-f]{16}", one) for one in made)


def test_a_request_that_finds_no_route_has_an_id_too(server):
    caller = Caller(server, headers={"X-Request-Id": "lost"})
    for response in (caller.get("/v1/nowhere"), caller.delete("/v1/games")):
        assert response.headers.get("x-request-id") == "lost"


def test_neither_logs_nor_metrics_hold_a_secret_even_when_things_fail(database_url):
    command = (sys.executable, "-m", "tests.api.faulty_server")
    with Process(database_url, command=command, flags=("--log-level", "debug")) as server:
        table = HttpTable(server, private=True).play(6)
        player, path, _ = table.turn()
        hand = ok(player.get(table.path))["view"]["hand"]
        not_held = next(rank + suit for rank in "3456" for suit in "HSDC" if rank + suit not in hand)
        problem(player.put(path, {"type": "play_card", "card": not_held}), 422)
        new_token = ok(player.post("/v1/players/me/token"))["token"]
        problem(Caller(server, player.token + "0").get(table.path), 401)
        problem(player.get(f"/v1/games/{table.invite}", token=player.token), 404)
        problem(player.get(f"/{player.token}"), 404)

        faulty = HttpTable(server, "faulty_manni")
        mover, path, legal = faulty.turn()
        failure = mover.put(path, legal[0])
        problem(failure, 500, "internal_error")
        with Caller(server).stream(faulty.id, f"{faulty.id}.1") as messages:
            assert not any(messages)
        with mover.stream(faulty.id) as messages:
            assert first(messages)["game"]["turn"]["move"] == 1
        ok(mover.post(f"{faulty.path}/resignation"))
        wait_until(lambda: log_lines(server, message="A background task failed."))
        metrics = scrape(server)

    [logged] = log_lines(server, message="A request failed.", request_id=failure.headers["x-request-id"])
    assert logged["error"] == "ValueError" and logged["stack"][-1].endswith(" fail")
    assert log_lines(server, message="A stream failed.") and log_lines(server, logger="croupier.test")
    assert len(log_lines(server, logger="asyncio")) >= 2

    beginnings = sql(server, "SELECT body FROM events WHERE seq = 1")
    secrets = [json.loads(body)["event"]["server_seed"] for (body,) in beginnings]
    secrets += [
        table.invite,
        new_token[4:],
        *(someone.token[4:] for someone in table.players + faulty.players),
    ]
    secrets += [receipt["seed"] for receipt in table.receipts if receipt["seed"]]
    for output in (server.output, metrics, failure.text):
        assert [secret for secret in secrets if secret in output] == []
        assert re.findall(r"\b[3-9TJQKA][HSDC]\b", output) == []
    assert table.id not in metrics and player.id not in metrics


@pytest.mark.parametrize("path", ["/metrics", "/metrics/"])
def test_the_metrics_need_their_token_or_an_auditors(server, path):
    problem(Caller(server).get(path), 401, "token_required")
    problem(Caller(server, METRICS_TOKEN[:-1]).get(path), 401, "invalid_token")
    problem(register(server).get(path), 403, "auditors_only")
    for caller in (Caller(server, METRICS_TOKEN), new_auditor(server)):
        assert "croupier_streams" in caller.get(path).text
    problem(Caller(server, METRICS_TOKEN).get("/v1/players/me"), 401, "invalid_token")


def test_a_request_that_meets_its_accounts_erasure_gets_401(serve, monkeypatch):
    server = serve()
    player, referee = register(server), server.app.state.node.referee
    create = referee.create

    async def erase_and_create(*arguments):
        await asyncio.to_thread(lambda: ok(player.delete("/v1/players/me"), 204))
        return await create(*arguments)

    monkeypatch.setattr(referee, "create", erase_and_create)
    problem(player.post("/v1/games", {"ruleset": "manni", "label": "Cup"}), 401, "invalid_token")
