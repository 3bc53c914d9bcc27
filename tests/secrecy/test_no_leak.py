"""Play a game and its redealt twin over HTTP. All that the viewer can fetch must be the same bytes.

The twin has other hidden cards, other seeds from the other players, and other claims, comments and notes. The
clock, the ids, the server's seed and the signing key are the same. Left out are the head hash, its signature,
the salted hashes of the viewer's own texts, and the feed's encrypted cursor.

An app holds seat 1, under an external id that differs between the two.
"""

import itertools
import random
import re
import uuid
from collections import defaultdict
from unittest.mock import patch

import msgspec
import psycopg
import pytest

from domain.game import log
from domain.game.decisions import shuffler
from domain.game.log_format.commands import MakeMove
from domain.game.views import disputes as dispute_views
from domain.game.views.disputes import readable_texts, show_disputes
from domain.refusal import Illegal
from domain.ruleset import SPECTATOR, Viewer
from service.features.disputes import service as disputes
from service.features.replays import service as transcripts
from service.features.replays.service import Replays
from service.identity.accounts import token_hash
from service.identity.tokens import on_behalf_of
from tests import third_game
from tests.accounts.listening import heard
from tests.contract.document import OPERATIONS
from tests.disputes.house import FIRST_SETUPS, every_game, node_on
from tests.support.api import HTTP, Caller, ok
from tests.support.feed import present
from tests.support.leaks import plant_in_events, plant_in_refusals, plant_in_view
from tests.support.play import CREATED_AT, hex_seed, stacked
from tests.support.routes import about_a_game, every_request

_KEYED = re.compile(rb'"(head|signature|claim_hash|text_hash)": ?"[0-9a-f]+"')
_CURSOR = re.compile(rb'"next": ?"[^"]+"')
_ASKED_APART = {"stream_game", "stream_me", "read_feed", "make_move"}
_NEVER_ALIKE = {
    "get_metrics",  # It times the process.
    "list_tokens",  # The database gives them their ids.
    "list_keys",  # Each database notes when it first saw the key.
    "get_push_key",  # Each database makes its own.
    "resign",  # The seat's bot would draw the twin's other cards, and play them.
}
_cases = itertools.count()


@pytest.fixture(scope="module")
def worlds(databases, tmp_path_factory):
    urls, data_dir = [databases.create(), databases.create()], tmp_path_factory.mktemp("data")
    with third_game.registered():
        ours, theirs = (node_on(url, data_dir, lambda: CREATED_AT) for url in urls)
        with ours, theirs:
            yield ours, theirs
    for url in urls:
        databases.drop(url)


def account(node, database, case, name, role="player"):
    identity, token = str(uuid.UUID(hex_seed(case, name)[:32])), f"token-{case}-{name}"
    key = token_hash(token.encode())
    database.execute("INSERT INTO players (id, role, name) VALUES (%s, %s, %s)", [identity, role, str(name)])
    database.execute("INSERT INTO tokens (hash, player_id) VALUES (%s, %s)", [key, identity])
    return Caller(node, token, identity)


def apps_player(node, database, case):
    app = account(node, database, case, f"app-{case}", "app")
    identity = str(uuid.UUID(hex_seed(case, 1)[:32]))
    columns = "id, app_id, external_id, role, name, app_name"
    statement = f"INSERT INTO players ({columns}) VALUES (%s, %s, %s, 'player', '1', 'App')"
    database.execute(statement, [identity, app.id, f"member of {node.port}"])
    key = on_behalf_of(token_hash(app.token.encode()), identity)
    database.execute("INSERT INTO tokens (hash, player_id, scope) VALUES (%s, %s, 'play')", [key, identity])
    return Caller(node, app.token, identity, {"On-Behalf-Of": identity})


