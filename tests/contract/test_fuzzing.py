"""Schemathesis finds no 500 and no reply outside the document.

For a longer search, with every boundary value too:
CROUPIER_TEST_FUZZ="--max-examples 200 --seed 2 --phases examples,coverage,fuzzing,stateful" pytest -s THIS
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.contract.document import FILE, OPERATIONS, RULESETS
from tests.support.api import HttpTable, add_auditor, ok, register
from tests.support.servers import ROOT, Process, wait_until

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "unsupported_method",
    "allow_header_conformance",
]


def games_to_find(server):
    """Games of one player, in every state. The last id of each kind is of a finished game."""
    me = register(server)
    world = {"player": me.token, "game_id": [], "event_id": [], "dispute_id": [], "against_bots": []}

    def created(ruleset):
        return ok(me.post("/v1/games", {"ruleset": ruleset}), 201)["id"]

    def against_bots(ruleset):
        path = f"/v1/games/{(game_id := created(ruleset))}"
        ok(me.post(f"{path}/seats")), ok(me.post(f"{path}/bots"))
        wait_until(lambda: ok(me.get(path))["legal"])
        return game_id

    for ruleset in RULESETS:
        world["against_bots"].append(against_bots(ruleset))
        world["game_id"] += [created(ruleset), HttpTable(server, ruleset, seated=2).id]
        for moves in (1, None):
            table = HttpTable(server, ruleset, seated=2)
            table.players[2] = me
            table.sit(2)
            table.play(moves)
            disputed = ok(me.post(f"/v1/events/{table.id}.5/disputes", {"claim": "Why?"}), 201)
            rulings = [ruling["event_id"] for ruling in me.all(f"{table.path}/rulings")]
            world["dispute_id"].append(disputed["id"])
            world["event_id"] += [f"{table.id}.1", *rulings[:2], *rulings[-2:]]
            world["game_id"].append(table.id)
    suits = {name: created(ruleset) for name in ("take_seat", "leave_seat", "seat_bots", "cancel_game")}
    return world | {"suits": suits | {"resign": against_bots(ruleset)}}


def test_schemathesis_finds_nothing(database_url, tmp_path):
    world, reached = tmp_path / "world.json", tmp_path / "reached"
    hooks = {"SCHEMATHESIS_HOOKS": "tests.contract.fuzzing_hooks", "PYTHONPATH": str(ROOT)}
    with Process(database_url) as server:
        known = {"url": server.url, "auditor": add_auditor(server).token, "reached": str(reached)}
        world.write_text(json.dumps(known | games_to_find(server)))
        run = subprocess.run(
            [
                *(Path(sys.executable).with_name("schemathesis"), "run", FILE, "--url", server.url),
                *("--checks", ",".join(CHECKS), "--phases", "examples,fuzzing,stateful"),
                *("--seed", "1", "--max-examples", "20", "--no-shrink", "--generation-database", "none"),
                *("--generation-with-security-parameters", "false", "--suppress-health-check", "all"),
                *("--request-timeout", "60", "--no-color"),
                *os.environ.get("CROUPIER_TEST_FUZZ", "").split(),
            ],
            cwd=tmp_path,
            env=os.environ | hooks | {"WORLD": str(world)},
            capture_output=True,
            text=True,
        )
    print(run.stdout, run.stderr)
    assert run.returncode == 0
    assert re.search(r"API Links: +[1-9]\d* covered", run.stdout)
    assert OPERATIONS.keys() - reached.read_text().split() == set()
