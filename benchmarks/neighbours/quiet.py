"""Those who only want to play: a table that moves as fast as it can, and a person among bots, on a clock."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any, NamedTuple

from benchmarks.client import Client, Refused
from benchmarks.rig import Server


class Experience(NamedTuple):
    moves_per_second: float
    refusals: list[int]
    latest_clock_seconds: float
    longest_bot_wait_seconds: float


class QuietPlayers:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._rng = random.Random(1)
        self._refusals: list[int] = []
        client = Client(server)
        *self._tokens, self._loner = (
            client.send("POST", "/v1/players", None, {"name": "Quiet"})["token"] for _ in range(4)
        )

    def play(self, seconds: float) -> Experience:
        """On new connections, since a newcomer must get in too."""
        self._refusals = []
        began = time.monotonic()
        with ThreadPoolExecutor(1) as thread:
            waits = thread.submit(self._among_bots, began + seconds)
            rate = self._at_table(began + seconds) / (time.monotonic() - began)
            return Experience(rate, self._refusals, *waits.result())

    def _at_table(self, until: float) -> int:
        client, moves = Client(self._server), 0
        while time.monotonic() < until:
            path = self._open(client, self._tokens, {"ruleset": "manni", "options": {"target_score": 20}})
            game = self._send(client, "GET", path, self._tokens[0])
            while game["turn"] and time.monotonic() < until:
                token = self._tokens[game["turn"]["seat"]]
                game = self._move(client, self._send(client, "GET", path, token), token)
                moves += 1
        return moves

    def _among_bots(self, until: float) -> tuple[float, float]:
        """Lets the clock make every other move. Gives its worst lateness, and the bots' too."""
        client, token = Client(self._server), self._loner
        path = self._open(
            client, [token], {"ruleset": "manni", "move_seconds": 1, "options": {"target_score": 1}}
        )

        def changed(game: Any) -> Any:
            later = self._send(client, "GET", f"{path}?after={game['event_id']}&wait=20", token)
            if later["seq"] == game["seq"]:
                raise SystemExit("A game with a clock stood still for 20 seconds.")
            return later

        def own_turn(game: Any) -> Any:
            began = time.monotonic()
            while not game["legal"]:
                game = changed(game)
            bot_waits.append(time.monotonic() - began)
            return game

        lateness: list[float] = []
        bot_waits: list[float] = []
        game = self._send(client, "POST", f"{path}/bots", token, {})
        while not lateness or time.monotonic() < until - 1:
            game = own_turn(game)
            deadline = datetime.fromisoformat(game["turn"]["deadline"]).timestamp()
            game = changed(game)
            lateness.append(time.time() - deadline)
            try:
                game = self._move(client, own_turn(game), token)
            except Refused as refusal:
                if refusal.status != 409:
                    raise
                self._refusals.append(refusal.status)  # The service was so slow that the clock came first.
                game = self._send(client, "GET", path, token)
        own_turn(game)
        self._send(client, "POST", f"{path}/resignation", token)
        return max(lateness), max(bot_waits)

    def _open(self, client: Client, tokens: list[str], settings: object) -> str:
        path = f"/v1/games/{self._send(client, 'POST', '/v1/games', tokens[0], settings)['id']}"
        for token in tokens:
            self._send(client, "POST", f"{path}/seats", token, {})
        return path

    def _move(self, client: Client, game: Any, token: str) -> Any:
        path = f"/v1/games/{game['id']}/moves/{game['turn']['move']}"
        return self._send(client, "PUT", path, token, self._rng.choice(game["legal"]))["game"]

    def _send(self, client: Client, method: str, path: str, token: str, body: object = None) -> Any:
        for _ in range(100):
            try:
                return client.send(method, path, token, body)
            except Refused as refusal:
                if refusal.status not in (429, 503):
                    raise
                self._refusals.append(refusal.status)
                time.sleep(0.1)
        raise SystemExit(f"{method} {path} was refused a hundred times.")