class World:
    """One of the two games, played as `script` was, with all that reached the viewer by channel."""

    def __init__(self, node, case, setup, script, viewer, piles):
        self.node, self.setup, self.script, self.viewer = node, setup, script, viewer
        with psycopg.connect(node.database_url) as database:
            self.players = [
                apps_player(node, database, case) if seat == 1 else account(node, database, case, seat)
                for seat in range(setup.seat_count)
            ]
            self.auditor = account(node, database, case, "auditor", "auditor")
        self.me = Caller(node) if viewer.seat is None else self.players[viewer.seat]
        self.other = self.players[0 if viewer.seat else 1]
        self.seen = defaultdict(list)
        create = log.create
        with (
            patch.object(shuffler, "fair_shuffle", lambda game: stacked(piles)),
            patch.object(log, "create", lambda command, _, *rest: create(command, hex_seed("server"), *rest)),
        ):
            self.cursor = present(self.me)
            self.create()
            headers = {"Authorization": f"Bearer {self.me.token}"} | self.me.headers if self.me.token else {}
            with HTTP.stream("GET", f"{node.url}{self.path}/stream?text=true", headers=headers) as response:
                self.stream = (line for line in response.iter_lines() if line.startswith(("id:", "data:")))
                self.hear()
                self.play()
                self.argue()
            self.fetch_the_rest()
            self.try_every_route()
            self.secrets = self.auditor.get(f"{self.path}/events", as_="all", limit=1000).content

    def create(self):
        setup = self.setup
        body = {"ruleset": setup.ruleset.id, "seats": setup.seat_count, "options": setup.options}
        body |= {"label": "Twins", "rated": True, "players": [player.id for player in self.players]}
        self.id = ok(self.other.post("/v1/games", body, headers={"Idempotency-Key": "twin"}), 201)["id"]
        self.path = f"/v1/games/{self.id}"

    def note(self, channel, reply):
        assert reply.status_code < 500
        if "content-encoding" in reply.headers:  # How well it packs depends on the hashes that are left out.
            reply.headers["content-length"] = str(len(reply.content))
        headers = [pair for pair in reply.headers.raw if pair[0].lower() not in (b"date", b"x-request-id")]
        self.seen[channel].append((reply.status_code, headers, _KEYED.sub(b"", reply.content)))

    def hear(self):
        self.seen["stream"] += (_KEYED.sub(b"", line.encode()) for line in itertools.islice(self.stream, 2))

    def write(self, caller, method, path, body, channel="moves"):
        reply = caller.request(method, path, body)
        assert reply.is_success, reply.text
        if caller is self.me:
            self.note(channel, reply)
        self.hear()
        return reply.json()

    def secret_of(self, caller):
        """64 hex digits that differ between the worlds, unless they are the viewer's own."""
        return hex_seed(caller.id, None if caller is self.me else self.node.port)

    def play(self):
        for player in self.players:
            self.write(player, "POST", f"{self.path}/seats", {"seed": self.secret_of(player)})
        for move in moves_of(self.script):
            action = msgspec.to_builtins(move.action)
            self.write(self.players[move.seat], "PUT", f"{self.path}/moves/{move.move}", action)

    def argue(self):
        rulings = ok(self.me.get(f"{self.path}/rulings"))["items"]
        self.disputed = rulings[-1]["event_id"] if rulings else f"{self.id}.{self.script.game.seq}"
        for player in [self.other, *([self.me] if self.me.token else [])]:
            claim = {"claim": self.secret_of(player)}
            opened = self.write(player, "POST", f"/v1/events/{self.disputed}/disputes", claim, "disputes")
            assert opened["finding"]["valid"]
            # The author may read an auditor's comment, so on the viewer's own dispute it is no secret.
            for writer in (self.auditor, player):
                comments = f"/v1/disputes/{opened['id']}/comments"
                self.write(writer, "POST", comments, {"text": self.secret_of(player)}, "disputes")
            resolution = {"outcome": "upheld", "note": self.secret_of(self.auditor)}
            self.write(self.auditor, "PUT", f"/v1/disputes/{opened['id']}/resolution", resolution)
        self.dispute_id = opened["id"]
        self.write(self.auditor, "GET", f"{self.path}?as=all", None)

    def fetch_the_rest(self):
        me, path, game = self.me, self.path, self.script.game
        some = [f"/v1/events/{self.id}.{seq}" for seq in (*range(1, 8), *range(game.seq - 3, game.seq + 3))]
        reads = {
            "game": [path, f"{path}?after={self.id}.1&wait=1"],
            "lobby": ["/v1/games?limit=100", "/v1/games?mine=true", "/v1/games?my_turn=true"],
            "events": [f"{path}/events?limit=1000&text=true", *some],
            "replays": [f"{path}/replay?limit=1000&text=true", *(f"{event}/replay" for event in some)],
            "rulings": [f"{path}/rulings?text=true", *(f"{event}/ruling" for event in some)],
            "transcripts": [f"{path}/transcript?state=true", f"{path}/transcript?state=true&to=9"],
            "ovens": [f"{path}/ovens/{number}" for number in (1, 2, 3)],
            "disputes": [f"{path}/disputes", f"/v1/disputes/{self.dispute_id}", "/v1/disputes?mine=true"],
            "proofs": [f"{path}/receipt", f"{path}/export"],
            "refusals": [f"{path}?as=all", "/v1/disputes"],
        }
        for channel, paths in reads.items():
            for one in paths:
                self.note(channel, me.get(one))
        with me.stream(self.id, "0") as messages:
            self.seen["stream"].append(_KEYED.sub(b"", msgspec.json.encode(next(messages))))
        if me.token:
            with me.own_stream() as messages:  # Its ids are salted.
                self.seen["own stream"].append(heard(messages) | {"id": None})

        legal = game.ruleset.legal(game.cards) if game.to_move == self.viewer.seat else ()
        wrong = [one for one in self.setup.kit.candidates(game.cards) if one.normalised() not in legal]
        for action in random.Random(0).sample(wrong, min(12, len(wrong))):
            self.note("refusals", me.put(f"{path}/moves/{game.moves_made + 1}", msgspec.to_builtins(action)))
        # A repeat of the viewer's own move, and of the others'.
        for move in moves_of(self.script)[-self.setup.seat_count :]:
            self.note("moves", me.put(f"{path}/moves/{move.move}", msgspec.to_builtins(move.action)))

    def try_every_route(self):
        """Every read, and every write that names a game. They come from the document, so none escapes."""
        present(self.me)
        feed = self.me.get("/v1/feed", cursor=self.cursor)
        assert ok(feed)["items"]
        self.seen["feed"].append(_CURSOR.sub(b"", feed.content))

        move = next(one for one in reversed(self.script.records) if isinstance(one.command, MakeMove))
        requests = every_request(
            {"ask_what_if": {"action": msgspec.to_builtins(move.command.action)}},
            game_id=self.id,
            event_id=f"{self.id}.{move.seq}",
            dispute_id=self.dispute_id,
            player_id=self.other.id,
            created_by=self.other.id,
            label="Twins",
            ruleset=self.setup.ruleset.id,
        )
        for name, request in requests.items():
            if name not in _ASKED_APART | _NEVER_ALIKE and (request.method == "GET" or about_a_game(name)):
                reply = self.me.request(*request)
                assert reply.status_code != 400, reply.text
                self.note(name, reply)


