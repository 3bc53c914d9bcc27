"""A page of games from a node that caches none: short games and long, before and behind private ones."""

import random
import statistics
import subprocess
import sys

import psycopg

from benchmarks.client import Client
from benchmarks.games import add_account, new_id, random_manni
from benchmarks.rig import Rig, sql
from service.db.schema import migrate
from service.eventstore.projections import HEAD_COLUMNS, head_row

PRIVATE_GAMES = 200_000
_GAMES = 20
_REPEATS = 50
_ADD_PRIVATE = f"""INSERT INTO games (game_id, seq, head, ruleset, status, private, created_at, grace_ms)
SELECT gen_random_uuid(), 1, '', 'manni', 'finished', true, 1800000000000 + n, 0
FROM generate_series(1, {PRIVATE_GAMES}) n"""


def measure(rig: Rig) -> None:
    print("\nA page, in ms, for a spectator and for a player:")
    print(f"\n| {_GAMES} games of | Alone | Behind {PRIVATE_GAMES:,} private games | With no snapshots |")
    print("|---|---|---|---|")
    for target_score in (1, 20):
        with rig.database() as url:
            token, events = _fill(url, target_score)
            with rig.croupier(url, "--cache-games", "1") as server:
                client = Client(server)
                alone = [_median_ms(client, caller) for caller in (None, token)]
                sql(url, _ADD_PRIVATE)
                sql(url, "VACUUM ANALYZE")
                behind = [_median_ms(client, caller) for caller in (None, token)]
            first = [_without_snapshots_ms(rig, url, caller) for caller in (None, token)]
        figures = (f"{spectator:.1f}, {player:.1f}" for spectator, player in (alone, behind, first))
        print(f"| {events // _GAMES:,} events | {' | '.join(figures)} |")


def _without_snapshots_ms(rig: Rig, url: str, token: str | None) -> float:
    """A new node's first page, as after an upgrade. It stores snapshots, so it cannot be repeated."""
    sql(url, "DELETE FROM snapshots")
    with rig.croupier(url) as server:
        return _median_ms(Client(server), token, repeats=1)


def _median_ms(client: Client, token: str | None, repeats: int = _REPEATS) -> float:
    times = []
    for _ in range(repeats):
        assert len(client.send("GET", "/v1/games", token)["items"]) == _GAMES
        times.append(client.last_ms)
    return statistics.median(times)


def _fill(url: str, target_score: int) -> tuple[str, int]:
    """Games whose snapshots are as stale as they get, 15 moves. Gives a token, and the count of events."""
    migrate(url)
    rng = random.Random(3)
    players = [new_id(rng) for _ in range(3)]
    games = [random_manni(rng, players, 1_700_000_000_000 + n, target_score) for n in range(_GAMES)]
    add = "INSERT INTO events (game_id, seq, body, hash) VALUES (%s, %s, %s, %s)"
    with psycopg.connect(url, autocommit=True) as connection, connection.cursor() as cursor:
        add_account(url, players[0], "token")
        early, late = [], []
        for head, entries in games:
            cut = next(e.seq for e in entries if b'"move":%d,' % (head.game.moves_made - 14) in e.body) - 1
            early += [(head.game.id, e.seq, e.body, e.hash) for e in entries[:cut]]
            late += [(head.game.id, e.seq, e.body, e.hash) for e in entries[cut:]]
        cursor.executemany(add, early)
        subprocess.run(
            [sys.executable, "-m", "service", "rebuild", "--database-url", url],
            check=True,
            capture_output=True,
        )
        cursor.executemany(add, late)
        cursor.execute("DELETE FROM games")
        with cursor.copy(f"COPY games ({HEAD_COLUMNS}) FROM STDIN".encode()) as copy:
            for head, _ in games:
                copy.write_row(head_row(head))
    return "token", len(early) + len(late)
