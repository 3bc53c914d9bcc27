"""The same requests on a store and on one ten times its size, both filled with real games."""

import random
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence

import psycopg

from benchmarks.client import Client
from benchmarks.games import Played, add_account, new_id, random_manni, store
from benchmarks.load import drive, spread
from benchmarks.rig import Rig, Server, sql
from benchmarks.versus import TABLES
from domain.game.log import Head
from domain.game.state import Game
from service.db.schema import migrate
from service.eventstore import snapshots

PLAYERS = 100
USUAL_MOVES = range(550, 651)
_NEWEST = 1_700_000_000_000
_REPEATS = 30


def measure(rig: Rig, rounds: int, seconds: float, events: int) -> None:
    rng = random.Random(2)
    players = [new_id(rng) for _ in range(PLAYERS)]
    with rig.database() as small:
        migrate(small)
        for player in players:
            add_account(small, player, token=player)
        games = _fill(small, rng, players, events, _NEWEST)
        usual = [game for game in games if game.moves_made in USUAL_MOVES][:_REPEATS]
        with rig.database(copy_of=small) as large:
            # The added games are older, so that both stores give the same answers.
            _fill(large, rng, players, events * 9, _NEWEST - len(games))
            sizes = [sql(url, "SELECT count(*) FROM events")[0][0] for url in (small, large)]
            figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
            # Each store goes first in every other round, so that neither always inherits the other's writes.
            turns = [(small, large) if number % 2 else (large, small) for number in range(rounds)]
            for both in turns:
                for url in both:
                    with rig.croupier(url, "--cache-games", "1") as server:
                        for title, ms in _reads(server, players, usual).items():
                            figures[title][url].append(ms)
            for both in turns:
                for url in both:
                    with rig.croupier(url) as server:
                        run = drive(rig, server, TABLES, seconds / 3)
                    figures["Moves a second"][url].append(run.moves_per_second)
                    figures["Median wait for a move, ms"][url].append(run.p50_ms)
                    figures["PostgreSQL CPU a move, µs"][url].append(run.postgres_us)
    print(f"\n| | {sizes[0]:,} events | {sizes[1]:,} events | Ratio within a round |\n|---|---|---|---|")
    for title, of in figures.items():
        ratios = (after / before for before, after in zip(of[small], of[large], strict=True))
        digits = 1 if title.endswith("ms") else 0
        print(
            f"| {title} | {spread(of[small], digits)} | {spread(of[large], digits)} | {spread(ratios, 2)} |"
        )


def _reads(server: Server, players: Sequence[str], usual: Sequence[Game]) -> dict[str, float]:
    """Median times, from a node that caches no game."""
    client = Client(server)

    def median_ms(requests: Sequence[tuple[str, str | None]]) -> float:
        times = []
        for path, token in requests:
            client.send("GET", path, token)
            times.append(client.last_ms)
        return statistics.median(times)

    some = players[:_REPEATS]
    return {
        "Lobby, 20 games, ms": median_ms([("/v1/games", player) for player in some]),
        "My games, 20 games, ms": median_ms([("/v1/games?mine=true", player) for player in some]),
        "Replay of a last event, ms": median_ms([(f"/v1/events/{g.id}.{g.seq}/replay", None) for g in usual]),
        "Replay of the event before, ms": median_ms(
            [(f"/v1/events/{g.id}.{g.seq - 1}/replay", None) for g in usual]
        ),
    }


def _fill(url: str, rng: random.Random, players: Sequence[str], events: int, newest: int) -> list[Game]:
    heads: list[Head] = []

    def play(events_left: int) -> Iterator[Played]:
        while events_left > 0:
            played = random_manni(rng, rng.sample(players, 3), newest - len(heads))
            heads.append(played.head)
            events_left -= len(played.entries)
            yield played

    store(url, play(events))
    with psycopg.connect(url) as connection:  # A node leaves one for each game that ends.
        with connection.cursor().copy("COPY snapshots (game_id, seq, hash, state) FROM STDIN") as copy:
            for head in heads:
                copy.write_row(snapshots.encode(head))
        connection.execute("ANALYZE snapshots")
    return [head.game for head in heads]