def moves_of(table):
    return [r.command for r in table.records if isinstance(r.command, MakeMove) and r.part == 1]


def leaks(worlds, setup, viewer, share):
    """The channels that tell the two apart, at the viewer's first turn after that share of the game."""
    moves = moves_of(whole := setup.play())
    stop = next(m.move - 1 for m in moves[int(len(moves) * share) :] if viewer.seat in (None, m.seat))
    script, case = whole.again(None, moves=stop), next(_cases)
    deals = script.shuffles(), setup.redeal(script, viewer, random.Random(0))
    ours, theirs = (
        World(node, case, setup, script, viewer, piles) for node, piles in zip(worlds, deals, strict=True)
    )
    assert ours.secrets != theirs.secrets, "The redeal leaves the secrets where they were."
    return {channel for channel in ours.seen if ours.seen[channel] != theirs.seen[channel]}


@every_game
@pytest.mark.parametrize(
    ("viewer", "share"), [(SPECTATOR, 0.4), (Viewer(0), 0.6), (Viewer(1), 0.1)], ids=["spectator", "0", "1"]
)
def test_no_viewer_can_tell_a_redealt_game_from_the_real_one(worlds, setup, viewer, share):
    assert not leaks(worlds, setup, viewer, share)


def _plant_in_claims(ruleset, plant):
    plant(disputes, "show_disputes", lambda *shown: show_disputes(*shown[:-1], auditor=True))


def _plant_in_comments(ruleset, plant):
    def with_comments(game, texts, *reader):
        comments = {one.seq: texts[one.seq] for dispute in game.disputes for one in dispute.comments}
        return readable_texts(game, texts, *reader) | comments

    plant(dispute_views, "readable_texts", with_comments)
    plant(transcripts, "readable_texts", with_comments)


def _plant_in_what_ifs(ruleset, plant):
    """Only the round of every route asks for one."""

    async def unchecked(self, actor, event, *_):
        game = await self._access.game_with(actor, event)
        raise Illegal("illegal_action", f"Not possible in {game.cards}.")

    plant(Replays, "what_if", unchecked)


@pytest.mark.parametrize(
    ("planter", "channels"),
    [
        (plant_in_view, {"game", "lobby", "stream", "replays", "moves", "transcripts"}),
        (plant_in_events, {"events", "stream", "replays", "transcripts"}),
        (plant_in_refusals, {"refusals"}),
        (_plant_in_claims, {"disputes"}),
        (_plant_in_comments, {"disputes", "transcripts"}),
        (_plant_in_what_ifs, {"ask_what_if"}),
    ],
)
def test_a_planted_leak_is_caught(worlds, planter, channels, monkeypatch):
    setup = FIRST_SETUPS[-1]
    planter(setup.ruleset, monkeypatch.setattr)
    found = leaks(worlds, setup, Viewer(1), 0.2)
    assert found - (OPERATIONS.keys() - channels) == channels
