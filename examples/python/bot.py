"""Plays one game against Croupier's bots, with the standard library alone.

python examples/python/bot.py URL [RULESET]
"""

import argparse
import json
import random
import secrets
import sys
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

ATTEMPTS = 8


class Refused(Exception):
    """A problem that asking again will not mend."""

    def __init__(self, problem: dict[str, Any]) -> None:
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


def choose(game: dict[str, Any]) -> object:
    """Your strategy goes here. `game["view"]` has the cards."""
    return random.choice(game["legal"])


def play(croupier: Croupier, ruleset: str) -> Any:
    player = croupier.call("POST", "/v1/players", {"name": "Example bot"})
    croupier.headers["Authorization"] = f"Bearer {player['token']}"
    once = {"Idempotency-Key": secrets.token_hex(16)}
    path = "/v1/games/" + croupier.call("POST", "/v1/games", {"ruleset": ruleset}, once)["id"]
    croupier.call("POST", f"{path}/seats", {"seed": secrets.token_hex(32)})
    game = croupier.call("POST", f"{path}/bots")

    while game["status"] == "playing":
        if game["legal"]:
            try:
                game = croupier.call("PUT", f"{path}/moves/{game['turn']['move']}", choose(game))["game"]
                continue
            except Refused as refusal:
                if refusal.code != "move_taken":  # The clock was quicker.
                    raise
        # The last event id is all that it takes to resume, however long the connection was away.
        game = croupier.call("GET", f"{path}?after={game['event_id']}&wait=30")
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
