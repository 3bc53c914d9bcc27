"""A plain HTTP client of a test's server, and whole tables played through it."""

import asyncio
import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import quote

import httpx

from service.db.database import Database
from service.features.apps import service as apps
from tests.support.servers import METRICS_TOKEN, PATIENCE, croupier

# One pool for all callers: making a client takes longer than most requests.
HTTP = httpx.Client(timeout=PATIENCE, trust_env=False, limits=httpx.Limits(max_connections=None))


def ok(response, status=200):
    assert response.status_code == status, response.text
    return response.json() if response.content else None


def problem(response, status, code=None):
    assert response.status_code == status, response.text
    assert response.headers["content-type"].startswith("application/problem+json")
    body = response.json()
    assert code in (None, body["code"]), body
    return body


def scrape(server):
    response = Caller(server, METRICS_TOKEN).get("/metrics")
    assert response.status_code == 200, response.text
    return response.text


def as_read(reply):
    """The game or the dispute in the reply to a command, as a read would give it."""
    return {name: value for name, value in reply.items() if name != "receipt"}


class Caller:
    """Someone who calls a server: a spectator, unless given a token."""

    def __init__(self, server, token=None, player_id=None, headers=None):
        self.server = server
        self.token = token
        self.id = player_id
        self.headers = dict(headers or {})

    def at(self, server):
        """The same caller, on another node."""
        return Caller(server, self.token, self.id, self.headers)

    def _headers(self, more):
        return ({"Authorization": f"Bearer {self.token}"} if self.token else {}) | self.headers | (more or {})

    def request(self, method, path, body=None, *, headers=None, **options):
        url = self.server.url + path
        return HTTP.request(method, url, json=body, headers=self._headers(headers), **options)

    def get(self, path, **query):
        """`as_` stands for the parameter `as`."""
        return self.request(
            "GET", path, params={name.rstrip("_"): value for name, value in query.items()} or None
        )

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def put(self, path, body=None, **options):
        return self.request("PUT", path, body, **options)

    def delete(self, path):
        return self.request("DELETE", path)

    def all(self, path, **query):
        """Every item of a list."""
        items = []
        while True:
            page = ok(self.get(path, **query))
            items += page["items"]
            if page["next"] is None:
                return items
            query["cursor"] = page["next"]

    def stream(self, game_id, last_event_id=None):
        """Yields the stream's messages as they come, each with its `id` added. A heartbeat is None."""
        return self._stream(f"/v1/games/{game_id}/stream", last_event_id)

    def own_stream(self, last_event_id=None):
        return self._stream("/v1/players/me/stream", last_event_id)

    @contextmanager
    def _stream(self, path, last_event_id):
        headers = self._headers({"Last-Event-ID": last_event_id} if last_event_id else None)
        with HTTP.stream("GET", self.server.url + path, headers=headers) as response:
            assert response.status_code in (200, 204), response.read()
            yield _messages(response)


def _messages(response):
    fields = {}
    for line in response.iter_lines():
        if line:
            name, _, value = line.partition(": ")
            fields[name] = value
        elif fields:
            yield json.loads(fields.get("data", "{}")) | {"id": fields["id"]} if "id" in fields else None
            fields = {}


def register(server, name="Player"):
    player = ok(Caller(server).post("/v1/players", {"name": name}), 201)
    return Caller(server, player["token"], player["id"])


def add_auditor(server, name="Auditor"):
    added = operate(server, "auditor", "add", name)
    assert added.returncode == 0, added.stderr
    auditor = Caller(server, added.stdout.strip())
    auditor.id = ok(auditor.get("/v1/players/me"))["id"]
    return auditor


class HttpTable:
    """A game whose first player created it. `seated` of its players sit down: by default, all."""

    _likely_mover = 0
    """Within `play`, the seat that the last move's reply named. Asking it first saves a request."""

    def __init__(self, server, ruleset="manni", seats=3, *, seated=None, seed=0, **settings):
        if ruleset == "manni":
            settings.setdefault("options", {"target_score": 1})
        self.rng = random.Random(seed)
        self.players = [register(server, f"Player {seat}") for seat in range(seats)]
        created = ok(self.players[0].post("/v1/games", {"ruleset": ruleset, "seats": seats, **settings}), 201)
        self.id, self.invite = created["id"], created["invite"]
        self.path = f"/v1/games/{self.id}"
        self.receipts = []
        for seat in range(seats if seated is None else seated):
            self.sit(seat)

    def sit(self, seat):
        body = {"seat": seat, "seed": self.rng.randbytes(32).hex()}
        headers = {"Invite": self.invite} if self.invite else None
        game = ok(self.players[seat].post(f"{self.path}/seats", body, headers=headers))
        self.receipts.append(game["receipt"])
        return game

    def game(self, seat=0):
        return ok(self.players[seat].get(self.path))

    def turn(self):
        """The player to move, the path of that move, and its legal actions. None once the game is over."""
        game = self.game(self._likely_mover)
        if (turn := game["turn"]) is None:
            return None
        if turn["seat"] != self._likely_mover:
            game = self.game(turn["seat"])
        return self.players[turn["seat"]], f"{self.path}/moves/{turn['move']}", game["legal"]

    def move(self):
        """Makes one random legal move and returns its reply, or None once the game is over."""
        if (turn := self.turn()) is None:
            return None
        player, path, legal = turn
        reply = ok(player.put(path, self.rng.choice(legal)))
        self.receipts.append(reply["receipt"])
        return reply

    def play(self, moves=None):
        """Makes so many moves, or plays to the end."""
        try:
            while moves != 0 and (reply := self.move()):
                moves = moves and moves - 1
                turn = reply["game"]["turn"]
                self._likely_mover = turn["seat"] if turn else 0
        finally:
            self._likely_mover = 0
        return self


def operate(server, *arguments):
    """Runs one of the operator's commands on the server's database."""
    where = ["--database-url", server.database_url] if server.database_url else []
    return croupier(*arguments, "--data-dir", server.data_dir, *where)


class App(Caller):
    def player(self, external_id, name="Member"):
        """Creates or finds the app's player, and gives a caller who acts for them."""
        found = ok(self.put(f"/v1/apps/me/players/{quote(external_id, safe='')}", {"name": name}))
        return Caller(self.server, self.token, found["id"], {"On-Behalf-Of": found["id"]})


def add_app(server, name):
    """Without the command, which would take a second to start."""

    async def add():
        async with Database(server.database_url) as database:
            return await apps.add(database, name)

    with ThreadPoolExecutor(1) as thread:  # A browser test's own thread already runs an event loop.
        app = App(server, thread.submit(asyncio.run, add()).result())
    app.id = ok(app.get("/v1/players/me"))["id"]
    return app
