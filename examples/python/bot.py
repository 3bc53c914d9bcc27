"""Plays one game against Croupier's bots: python examples/python/bot.py URL [RULESET]

It signs its commands and seals its seed. That takes Ed25519, from `pip install cryptography`; with the
standard library alone, it plays unsigned.
"""

import argparse
import hashlib
import json
import random
import secrets
import sys
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

try:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
except ImportError:
    CAN_SIGN = False
else:
    CAN_SIGN = True

ATTEMPTS = 8
Json = dict[str, Any]


class Refused(Exception):
    """A problem that asking again will not mend."""

    def __init__(self, problem: Json) -> None:
        super().__init__(f"{problem['code']}: {problem['detail']}")
        self.code = problem["code"]


def send(request: Request) -> tuple[int, str, bytes]:
    try:
        reply = urlopen(request, timeout=40)  # Longer than a long poll.
    except HTTPError as error:
        reply = error
    with reply:
        return reply.status, reply.headers.get("Retry-After", ""), reply.read()


class Croupier:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        self.headers = {"Content-Type": "application/json"}

    def call(self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None) -> Any:
        """Every write is safe to repeat, so a lost reply is met by sending the same request again."""
        data = None if body is None else json.dumps(body).encode()
        request = Request(self.url + path, data, self.headers | (headers or {}), method=method)
        for attempt in range(ATTEMPTS):
            pause = random.uniform(0.1, 0.2) * 2**attempt
            try:
                status, retry_after, text = send(request)
                if status < 300:
                    return json.loads(text)
                if status < 500 and status not in (408, 429):
                    raise Refused(json.loads(text))
                cause = f"status {status}"
                pause += int(retry_after) if retry_after.isdigit() else 0
            except (OSError, HTTPException) as error:
                cause = str(error)
            print(f"{method} {path} failed ({cause}). Trying again.", file=sys.stderr)
            time.sleep(pause)
        raise ConnectionError(f"{self.url} did not answer in {ATTEMPTS} attempts.")


class Player:
    def __init__(self, croupier: Croupier, player_id: str) -> None:
        self.croupier, self.id = croupier, player_id
        self.key = Ed25519PrivateKey.generate() if CAN_SIGN else None

    def command(
        self, game: Json, method: str, route: str, kind: str, fields: Json, body: object = None
    ) -> Any:
        """Signs the request over the game as we last saw it. By default, its `fields` are the body too."""
        headers = {}
        if self.key:
            signed = {
                "format": "croupier-command-1",
                "game_id": game["id"],
                "player_id": self.id,
                "seq": game["seq"],
                "head": game["head"],
                "request": {"type": kind, **fields},
            }
            message = json.dumps(
                signed, sort_keys=True, separators=(",", ":"), ensure_ascii=False
            )  # RFC 8785
            headers["Command-Signature"] = f"{game['seq']}.{self.key.sign(message.encode()).hex()}"
        return self.croupier.call(method, f"/v1/games/{game['id']}/{route}", body or fields, headers)

    def start_against_bots(self, game: Json) -> Any:
        seed = secrets.token_bytes(32)
        sitting: Json = {"seed": seed.hex()}
        if self.key:
            public_key, seal = self.key.public_key().public_bytes_raw(), hashlib.sha256(seed)
            sitting = {
                "seat": None,
                "seed": None,
                "seed_hash": seal.hexdigest(),
                "public_key": public_key.hex(),
            }
            print(f"Our key, for `croupier verify --player-key`: {public_key.hex()}")
        else:
            print("Playing unsigned, since `cryptography` is not installed.")
        game = self.command(game, "POST", "seats", "take_seat", sitting)
        game = self.command(game, "POST", "bots", "seat_bots", {"level": "standard"})
        if self.key:
            # One reveal is signed, and a retry sends those very bytes: two would give the operator a choice.
            game = self.command(game, "PUT", "seats/me/seed", "reveal_seed", {"seed": seed.hex()})
        return game

    def move(self, game: Json, action: object) -> Any:
        move = game["turn"]["move"]
        fields = {"move": move, "action": action}
        return self.command(game, "PUT", f"moves/{move}", "make_move", fields, action)["game"]


def choose(game: Json) -> object:
    """Your strategy goes here. `game["view"]` has the cards."""
    return random.choice(game["legal"])


def play(croupier: Croupier, ruleset: str) -> Any:
    account = croupier.call("POST", "/v1/players", {"name": "Example bot"})
    croupier.headers["Authorization"] = f"Bearer {account['token']}"
    me, once = Player(croupier, account["id"]), {"Idempotency-Key": secrets.token_hex(16)}
    game = me.start_against_bots(croupier.call("POST", "/v1/games", {"ruleset": ruleset}, once))

    while game["status"] == "playing":
        if game["legal"]:
            try:
                game = me.move(game, choose(game))
                continue
            except Refused as refusal:
                if refusal.code != "move_taken":  # The clock was quicker.
                    raise
        # The last event id is all that it takes to resume, however long the connection was away.
        game = croupier.call("GET", f"/v1/games/{game['id']}?after={game['event_id']}&wait=30")
    return game


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play one game against Croupier's bots.")
    parser.add_argument("url", help="such as http://127.0.0.1:8000")
    parser.add_argument("ruleset", nargs="?", default="mamma_mia")
    arguments = parser.parse_args()
    try:
        ended = play(Croupier(arguments.url), arguments.ruleset)
    except (Refused, ConnectionError) as error:
        sys.exit(str(error))
    except ValueError as error:
        sys.exit(f"{arguments.url} is no URL of a Croupier: {error}")
    print(f"Game {ended['id']} is over. We sat at seat {ended['you']}. Scores: {ended['result']['scores']}")
