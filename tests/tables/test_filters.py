"""The lobby's filters against a plain reading of every game, and the projections that they rest on."""

import random

from tests.api.helpers import new_auditor, players
from tests.support.api import Caller, ok, problem
from tests.support.database import sql
from tests.support.old_release import load_dump
from tests.support.servers import croupier
from tests.tables.helpers import ids, invite, path, sit


def matches(game, me, name, value):
    seated = [seat["player_id"] for seat in game["seats"]]
    match name:
        case "player":
            return value in seated
        case "mine":
            return me in (game["created_by"], *seated)
        case "invited":
            return game["status"] == "waiting" and me in game["reserved"]
        case "ended_after":
            return (game["ended_at"] or "") > value
    return game[name] == value


def test_any_filters_give_exactly_the_matching_games_that_the_caller_may_read(serve, clock):
    server, rng = serve(), random.Random(1)
    people, auditor, games = players(server, 4), new_auditor(server), []
    for _ in range(16):
        clock.advance(rng.choice([0, 1]))
        host, guests = rng.choice(people), rng.sample([*people, None], 3)
        games.append(invite(host, *guests, private=rng.random() < 0.5, label=rng.choice(["A", "B", None])))
        for guest in guests[: rng.choice([1, 2, 3])]:
            guest and sit(guest, games[-1])
    for game in rng.sample(games, 7):
        clock.advance(1)
        ok(auditor.post(path(game, "/cancellation")))

    found_some = 0
    for caller in (Caller(server), auditor, *people[:2]):
        replies = (caller.get(path(game)) for game in games)
        readable = [reply.json() for reply in replies if reply.status_code == 200]
        choices = {
            "player": [one.id for one in people],
            "created_by": [one.id for one in people],
            "label": ["A", "B"],
            "status": ["waiting", "playing", "cancelled"],
            "ended_after": [game["ended_at"] for game in readable if game["ended_at"]],
        } | ({"mine": [True], "invited": [True]} if caller.id else {})
        for names in [[name] for name in choices] + [rng.sample(list(choices), 2) for _ in range(14)]:
            filters = {name: rng.choice(choices[name]) for name in names}
            order = "ended_at" if "ended_after" in filters else "created_at"
            wanted = [
                game for game in readable if all(matches(game, caller.id, *one) for one in filters.items())
            ]
            wanted.sort(key=lambda game, order=order: (game[order], game["id"]), reverse=True)
            assert ids(caller, limit=3, **filters) == [game["id"] for game in wanted], filters
            found_some += bool(wanted)
    assert found_some > 40


def test_a_rebuild_brings_a_label_back_unless_it_was_erased(serve, tmp_path):
    server = serve()
    host, erased = players(server, 2)
    kept, _ = (invite(one, None, None, None, label="Cup") for one in (host, erased))
    ok(erased.delete("/v1/players/me"), 204)
    sql(server.database_url, "TRUNCATE listings")
    assert croupier("rebuild", "--database-url", server.database_url, "--data-dir", tmp_path).returncode == 0
    assert ids(host, label="Cup") == [kept["id"]]


def test_a_filter_that_cannot_be_read_is_refused(server):
    anyone = Caller(server)
    problem(anyone.get("/v1/games", invited=True), 401, "token_required")
    for filters in ({"player": "Ann"}, {"label": "a\0"}, {"ended_after": "2027-01-01T00:00:00"}):
        problem(anyone.get("/v1/games", **filters), 400, "bad_query")
    assert ids(anyone, ended_after="9999-12-31T23:59:59-23:00") == []
    ok(anyone.get("/v1/games", ended_after="0001-01-01T00:00:00+23:00"))


def test_the_upgrade_fills_in_what_a_rebuild_would(new_database, tmp_path):
    url = load_dump(new_database(migrated=False))

    def after(command):
        done = croupier(command, "--database-url", url, "--data-dir", tmp_path)
        assert done.returncode == 0, done.stderr
        return [sql(url, f"SELECT * FROM {table} ORDER BY 1, 2") for table in ("listings", "memberships")]

    migrated = after("migrate")
    assert all(migrated)
    assert migrated == after("rebuild")
