"""Clients generated from 1.0.0's document play among all that has been added since, and read every reply."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from domain import registry
from tests.api.helpers import new_auditor
from tests.contract.document import Contract, nodes, tags_of
from tests.contract.generating import python_client, run
from tests.disputes.house import comment, node_on
from tests.support.api import HttpTable, ok
from tests.support.npm import node_modules
from tests.support.old_release import unpack_last_release
from tests.support.servers import ROOT
from tests.support.signing import SigningHttpTable

PROGRAMS = Path(__file__).parent / "first_release"


def typescript_client(document, folder):
    example = ROOT / "examples/typescript"
    folder.mkdir()
    for each in (example / "package.json", example / "tsconfig.json", PROGRAMS / "client.ts"):
        shutil.copy(each, folder)
    (folder / "node_modules").symlink_to(node_modules(example))
    run("node_modules/.bin/openapi-typescript", document, "-o", "api.d.ts", cwd=folder)
    run("node_modules/.bin/tsc", cwd=folder)
    return "node", folder / "dist/client.js"


def fill_the_lobby(node, auditor):
    """With the events that the shared table will not have."""
    stopped = HttpTable(node)
    ok(stopped.players[1].delete("/v1/players/me"), 204)
    ok(auditor.post(f"{stopped.path}/cancellation"))
    ok(auditor.post(f"{stopped.path}/voiding", {"note": "No game."}))

    host, declining, removed, leaving = (
        each for _ in range(2) for each in HttpTable(node, "mamma_mia", 2).players
    )
    body = {"ruleset": "manni", "players": [declining.id, removed.id, leaving.id]}
    path = "/v1/games/" + ok(host.post("/v1/games", body), 201)["id"]
    ok(declining.delete(f"{path}/seats/me"))
    ok(host.delete(f"{path}/seats/1"))
    for player in (leaving, host):
        ok(player.delete("/v1/players/me"), 204)


def play_the_signing_seats(table, auditor, clients):
    """The game waits for seat 0, so the clients meet these disputes in play."""
    first, game, argued = table.players[0], table.game(), False
    while game["status"] != "finished":
        for ended in (each for each in clients if each.done()):
            ended.result()
        if game["seeds_awaited"]:
            table.reveal()
        elif game["turn"] and game["turn"]["seat"] < 2:
            if not argued:
                argued, dropped = (ok(first.dispute(game, seq, "Why?"), 201) for seq in (1, 2))
                ok(comment(auditor, argued), 201)
                ok(first.comment(table.game(), argued["id"], "Because."), 201)
                ok(first.withdraw(table.game(), dropped["id"]))
            table.move()
        game = ok(first.get(table.path, after=game["event_id"], wait=1))


def replies_in(output):
    for line in map(json.loads, output.split("\n")[:-1]):
        line["headers"].pop("content-encoding", None)
        request = httpx.Request(line["method"], line["url"])
        yield httpx.Response(line["status"], headers=line["headers"], text=line["text"], request=request)


def test_they_play_with_signing_seats_an_expert_and_a_commented_dispute(database_url, tmp_path, monkeypatch):
    unpack_last_release(tmp_path / "old")
    document = tmp_path / "old/openapi/openapi.json"
    contract = Contract(json.loads(document.read_bytes()), exact=False)
    env = python_client(document, tmp_path)
    programs = [
        (sys.executable, PROGRAMS / "client.py"),
        typescript_client(document, tmp_path / "typescript"),
    ]
    monkeypatch.setattr(registry.current()["mamma_mia"], "expert_playouts", 8)

    with node_on(database_url, tmp_path) as node, ThreadPoolExecutor() as threads:
        auditor = new_auditor(node)
        fill_the_lobby(node, auditor)
        table = SigningHttpTable(node, "mamma_mia", 5, seated=2, label="Cup", rated=True, move_seconds=3600)
        request = {"level": "expert", "seat": 2}
        ok(table.players[0].command(table.game(), {"type": "seat_bots", **request}, "POST", "bots", request))
        clients = [
            threads.submit(run, *each, node.url, table.id, auditor.token, env=env) for each in programs
        ]
        play_the_signing_seats(table, auditor, clients)
        outputs = [client.result().stdout for client in clients]

    for output in outputs:
        replies = list(replies_in(output))
        [export] = [reply for reply in replies if reply.url.path == f"{table.path}/export"]
        with pytest.raises(ValueError, match="Failed validating"):
            contract.check_reply(export)
        called = {contract.check_reply(reply) for reply in replies if reply is not export}
        assert called == contract.operations.keys()

        listed = [reply.json() for reply in replies if reply.url.path.endswith("/events")]
        known = contract.document["components"]["schemas"]["Event"]["discriminator"]["mapping"]
        assert tags_of("Event") - known.keys() - {each.get("type") for each in nodes(listed)} == set()
