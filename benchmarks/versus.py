"""Two servers on the same work, in turns, each run on a new database and a new process."""

import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.load import Run, drive, spread
from benchmarks.rig import ROOT, Rig, sql

TABLES = 64
LAST_RELEASE = "6c55506"

_BYTES_FOR_EACH_MOVE = """
SELECT (SELECT sum(pg_total_relation_size(name::regclass))
        FROM unnest(array['events', 'games', 'memberships']) name)::bigint
       / count(*) FILTER (WHERE body LIKE '%"make_move"%' AND body LIKE '%"part":1,%')
FROM events"""


def measure(rig: Rig, rounds: int, seconds: float) -> None:
    for tables, duration in ((TABLES, seconds), (1, seconds / 3)):
        ours: list[Run] = []
        theirs: list[Run] = []
        stored: list[int] = []
        for _ in range(rounds):
            with rig.database() as url, rig.peer(url) as server:
                theirs.append(drive(rig, server, tables, duration))
            with rig.database() as url, rig.croupier(url) as server:
                ours.append(drive(rig, server, tables, duration))
                stored.append(sql(url, _BYTES_FOR_EACH_MOVE)[0][0])
        print(f"\nTables: {tables}. Median (least to greatest) of {rounds} rounds of {duration:g} s.\n")
        compare({"Croupier": ours, "boardgame.io": theirs})
        if tables == TABLES:
            print(f"\nBytes stored for each move, indexes and projections included: {spread(stored)}")


def release(rig: Rig, rounds: int, seconds: float) -> None:
    """A plain move, here and in the last release, which comes from the repository's history."""
    with tempfile.TemporaryDirectory(prefix="croupier-release-") as folder:
        archive = subprocess.run(["git", "archive", LAST_RELEASE], cwd=ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        runs: dict[Path, list[Run]] = {ROOT: [], Path(folder): []}
        for number in range(rounds):
            for source in list(runs)[:: -1 if number % 2 else 1]:  # Neither always goes first.
                with rig.database() as url, rig.croupier(url, source=source) as server:
                    runs[source].append(drive(rig, server, TABLES, seconds))
    print(f"\nTables: {TABLES}. Median (least to greatest) of {rounds} rounds of {seconds:g} s.\n")
    compare(dict(zip(("Now", "The last release"), runs.values(), strict=True)))


def workers(rig: Rig, rounds: int, seconds: float) -> None:
    """What it costs to have a game's seats spread over processes."""
    runs: dict[str, list[Run]] = {"2": [], "1": []}
    for _ in range(rounds):
        for count, made in runs.items():
            with rig.database() as url, rig.croupier(url, "--workers", count) as server:
                time.sleep(2)  # Or the first worker to be ready would take every connection.
                made.append(drive(rig, server, TABLES, seconds))
    print(f"\nTables: {TABLES}. Median (least to greatest) of {rounds} rounds of {seconds:g} s.\n")
    compare({f"--workers {count}": made for count, made in runs.items()})


def signing(rig: Rig, rounds: int, seconds: float) -> None:
    """What it costs when every seat signs its moves and seals its seed."""
    runs: dict[str, list[Run]] = {"Signing seats": [], "Plain seats": []}
    for _ in range(rounds):
        for signs, made in zip((True, False), runs.values(), strict=True):
            with rig.database() as url, rig.croupier(url) as server:
                made.append(drive(rig, server, TABLES, seconds, signing=signs))
    print(f"\nTables: {TABLES}. Median (least to greatest) of {rounds} rounds of {seconds:g} s.\n")
    compare(runs)


def compare(pair: dict[str, list[Run]]) -> None:
    print(f"| | {' | '.join(pair)} | Ratio within a round |\n|---|---|---|---|")
    for title, field, digits in (
        ("Moves a second", "moves_per_second", 0),
        ("Median wait, ms", "p50_ms", 2),
        ("99th percentile wait, ms", "p99_ms", 1),
        ("Server CPU a move, µs", "server_us", 0),
        ("PostgreSQL CPU a move, µs", "postgres_us", 0),
        ("Driver CPU a move, µs", "driver_us", 0),
    ):
        left, right = ([getattr(run, field) for run in runs] for runs in pair.values())
        ratios = (one / other for one, other in zip(left, right, strict=True))
        print(f"| {title} | {spread(left, digits)} | {spread(right, digits)} | {spread(ratios, 2)} |")
