"""Schemathesis finds no 500 and no reply outside the document.

CROUPIER_TEST_FUZZ=20 searches twenty times as long, with that seed.
It also tries every boundary value, and every example within an export.
"""

import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.contract.document import FILE, OPERATIONS, RULESETS
from tests.support.api import HttpTable, add_app, add_auditor, ok, register
from tests.support.servers import ROOT, Process, wait_until
from tests.support.signing import SigningCaller, SigningHttpTable

EFFORT = int(os.environ.get("CROUPIER_TEST_FUZZ", "1"))
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "unsupported_method",
    "allow_header_conformance",
]
# The examples within an export combine into over a hundred audits, each of which starts a process.
FEWER_AUDITS = """[[operations]]
include-operation-id = "audit_export"
phases.examples.enabled = false
"""


def games_to_find(server, auditor):
    """Games of one player, in every state. The last id of each kind is of a finished game."""
    me = register(server)
    world = {"player": me.token, "game_id": [], "event_id": [], "dispute_id": [], "against_bots": []}

    def created(ruleset, **options):
        return ok(me.post("/v1/games", {"ruleset": ruleset, "options": options}), 201)["id"]

    def short():
        return created("manni", target_score=1)

    def against_bots(game_id):
        path = f"/v1/games/{game_id}"
        ok(me.post(f"{path}/seats")), ok(me.post(f"{path}/bots"))
        wait_until(lambda: ok(me.get(path))["legal"])
        return game_id

    for ruleset in RULESETS:
        world["against_bots"].append(against_bots(created(ruleset)))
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
    suits = {name: short() for name in ("take_seat", "leave_seat", "seat_bots", "cancel_game")}
    suits["get_oven"] = HttpTable(server, "mamma_mia").id
    suits["free_seat"], suits["reserve_seat"] = short(), short()
    world["guest"] = register(server).id
    suits["resolve_dispute"] = ok(me.post(f"/v1/events/{table.id}.6/disputes", {"claim": "Why?"}), 201)["id"]
    for name in ("void_game", "get_voiding"):
        ended = HttpTable(server, "manni")
        asked = ended.game()["seq"], ended.turn()[2][0]
        suits[name] = ended.play().id
    ok(auditor.post(f"{ended.path}/voiding", {"note": "No game."}))
    suits["ask_what_if"] = f"{ended.id}.{asked[0] + 1}"
    suits["analyse_move"] = suits["ask_what_if"]
    world["what_if"] = {"action": asked[1]}
    # No generated request could be signed, so the hooks send this one until it has succeeded.
    sealed = SigningHttpTable(server, seated=2, signing=[])
    revealer = SigningCaller(me)
    closed, reveal = ok(revealer.sit(sealed.game())), {"seed": revealer.seed}
    world["reveal"] = {
        "body": reveal,
        "headers": revealer.signature(closed, {"type": "reveal_seed", **reveal}),
    }
    suits["reveal_seed"] = sealed.id
    return world | {"suits": suits | {"resign": against_bots(short())}}


@pytest.fixture(scope="module")
def push_service():
    """A port that is kept, and takes no connection."""
    with socket.socket() as kept:
        kept.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{kept.getsockname()[1]}"


@pytest.fixture(scope="module")
def schemathesis(new_database, push_service, tmp_path_factory):
    """Runs some phases, and gives the report and the operations that succeeded."""
    with Process(new_database(), flags=["--push-origins", push_service]) as server:
        auditor = add_auditor(server)
        known = {"url": server.url, "auditor": auditor.token} | games_to_find(server, auditor)
        known |= {"app": add_app(server, "Club").token, "database_url": server.database_url}
        known["push_service"] = push_service

        def run(phases, examples):
            scratch = tmp_path_factory.mktemp("schemathesis")
            world, reached = scratch / "world.json", scratch / "reached"
            world.write_text(json.dumps(known | {"reached": str(reached)}))
            (scratch / "schemathesis.toml").write_text(FEWER_AUDITS if EFFORT == 1 else "")
            hooks = {"SCHEMATHESIS_HOOKS": "tests.contract.fuzzing_hooks", "PYTHONPATH": str(ROOT)}
            # Hypothesis keeps tables of Unicode there, which take seconds to make.
            cache = {"HYPOTHESIS_STORAGE_DIRECTORY": str(ROOT / ".hypothesis")}
            done = subprocess.run(
                [
                    *(Path(sys.executable).with_name("schemathesis"), "run", FILE, "--url", server.url),
                    *("--checks", ",".join(CHECKS), "--phases", phases, "--seed", str(EFFORT)),
                    *("--max-examples", str(examples * EFFORT), "--generation-database", "none"),
                    *("--generation-with-security-parameters", "false", "--suppress-health-check", "all"),
                    *("--request-timeout", "60", "--no-shrink", "--no-color"),
                ],
                cwd=scratch,
                env=os.environ | hooks | cache | {"WORLD": str(world)},
                capture_output=True,
                text=True,
            )
            print(done.stdout, done.stderr)
            assert done.returncode == 0
            return done.stdout, set(reached.read_text().split())

        yield run


def test_schemathesis_reaches_every_operation_and_finds_nothing(schemathesis):
    _, reached = schemathesis("examples,fuzzing" if EFFORT == 1 else "examples,coverage,fuzzing", 5)
    assert reached == OPERATIONS.keys()


# A run of its own: after the other phases, Schemathesis 4.32 ends this one within a dozen scenarios.
def test_schemathesis_follows_the_links_and_finds_nothing(schemathesis):
    report, _ = schemathesis("stateful", 30)
    assert int(re.search(r"API Links: +(\d+) covered", report)[1]) > 0
