"""What more nodes cost: behind nginx, which sends each game to one of them, and as mere bystanders."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from benchmarks.client import Client
from benchmarks.load import Run, drive, in_turns, spread
from benchmarks.memory import open_stream
from benchmarks.nginx import nginx
from benchmarks.rig import Rig, Server, cpu_seconds, free_port
from benchmarks.versus import TABLES, compare


def behind_nginx(rig: Rig, rounds: int, seconds: float) -> None:
    def run(count: int, tables: int) -> Run:
        with _behind_nginx(rig, count) as server:
            return drive(rig, server, tables, seconds)

    plans = {"1 node": partial(run, 1, TABLES)}
    for count in (2, 4):
        plans[f"{count} nodes"] = partial(run, count, TABLES)
        plans[f"{count} nodes, with {count} times the tables"] = partial(run, count, count * TABLES)
    runs = in_turns(plans, rounds)
    for title in list(plans)[1:]:
        compare({title: runs[title], "1 node": runs["1 node"]}, TABLES, seconds)


def bystander(rig: Rig, rounds: int, seconds: float) -> None:
    """A node that serves one person and watches their game, while another node makes other people's moves."""
    print("\n| Tables | Its CPU beyond idling, µs a move | As a share of the mover's, % |\n|---|---|---|")
    for tables in (TABLES, 1):
        costs = [_bystanders_cost(rig, tables, seconds) for _ in range(rounds)]
        shares = (100 * cost / movers for cost, movers in costs)
        print(f"| {tables} | {spread((cost for cost, _ in costs), 1)} | {spread(shares, 1)} |", flush=True)


def _bystanders_cost(rig: Rig, tables: int, seconds: float) -> tuple[float, float]:
    used: list[float] = []

    def note_cpu() -> None:
        before = cpu_seconds(idle.process)
        time.sleep(seconds)
        used.append(cpu_seconds(idle.process) - before)

    with rig.database() as url, rig.croupier(url) as busy, rig.croupier(url) as idle:
        client = Client(idle)
        token = client.send("POST", "/v1/players", body={"name": "Bystander"})["token"]
        game_id = client.send("POST", "/v1/games", token, {"ruleset": "manni"})["id"]
        with (
            open_stream(idle, "/v1/players/me/stream", token),
            open_stream(idle, f"/v1/games/{game_id}/stream", token),
        ):
            note_cpu()
            run = drive(rig, busy, tables, seconds, meanwhile=note_cpu)
    return (used[1] - used[0]) / (run.moves_per_second * seconds) * 1e6, run.server_us


@contextmanager
def _behind_nginx(rig: Rig, count: int) -> Iterator[Server]:
    with rig.database() as url, ExitStack() as running:
        nodes = [running.enter_context(rig.croupier(url)) for _ in range(count)]
        port = free_port()
        running.enter_context(nginx(port, [node.port for node in nodes]))
        yield nodes[0]._replace(port=port, others=[node.process for node in nodes[1:]])
