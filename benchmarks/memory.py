"""The service's resident memory: with many open streams, and over many more games than it caches."""

import resource
import socket
import time
from contextlib import ExitStack

from benchmarks.client import Client
from benchmarks.load import drive
from benchmarks.rig import Rig, Server
from benchmarks.versus import TABLES

STREAMS = 5_001
CACHE_GAMES = 200
SAMPLES = 8


def streams(rig: Rig) -> None:
    """Each stream is a seat's own, three to a game, and each is shown to be live by a move."""
    allow_descriptors(STREAMS)
    with rig.database() as url, rig.croupier(url) as server, ExitStack() as held:
        client, idle = Client(server), server.megabytes()
        tables = []
        for _ in range(STREAMS // 3):
            tokens = [client.send("POST", "/v1/players", None, {"name": "Player"})["token"] for _ in range(3)]
            path = "/v1/games/" + client.send("POST", "/v1/games", tokens[0], {"ruleset": "manni"})["id"]
            lines = []
            for token in tokens:
                client.send("POST", f"{path}/seats", token, {})
                lines.append(held.enter_context(open_stream(server, f"{path}/stream", token)))
            tables.append((path, tokens[0], lines))
        for path, first_to_move, lines in tables:
            client.send("PUT", f"{path}/moves/1", first_to_move, {"type": "keep_hand"})
            for line in lines:
                read_until(line, b'"hand_kept"')
        print(
            f"\nMemory when idle: {idle:.0f} MB. With {STREAMS:,} open streams: {server.megabytes():.0f} MB."
        )


def long_run(rig: Rig, seconds: float) -> None:
    with rig.database() as url, rig.croupier(url, "--cache-games", str(CACHE_GAMES)) as server:
        samples = []

        def sample() -> None:
            for _ in range(SAMPLES):
                time.sleep(seconds / SAMPLES * 0.98)
                samples.append(f"{server.megabytes():.1f}")

        run = drive(rig, server, TABLES, seconds, target_score=1, meanwhile=sample)
    print(f"\n{run.games:,} short games in {seconds:g} s, with room for {CACHE_GAMES} in the cache.")
    print(f"Memory at even intervals, in MB: {', '.join(samples)}")


def allow_descriptors(streams: int) -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (streams + 500, hard))


def open_stream(server: Server, path: str, token: str) -> socket.socket:
    line = socket.create_connection(("127.0.0.1", server.port), timeout=30)
    line.sendall(f"GET {path} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n\r\n".encode())
    return line


def read_until(line: socket.socket, wanted: bytes) -> None:
    received = b""
    while wanted not in received:
        if not (more := line.recv(65536)):
            raise SystemExit("A stream was closed.")
        received += more
