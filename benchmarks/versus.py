"""Croupier and boardgame.io on the same work, in turns, each run on a new database and a new process."""

from benchmarks.load import Run, drive, spread
from benchmarks.rig import Rig, sql

TABLES = 64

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
        _table(ours, theirs)
        if tables == TABLES:
            print(f"\nBytes stored for each move, indexes and projections included: {spread(stored)}")


def _table(ours: list[Run], theirs: list[Run]) -> None:
    print("| | Croupier | boardgame.io | Ratio within a round |\n|---|---|---|---|")
    for title, field, digits in (
        ("Moves a second", "moves_per_second", 0),
        ("Median wait, ms", "p50_ms", 2),
        ("99th percentile wait, ms", "p99_ms", 1),
        ("Server CPU a move, µs", "server_us", 0),
        ("PostgreSQL CPU a move, µs", "postgres_us", 0),
        ("Driver CPU a move, µs", "driver_us", 0),
    ):
        left, right = ([getattr(run, field) for run in runs] for runs in (ours, theirs))
        ratios = (one / other for one, other in zip(left, right, strict=True))
        print(f"| {title} | {spread(left, digits)} | {spread(right, digits)} | {spread(ratios, 2)} |")
