"""Manni at the pace that people play, beside boardgame.io. Each run has a new database."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from operator import truediv

from benchmarks.load import Run, drive, in_turns, spread
from benchmarks.rig import Rig, Server, checked_out, free_port
from benchmarks.sql_counter import SqlCounts, counting_sql
from service.db.database import Database
from service.features.apps import service as apps
from service.features.notifications import service as notifications

TABLES = (1_000, 200)
PAUSE_SECONDS = 4
_OURS, _IN_MEMORY = "Croupier", "boardgame.io in memory"
_WEBHOOK = "Croupier with a webhook"
_COUNTING_SECONDS = 10

Start = Callable[[str], AbstractContextManager[Server]]
"""Starts a server on that database."""


def measure(rig: Rig, rounds: int, seconds: float, commit: str | None, sizes: Sequence[int]) -> None:
    with ExitStack() as stack:
        ours: dict[str, Start] = {_OURS: rig.croupier, _WEBHOOK: partial(_with_webhook, rig)}
        if commit:
            ours[commit] = partial(rig.croupier, source=stack.enter_context(checked_out(commit)))
        systems = ours | {_IN_MEMORY: lambda _: rig.peer(), "boardgame.io on PostgreSQL": rig.peer}
        for tables in sizes:
            plans = {title: partial(_timed, rig, start, tables, seconds) for title, start in systems.items()}
            runs = in_turns(plans, rounds)
            counts = {
                title: SqlCounts(0, 0) if title == _IN_MEMORY else _sql_a_move(rig, start, tables)
                for title, start in systems.items()
            }
            print(f"\nTables: {tables:,}. Median (least to greatest) of {rounds} rounds of {seconds:g} s.\n")
            _report(runs, counts, commit)
        for title, start in ours.items():
            idle = _sql_a_second_when_idle(rig, start)
            print(
                f"\n{title}, idle: {idle.statements:.1f} statements a second, {idle.round_trips:.1f} trips."
            )


@contextmanager
def _with_webhook(rig: Rig, url: str) -> Iterator[Server]:
    """All the players are one app's, and the driver receives its webhook."""
    port = free_port()

    async def add_app() -> str:
        async with Database(url) as database:
            token = await apps.add(database, "Club")
            app = await apps.find(database, "Club")
            await notifications.set_webhook(database, app.id, f"http://127.0.0.1:{port}/")
            return token

    with rig.croupier(url, "--app-rate", "1000000", "--app-factor", "1000") as server:
        yield server._replace(driver_env={"APP_TOKEN": asyncio.run(add_app()), "WEBHOOK_PORT": str(port)})


def _timed(rig: Rig, start: Start, tables: int, seconds: float) -> Run:
    with rig.database() as url, start(url) as server:
        return drive(rig, server, tables, seconds, pause_seconds=PAUSE_SECONDS)


def _sql_a_move(rig: Rig, start: Start, tables: int) -> SqlCounts:
    """In a run of its own, since the proxy that counts would add to the waits."""
    with rig.database() as url, counting_sql(url) as counter, start(counter.url) as server:
        run = drive(
            rig, server, tables, _COUNTING_SECONDS, meanwhile=counter.take, pause_seconds=PAUSE_SECONDS
        )
        return SqlCounts(*(count / run.moves for count in counter.take()))


def _sql_a_second_when_idle(rig: Rig, start: Start) -> SqlCounts:
    with rig.database() as url, counting_sql(url) as counter, start(counter.url):
        time.sleep(_COUNTING_SECONDS / 2)
        counter.take()
        time.sleep(_COUNTING_SECONDS)
        return SqlCounts(*(count / _COUNTING_SECONDS for count in counter.take()))


def _report(runs: dict[str, list[Run]], counts: dict[str, SqlCounts], commit: str | None) -> None:
    def row(title: str, figure: Callable[[Run], float], digits: int, against: str | None = None) -> None:
        units = [figure(run) if against else 1 for run in runs[against or _OURS]]
        cells = (spread(map(truediv, map(figure, each), units), digits) for each in runs.values())
        print(f"| {title} | {' | '.join(cells)} |")

    def cpu_ms(run: Run) -> float:
        return (run.server_us + run.postgres_us) / 1000

    print(f"| | {' | '.join(runs)} |\n|{'---|' * (len(runs) + 1)}")
    row("Moves a second", lambda run: run.moves_per_second, 0)
    row("CPU a move, ms", cpu_ms, 2)
    row("Of that, PostgreSQL's", lambda run: run.postgres_us / 1000, 2)
    row("CPU, times that of boardgame.io in memory", cpu_ms, 2, against=_IN_MEMORY)
    row("Median wait, ms", lambda run: run.p50_ms, 1)
    if commit:
        row(f"Median wait, times {commit}'s", lambda run: run.p50_ms, 2, against=commit)
    row("99th percentile wait, ms", lambda run: run.p99_ms, 1)
    print(f"| SQL statements a move | {' | '.join(f'{each.statements:.1f}' for each in counts.values())} |")
    print(f"| Round trips a move | {' | '.join(f'{each.round_trips:.1f}' for each in counts.values())} |")
