"""Clients that know nothing of faults: they send a request again, to any node, until it is answered."""

import json
import random
import threading
import time
from contextlib import suppress

import httpx

from tests.support.servers import PATIENCE

_TIMEOUT_SECONDS = 2
_THINKING_SECONDS = 0.02
_GAMES = (
    {"ruleset": "manni", "seats": 3, "options": {"target_score": 1}},
    {"ruleset": "mamma_mia", "seats": 2},
    {"ruleset": "manni", "seats": 3, "options": {"target_score": 1}},
)


class GaveUp(Exception):
    pass


class Network:
    def __init__(self, urls):
        self._urls = urls
        self.http = httpx.Client(timeout=_TIMEOUT_SECONDS, trust_env=False)
        self.abandoned = threading.Event()
        self.retries = []

    def attempts(self, what):
        """A node's URL for each attempt. The choice is no part of the seed, as timing decides how many."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and not self.abandoned.is_set():
            yield random.choice(self._urls)
            self.retries.append(what)
            time.sleep(0.05)
        raise GaveUp(f"{what} got no answer")

    def send(self, method, path, token=None, body=None, headers=None):
        headers = _authorised(token) | (headers or {})
        for url in self.attempts(f"{method} {path}"):
            with suppress(httpx.TransportError):
                response = self.http.request(method, url + path, json=body, headers=headers)
                if response.status_code != 503:
                    return response
        raise AssertionError

    def ask(self, *request, **more):
        response = self.send(*request, **more)
        if not response.is_success:
            raise GaveUp(f"{request[0]} {request[1]} got {response.status_code}: {response.text}")
        return response.json()


def _authorised(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


class Stream:
    """Follows a game from its first event to its end."""

    def __init__(self, network, game_id, token):
        self.token = token
        self.events = []
        self.closed = False
        self._network = network
        self._game_id = game_id
        self._last_id = f"{game_id}.1"

    def follow(self):
        while not self.closed:
            heard = len(self.events)
            for url in self._network.attempts(f"the stream of {self._game_id}"):
                with suppress(httpx.TransportError):
                    self._listen(url)
                if self.closed or len(self.events) > heard:
                    break

    def _listen(self, url):
        headers = _authorised(self.token) | {"Last-Event-ID": self._last_id}
        address = f"{url}/v1/games/{self._game_id}/stream"
        with self._network.http.stream("GET", address, headers=headers) as response:
            if response.status_code not in (200, 204, 503):
                raise GaveUp(f"the stream of {self._game_id} got {response.status_code}: {response.read()}")
            self.closed = response.status_code == 204
            for line in response.iter_lines():
                if self._network.abandoned.is_set():
                    return
                if line.startswith("data: "):
                    message = json.loads(line.removeprefix("data: "))
                    self.events += message["events"]
                    self._last_id = message["game"]["event_id"]


class Table:
    """One game, and all that its players were told."""

    def __init__(self, network, seed, number):
        self._network = network
        self._rng = rng = random.Random(f"{seed}/{number}")
        setup = _GAMES[number % len(_GAMES)]
        players = 2 if number % len(_GAMES) == 2 else setup["seats"]
        self.tokens = [
            network.ask("POST", "/v1/players", body={"name": f"Player {seat}"})["token"]
            for seat in range(players)
        ]
        key = {"Idempotency-Key": str(number)}
        self.id = network.ask("POST", "/v1/games", self.tokens[0], setup, key)["id"]
        self.path = f"/v1/games/{self.id}"
        self.receipts = [
            network.ask("POST", f"{self.path}/seats", token, {"seed": rng.randbytes(32).hex()})["receipt"]
            for token in self.tokens
        ]
        if players < setup["seats"]:
            network.ask("POST", f"{self.path}/bots", self.tokens[0], {"level": "random"})
        self.streams = [Stream(network, self.id, token) for token in (None, rng.choice(self.tokens))]
        self.moves = []
        """The number, seat and action of each acknowledged move."""
        self.complaints = []

    def play(self, hurry):
        """Plays to the end, and without a pause once `hurry` is set."""
        seat = known_seq = 0
        progress_at = time.monotonic()
        while time.monotonic() < progress_at + PATIENCE:
            game = self._network.ask("GET", self.path, self.tokens[seat])
            if game["seq"] < known_seq:
                self.complaints.append(f"a stale answer: event {game['seq']}, after event {known_seq}")
                time.sleep(0.1)
            elif game["seq"] > known_seq:
                progress_at = time.monotonic()
            elif not game["legal"]:
                time.sleep(0.01)
            is_stale, known_seq = game["seq"] < known_seq, game["seq"]
            if game["turn"] is None:
                return
            if game["legal"] and not is_stale:
                hurry.wait(_THINKING_SECONDS)
                game = self._move(game, seat)
                if game["seq"] > known_seq:
                    known_seq, progress_at = game["seq"], time.monotonic()
            if game["turn"] and game["turn"]["seat"] < len(self.tokens):
                seat = game["turn"]["seat"]
        raise GaveUp(f"game {self.id} stands still at event {known_seq}")

    def _move(self, game, seat):
        move, action = game["turn"]["move"], self._rng.choice(game["legal"])
        response = self._network.send("PUT", f"{self.path}/moves/{move}", self.tokens[seat], action)
        if response.status_code != 200:
            self.complaints.append(f"legal move {move} was refused: {response.text}")
            return game
        reply = response.json()
        self.moves.append((move, seat, action))
        self.receipts.append(reply["receipt"])
        return reply["game"]
