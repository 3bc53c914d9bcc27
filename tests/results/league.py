"""Quick games between given players, and what the lobby says they should add up to."""

import random
from collections import Counter, defaultdict
from fractions import Fraction

import psycopg

from tests.support.api import Caller, ok
from tests.support.feed import present
from tests.support.servers import wait_until

BIDS = "sealed_bids"
_RANDOM = random.Random(0)
_COUNTED = """SELECT 1 FROM projections WHERE name = 'results' AND NOT (catching_up OR has_backlog)
AND NOT EXISTS (SELECT FROM feed WHERE place > position AND type IN ('game_finished', 'game_voided'))"""


def begin(host, players, **settings):
    """The path of a game of two rounds. A player who is None is a bot."""
    body = {"ruleset": BIDS, "seats": len(players), "options": {"rounds": 2}, **settings}
    game = ok(host.post("/v1/games", body | {"players": [one and one.id for one in players]}), 201)
    path = f"/v1/games/{game['id']}"
    for player in filter(None, players):
        ok(player.post(f"{path}/seats"))
    if None in players:
        ok(host.post(f"{path}/bots"))
    return path


def finish(host, path, players):
    game = ok(host.get(path))
    while turn := game["turn"]:
        seat = game["seats"][turn["seat"]]
        if seat["bot"] or seat["resigned"] or seat["taken_over"]:
            game = ok(host.get(path, after=game["event_id"], wait=5))
        else:
            mover = players[turn["seat"]]
            move = _RANDOM.choice(ok(mover.get(path))["legal"])
            game = ok(mover.put(f"{path}/moves/{turn['move']}", move))["game"]
    return game


def play(host, players, **settings):
    return finish(host, begin(host, players, **settings), players)


def void(auditor, game):
    ok(auditor.post(f"/v1/games/{game['id']}/voiding", {"note": "Void."}))


def counted(server):
    """Returns once the results hold all that has been committed."""
    present(Caller(server))
    with psycopg.connect(server.database_url, autocommit=True) as connection:
        run = connection.execute
        wait_until(lambda: not run("SELECT 1 FROM outbox").rowcount and run(_COUNTED).rowcount, 15)


def standings(viewer, organiser, label, **query):
    return viewer.all("/v1/standings", created_by=organiser.id, label=label, **query)


def record(viewer, player, ruleset=BIDS):
    rulesets = ok(viewer.get(f"/v1/players/{player.id}"))["rulesets"]
    return next(one for one in rulesets if one["ruleset"] == ruleset)


def history(player, **query):
    return Caller(player.server).all(f"/v1/players/{player.id}/ratings/{BIDS}", **query)


def summed(viewer, **query):
    """Played, won, points and score by player, from the games that the lobby shows this viewer."""
    sums = defaultdict(Counter)
    for game in viewer.all("/v1/games", status="finished", limit=100, **query):
        result = game["result"]
        for seat in game["seats"]:
            if seat["player_id"] and not result["voided"]:
                won, score = seat["seat"] in result["winners"], result["scores"][seat["seat"]]
                ranks, rank = result["ranks"], result["ranks"][seat["seat"]]
                outranked = sum(other > rank for other in ranks) + Fraction(ranks.count(rank) - 1, 2)
                points = outranked / (len(ranks) - 1)
                sums[seat["player_id"]].update(played=1, won=int(won), points=points, score=score)
    return {who: (one["played"], one["won"], float(one["points"]), one["score"]) for who, one in sums.items()}


def figures(server):
    """Every stored figure, to the last bit."""
    tables = ("standings", "player_records", "ratings", "rating_history")
    with psycopg.connect(server.database_url, autocommit=True) as connection:
        return {table: sorted(connection.execute(f"SELECT * FROM {table}")) for table in tables}
