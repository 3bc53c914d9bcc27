"""Freezes the present release under `releases/`: run `python -m tests.promises.freeze VERSION`.

It keeps the interface, and what a user would have stored: a database with waiting, playing, finished,
disputed and cancelled games of each kind, the signing key, exports, receipts and public keys, and a
bot's folder.
"""

import gzip
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from domain import registry
from tests.promises import bot_folder, interface
from tests.support.api import Caller, HttpTable, add_auditor, ok
from tests.support.servers import Process, croupier, wait_until

RELEASES = Path(__file__).parent / "releases"
ROUTES = ("", "/events", "/rulings", "/disputes")


def read(path):
    return json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())


def write(path, value):
    data = value if isinstance(value, bytes) else json.dumps(value, indent=1, sort_keys=True).encode() + b"\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


def answers(player, game_id):
    path = f"/v1/games/{game_id}"
    return {route: player.all(path + route) if route else ok(player.get(path)) for route in ROUTES}


def _tables(server, auditor, ruleset):
    seats = min(registry.current()[ruleset].seat_counts)

    waiting = HttpTable(server, ruleset, seats, seated=2 if seats > 2 else 1, private=True)
    ok(waiting.players[0].delete(f"{waiting.path}/seats/me"))
    waiting.receipts.pop(0)
    waiting.sit(0)
    yield "waiting", waiting

    cancelled = HttpTable(server, ruleset, seats, seated=1)
    ok(cancelled.players[0].post(f"{cancelled.path}/cancellation"))
    yield "cancelled", cancelled

    playing = HttpTable(server, ruleset, seats).play(12)
    ok(auditor.get(playing.path, as_="all"))
    ok(playing.players[0].post(f"/v1/events/{playing.id}.9/disputes", {"claim": "Still open"}), 201)
    yield "playing", playing

    # Its player never moves, so the clock does, and then resigns the seat.
    finished = HttpTable(server, ruleset, seats, seated=1, move_seconds=1)
    ok(finished.players[0].post(f"{finished.path}/bots"))
    wait_until(lambda: finished.game()["result"])
    yield "finished", finished

    disputed = HttpTable(server, ruleset, seats).play()
    first, second = disputed.players[:2]
    ruled = first.all(f"{disputed.path}/rulings")[0]["event_id"]
    for player, claim, outcome in ((first, "Perché? 🍕", "voided"), (second, "To be erased", "dismissed")):
        dispute = ok(player.post(f"/v1/events/{ruled}/disputes", {"claim": claim}), 201)
        ok(auditor.put(f"/v1/disputes/{dispute['id']}/resolution", {"outcome": outcome, "note": "So ruled."}))
    ok(second.delete("/v1/players/me"), 204)
    yield "disputed", disputed


def freeze(folder):
    folder.mkdir(parents=True)
    write(folder / "interface.json", interface.present())
    with Process() as server:
        auditor = add_auditor(server)
        tables = {
            f"{ruleset}-{kind}": table
            for ruleset in registry.current()
            for kind, table in _tables(server, auditor, ruleset)
        }
        write(
            folder / "bot-folder.json.gz",
            bot_folder.make(server, {"ruleset": "manni", "options": {"target_score": 1}}),
        )
        croupier("keys", "rotate", "--data-dir", server.data_dir, check=True)
        games = {}
        for name, table in tables.items():
            tokens = [player.token for player in table.players]
            games[name] = {"id": table.id, "invite": table.invite, "tokens": tokens}
            write(folder / name / "receipts.json.gz", table.receipts)
            write(folder / name / "answers.json.gz", answers(table.players[0], table.id))
            if table.game()["server_seed"]:
                write(folder / name / "export.json.gz", table.players[0].get(f"{table.path}/export").content)
        write(folder / "keys.json", ok(Caller(server).get("/v1/keys")))
        write(
            folder / "games.json", {"at": int(time.time() * 1000), "auditor": auditor.token, "games": games}
        )
        shutil.copyfile(server.data_dir / "keys" / "signing.pem", folder / "test-signing-key.pem")
        dump = ["pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=100", "--username=croupier"]
        dump += ["--host", server.data_dir / "postgres", "croupier"]
        write(folder / "database.sql.gz", subprocess.run(dump, check=True, capture_output=True).stdout)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    freeze(RELEASES / sys.argv[1])
