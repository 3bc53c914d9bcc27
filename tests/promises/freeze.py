"""Freezes this release under `releases/`: `PYTHONPATH=client python -m tests.promises.freeze VERSION`.

It keeps the interface, and what a user would have stored: a database with waiting, playing, finished,
disputed and cancelled games of each kind, and those of `later_tables`; the signing key, exports, receipts and
public keys; accounts, results and cursors; and a bot's folder.
"""

import gzip
import json
import shutil
import subprocess
import sys
import time

from psycopg.conninfo import make_conninfo

from domain import registry
from tests.promises import bot_folder, interface, later_tables
from tests.promises.frozen import RELEASES, answers
from tests.promises.later_tables import UNHURRIED
from tests.results.league import counted
from tests.support.api import Caller, HttpTable, add_auditor, ok
from tests.support.feed import present
from tests.support.servers import Process, croupier, wait_until


def write(path, value):
    data = value if isinstance(value, bytes) else json.dumps(value, indent=1, sort_keys=True).encode() + b"\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)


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

    playing = HttpTable(server, ruleset, seats, **UNHURRIED).play(12)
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


def _accounts(server, auditor, tables, cursor):
    asked, unused_tokens = later_tables.reads(server, auditor, tables, cursor)
    counted(server)
    replies = [(token, path, Caller(server, token).get(path)) for token, path in asked]
    reads = [
        {"token": token, "path": path, "status": got.status_code, "reply": got.json()}
        for token, path, got in replies
    ]
    return {"reads": reads, "unused_tokens": unused_tokens}


def freeze(folder):
    folder.mkdir(parents=True)
    write(folder / "interface.json", interface.present())
    with Process() as server:
        server.database_url = make_conninfo(
            host=str(server.data_dir / "postgres"), user="croupier", dbname="croupier"
        )
        auditor = add_auditor(server)
        tables = {
            f"{ruleset}-{kind}": table
            for ruleset in registry.current()
            for kind, table in _tables(server, auditor, ruleset)
        }
        cursor = present(auditor)

        def ban(player):
            croupier(
                "player", "ban", player.id, "--reason", "Rude.", "--data-dir", server.data_dir, check=True
            )

        tables |= later_tables.tables(server, auditor, ban)
        write(
            folder / "bot-folder.json.gz",
            bot_folder.make(server, {"ruleset": "manni", "options": {"target_score": 1}}),
        )
        croupier("keys", "rotate", "--data-dir", server.data_dir, check=True)
        write(folder / "accounts.json.gz", _accounts(server, auditor, tables, cursor))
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
        dump = ["pg_dump", "--no-owner", "--no-privileges", "--rows-per-insert=100", server.database_url]
        write(folder / "database.sql.gz", subprocess.run(dump, check=True, capture_output=True).stdout)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    freeze(RELEASES / sys.argv[1])
