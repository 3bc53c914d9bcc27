"""A node beside a later release: new rules beside old ones, and logs that it cannot read."""

import logging

import msgspec
import pytest

from domain.fairness import seeds
from domain.fairness.chain import canonical, link
from service.openapi.document import document
from tests.api.helpers import log_of, new_auditor, playable, timers_have_looked
from tests.api.manni_two import ManniTwo
from tests.disputes.house import tamper, unguarded
from tests.game.test_growth import LATER, ManniWithAnOption, in_place_of_its_namesake
from tests.support.api import Caller, HttpTable, ok, problem, register
from tests.support.database import sql
from tests.support.routes import about_a_game, every_request, for_auditors
from tests.support.servers import croupier


def test_each_game_reads_its_moves_by_the_version_that_it_began_with(serve):
    old = HttpTable(serve()).play(4)
    with playable(ManniTwo()):
        server = serve()
        old.players = [player.at(server) for player in old.players]
        new = HttpTable(server)
        player, path, _ = new.turn()
        problem(player.put(path, {"type": "take_manni"}), 422, "wrong_ruleset")
        for table, version, foreign in ((old, 1, "face"), (new.play(4), 2, "card")):
            player, path, _ = table.turn()
            problem(player.put(path, {"type": "play_card", foreign: "3H"}), 400, "invalid_body")
            assert table.play().game()["rules_version"] == version
            export = ok(player.get(f"{table.path}/export"))
            assert ok(player.post("/v1/audits", {"export": export, "receipts": table.receipts}))["valid"]
        assert "PlayFace" in document()["components"]["schemas"]


@pytest.mark.parametrize("upgrade", [ManniWithAnOption(), ManniTwo()], ids=["option", "version"])
def test_a_creation_is_known_again_after_an_upgrade(serve, upgrade):
    player, once = register(serve()), {"Idempotency-Key": "once"}
    first = ok(player.post("/v1/games", {"ruleset": "manni"}, headers=once), 201)
    with in_place_of_its_namesake(upgrade):
        player = player.at(serve())
        assert ok(player.post("/v1/games", {"ruleset": "manni"}, headers=once), 201)["head"] == first["head"]
        other = {"ruleset": "manni", "options": {"target_score": 3}}
        problem(player.post("/v1/games", other, headers=once), 422, "idempotency_key_reused")


def rewrite(server, game_id, seq, change):
    """Leaves the log as a later release would have written it. Event `seq` may be one past its end."""
    rows = sql(server, "SELECT body FROM events WHERE game_id = %s ORDER BY seq", game_id)
    records = [msgspec.json.decode(body) for (body,) in rows]
    if seq > len(records):
        records.append(msgspec.json.decode(rows[-1][0]) | {"seq": seq, "part": 1, "parts": 1})
    change(records[seq - 1])
    key, digest = seeds.chain_key(records[0]["event"]["server_seed"]), bytes(32)
    with unguarded(server) as connection:
        connection.execute("DELETE FROM events WHERE game_id = %s", [game_id])
        for record in records:
            digest = link(key, digest, canonical(record))
            row = [game_id, record["seq"], canonical(record), digest]
            connection.execute("INSERT INTO events (game_id, seq, body, hash) VALUES (%s, %s, %s, %s)", row)
        connection.execute(
            "UPDATE games SET head = %s, seq = %s WHERE game_id = %s", [digest, len(records), game_id]
        )


def wave(server, table):
    rewrite(server, table.id, table.game()["seq"] + 1, LATER["event"][1])


def replies_of_every_route(caller, table):
    """Of those that name a game, and that take this caller."""
    first = f"{table.id}.1"
    requests = every_request(game_id=table.id, event_id=first, dispute_id=first)
    return [
        caller.request(*each)
        for name, each in requests.items()
        if about_a_game(name) and not for_auditors(name)
    ]


def test_a_newer_log_is_503_on_every_route_and_404_to_a_stranger(serve, caplog):
    warm, cold = serve(), serve()
    stranger, auditor = register(warm), new_auditor(warm)
    for addition in ("format", "version", "field", None):  # None: an event that follows what `warm` knows.
        table = HttpTable(warm, private=True).play(1)
        rewrite(warm, table.id, *LATER[addition]) if addition else wave(warm, table)
        for node in (cold,) if addition else (warm, cold):
            for reply in replies_of_every_route(table.players[1].at(node), table):
                problem(reply, 503, "log_too_new")
            for reply in replies_of_every_route(stranger.at(node), table):
                problem(reply, 404, "game_not_found")
            problem(auditor.at(node).get(table.path), 503, "log_too_new")
            problem(Caller(node, headers={"Invite": table.invite}).get(table.path), 503, "log_too_new")
            problem(Caller(node, headers={"Invite": "0" * 32}).get(table.path), 404, "game_not_found")
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


def test_a_newer_log_ends_its_streams_and_troubles_no_list_clock_or_rebuild(serve, clock, caplog):
    server = serve()
    newer, other = (HttpTable(server, move_seconds=60) for _ in range(2))
    ok(newer.players[0].post(f"/v1/events/{newer.id}.1/disputes", {"claim": "No."}), 201)
    with newer.players[0].stream(newer.id) as messages:
        next(messages)
        wave(server, newer)
        assert not any(messages)
    problem(Caller(server).get(newer.path), 503, "log_too_new")
    assert [game["id"] for game in Caller(server).all("/v1/games")] == [other.id]
    assert new_auditor(server).all("/v1/disputes") == []

    for misses in (1, 2):  # An outage would give the other game a grace.
        clock.advance(60)
        timers_have_looked(server)
        assert sum(event["type"] == "deadline_missed" for event in log_of(other)) == misses
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]

    listed = "SELECT * FROM games WHERE game_id = %s"
    before, rebuilt = (
        sql(server, listed, newer.id),
        croupier("rebuild", "--database-url", server.database_url),
    )
    assert (rebuilt.returncode, sql(server, listed, newer.id)) == (0, before)
    assert "later release has written to them: 1." in rebuilt.stdout


def test_a_private_game_stays_private_though_its_first_event_is_damaged(serve):
    server = serve()
    table = HttpTable(server, private=True)
    tamper(server, table.id, 1, lambda body: b"\xff" + body)
    cold = serve()
    for reply in replies_of_every_route(register(cold), table):
        problem(reply, 404, "game_not_found")
    problem(table.players[1].at(cold).get(table.path), 409, "log_damaged")
