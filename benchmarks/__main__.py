"""Runs the benchmarks, and prints their figures. All of them together take about an hour."""

import argparse
import os
import platform

from benchmarks import (
    feed,
    folding,
    growth,
    lists,
    memory,
    neighbours,
    nodes,
    overdue,
    paced,
    personal_streams,
    results,
    reviews,
    simulator,
    versus,
)
from benchmarks.rig import rig

PARTS = (
    "paced",
    "versus",
    "release",
    "signing",
    "seen",
    "workers",
    "nodes",
    "bystander",
    "fold",
    "simulator",
    "streams",
    "people",
    "long-run",
    "growth",
    "lists",
    "feed",
    "results",
    "reviews",
    "overdue",
    "neighbours",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=5, help="repeats of each (default: %(default)s)")
    parser.add_argument(
        "--seconds", type=float, default=30, help="of a run under load (default: %(default)s)"
    )
    parser.add_argument(
        "--events", type=int, default=10**6, help="in the smaller store (default: %(default)s)"
    )
    parser.add_argument(
        "--tables", type=int, nargs="+", default=paced.TABLES, help="for `paced` (default: %(default)s)"
    )
    parser.add_argument("--games", type=int, default=10**5, help="for `results` (default: %(default)s)")
    parser.add_argument("--commit", help="to compare with, in `paced` and in `release` (which takes HEAD)")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with rig() as bench:
        parts = {
            "paced": lambda: paced.measure(bench, asked.rounds, asked.seconds, asked.commit, asked.tables),
            "versus": lambda: versus.measure(bench, asked.rounds, asked.seconds),
            "release": lambda: versus.release(bench, asked.rounds, asked.seconds / 3, asked.commit or "HEAD"),
            "signing": lambda: versus.signing(bench, asked.rounds, asked.seconds / 3),
            "seen": lambda: versus.seen(bench, asked.rounds, asked.seconds / 3),
            "workers": lambda: versus.workers(bench, asked.rounds, asked.seconds / 3),
            "nodes": lambda: nodes.behind_nginx(bench, asked.rounds, asked.seconds / 3),
            "bystander": lambda: nodes.bystander(bench, asked.rounds, asked.seconds / 3),
            "fold": lambda: folding.measure(asked.rounds),
            "simulator": lambda: simulator.measure(asked.rounds),
            "streams": lambda: memory.streams(bench),
            "people": lambda: personal_streams.measure(bench, asked.rounds, asked.seconds / 2),
            "long-run": lambda: memory.long_run(bench, asked.seconds * 4),
            "growth": lambda: growth.measure(bench, asked.rounds, asked.seconds, asked.events),
            "lists": lambda: lists.measure(bench),
            "feed": lambda: feed.measure(bench, asked.rounds, asked.events),
            "results": lambda: results.measure(bench, asked.games),
            "reviews": lambda: reviews.measure(),
            "overdue": lambda: overdue.measure(bench, asked.rounds),
            "neighbours": lambda: neighbours.measure(bench),
        }
        for part in asked.parts or PARTS:
            parts[part]()


if __name__ == "__main__":
    main()
