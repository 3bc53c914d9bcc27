"""Generated clients and the TypeScript example play whole games, also through connections that break."""

import json
import re
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.backup.conftest import backed_up
from tests.backup.installation import Installation
from tests.contract.document import FILE, RULESETS
from tests.contract.generating import python_client, run
from tests.support.api import Caller, HttpTable, ok
from tests.support.lost_replies import WRITES, losing_replies
from tests.support.npm import node_modules
from tests.support.proxy import Proxy
from tests.support.servers import PATIENCE, ROOT

__all__ = ["backed_up"]

HERE = Path(__file__).parent


def finished_games(server, output):
    games = [
        ok(Caller(server).get(f"/v1/games/{each}")) for each in re.findall(r"Game (\S+) is over", output)
    ]
    assert all(game["status"] == "finished" and not game["seats"][0]["resigned"] for game in games)
    return games


@pytest.fixture(scope="session")
def typescript(tmp_path_factory):
    """The command of the TypeScript example, built from the document by its own script."""
    source, root = ROOT / "examples/typescript", tmp_path_factory.mktemp("typescript")
    example = root / "examples/typescript"
    shutil.copytree(source, example, ignore=shutil.ignore_patterns("node_modules", "dist", "api.ts"))
    shutil.copytree(FILE.parent, root / "openapi")
    shutil.copy(HERE / "narrowing.ts", example)
    (example / "node_modules").symlink_to(node_modules(source))
    built = run("npm", "run", "build", cwd=example)
    assert "⚠" not in built.stdout + built.stderr
    return "node", example / "dist/client.js"


def test_a_generated_python_client_plays_both_games(server, tmp_path):
    env = python_client(FILE, tmp_path)
    played = run(sys.executable, HERE / "play_with_generated_client.py", server.url, env=env)
    assert sorted(game["ruleset"] for game in finished_games(server, played.stdout)) == RULESETS


def test_hey_api_types_a_stream_as_it_arrives(server, tmp_path):
    if tuple(map(int, run("node", "-p", "process.versions.node").stdout.split("."))) < (20, 19):
        pytest.skip("@hey-api/openapi-ts needs Node.js 20.19.")
    shutil.copytree(HERE / "hey_api", tmp_path, dirs_exist_ok=True)
    shutil.copy(FILE, tmp_path)
    (tmp_path / "node_modules").symlink_to(node_modules(HERE / "hey_api"))
    run("npm", "run", "build", cwd=tmp_path)
    table = HttpTable(server, seated=1)
    ok(table.players[0].post(f"{table.path}/cancellation"))
    followed = run("node", "dist/follow.js", server.url, table.id, cwd=tmp_path)
    assert followed.stdout.split() == ["game_created", "seat_taken", "game_cancelled", "cancelled"]


def test_the_typescript_client_gets_each_event_once_through_lost_replies(server, typescript, tmp_path):
    """The next test plays the other game."""
    with Proxy(("127.0.0.1", server.port)) as proxy:
        traps = losing_replies(proxy, *WRITES, rb"GET \S+/stream ", rb"(?is)GET .*last-event-id: \S+\.")
        traps.append(proxy.on_answer(lambda _, chunk: re.search(rb"id: \S+\.[4-9]\d\n", chunk)))
        played = run(*typescript, f"http://127.0.0.1:{proxy.port}", "mamma_mia", cwd=tmp_path)
    assert [number for number, trap in enumerate(traps) if not trap.sprung.is_set()] == []
    [game] = finished_games(server, played.stdout)
    log = [f"{event['id']} {event['type']}" for event in Caller(server).all(f"/v1/games/{game['id']}/events")]
    assert game["ruleset"] == "mamma_mia"
    assert game["seats"][0]["public_key"] in played.stderr
    assert played.stdout.splitlines()[:-1] == log


def test_the_typescript_client_plays_on_through_a_restore(backed_up, typescript, tmp_path):
    here, turns = Installation(backed_up.create(), tmp_path / "data"), threading.Barrier(2, timeout=PATIENCE)

    def hold(link, _):
        turns.wait()
        turns.wait()
        link.cut()

    with here.node as node, Proxy(("127.0.0.1", node.port)) as proxy, ThreadPoolExecutor() as threads:
        for move in (rb"[4-9]", rb"[12]\d"):  # Both are in the first deal.
            proxy.on_request(lambda _, chunk, move=move: re.match(rb"PUT \S+/moves/%s " % move, chunk), hold)
        client = threads.submit(run, *typescript, f"http://127.0.0.1:{proxy.port}", "manni", cwd=tmp_path)
        turns.wait()
        here.command("backup", tmp_path / "backup")
        turns.wait()
        turns.wait()
        node.stop()
        here.command("restore", tmp_path / "backup", "--replace")
        node.start()
        turns.wait()
        played = client.result()
        [game] = finished_games(node, played.stdout)

    assert (game["ruleset"], game["restores"]) == ("manni", 1)
    assert "Reading the game again" in played.stderr and played.stderr.count("restored from a backup") == 1
    receipts = json.loads((tmp_path / f"receipts-{game['id']}.json").read_text())
    moves = [each["move"] for each in receipts if each["move"]]
    assert moves != sorted(set(moves))  # It made some moves in both histories.


@pytest.mark.parametrize(
    ("url", "status", "words"), [("nowhere", 2, "is no URL"), (None, 1, "unknown_ruleset")]
)
def test_the_typescript_client_explains_a_bad_argument(server, typescript, url, status, words):
    told = run(*typescript, url or server.url, "poker", status=status).stderr
    assert words in told.splitlines()[-1] and "client.js" not in told  # No stack trace.
