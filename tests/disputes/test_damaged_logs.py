"""A stored log that someone has changed gives a finding or a clear problem, and troubles no other game."""

import json
import re

import pytest

from domain.fairness import seeds
from domain.fairness.chain import GENESIS, link
from tests.disputes.house import (
    audit,
    dispute,
    events_of,
    every_game,
    node_on,
    short_game,
    table_for,
    tamper,
    unguarded,
)
from tests.support.api import Caller, HttpTable, as_read, ok, problem
from tests.support.database import sql
from tests.support.routes import operations
from tests.support.servers import wait_until

DAMAGE = {
    "no JSON": lambda body: b"\xff{" + body,
    "an unknown type": lambda body: body.replace(b'"card_played"', b'"card_eaten"'),
    "a seat that is none": lambda body: re.sub(rb'"seat":\d', b'"seat":7', body),
    "another number": lambda body: re.sub(rb'"seq":\d+', b'"seq":900', body),
    "a missing event": lambda body: None,
}
every_damage = pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)


def redated(body):
    return re.sub(rb'"at":\d+', b'"at":1', body)


def first_of(table, kind):
    return next(event["seq"] for event in events_of(table) if event["type"] == kind)


def hash_again(node, game_id):
    """What an operator would do to cover the change."""
    rows = sql(node, "SELECT seq, body FROM events WHERE game_id = %s ORDER BY seq", game_id)
    key, digest = seeds.chain_key(json.loads(rows[0][1])["event"]["server_seed"]), GENESIS
    with unguarded(node) as connection:
        for seq, body in rows:
            digest = link(key, digest, body)
            connection.execute(
                "UPDATE events SET hash = %s WHERE game_id = %s AND seq = %s", [digest, game_id, seq]
            )
        connection.execute("UPDATE games SET head = %s WHERE game_id = %s", [digest, game_id])


@every_game
def test_the_finding_names_a_changed_event_at_or_before_the_disputed_one(node, setup):
    table = table_for(node, setup).play(3)
    last = table.game()["seq"]
    tamper(node, table.id, last - 1, redated)
    assert ok(dispute(table, 2), 201)["finding"]["valid"]
    for seq in (last - 1, last):
        finding = ok(dispute(table, seq), 201)["finding"]
        assert (finding["valid"], finding["first_bad_event_id"]) == (False, f"{table.id}.{last - 1}")


def test_a_false_verdict_is_found_though_the_chain_was_made_again_and_the_export_bears_that_out(node):
    table = short_game(node).play()
    seq = first_of(table, "bids_opened")
    tamper(
        node, table.id, seq, lambda body: re.sub(rb'(?<="winner":)\d', lambda m: b"%d" % (m[0] == b"0"), body)
    )
    hash_again(node, table.id)
    finding = ok(dispute(table, seq), 201)["finding"]
    report = audit(node, ok(Caller(node).get(f"{table.path}/export")))
    assert finding["first_bad_event_id"] == report["first_bad_event_id"] == f"{table.id}.{seq}"


def test_the_finding_on_a_stacked_deal_names_no_card(node):
    table = HttpTable(node)
    seq, (mine, theirs) = table.game()["seq"], (table.game(seat)["view"]["hand"][0] for seat in (0, 1))
    swap = {f'"{mine}"'.encode(): f'"{theirs}"'.encode(), f'"{theirs}"'.encode(): f'"{mine}"'.encode()}
    tamper(node, table.id, seq, lambda body: re.sub(b"|".join(swap), lambda card: swap[card[0]], body))
    hash_again(node, table.id)
    finding = ok(dispute(table, seq, seat=2), 201)["finding"]
    assert finding["first_bad_event_id"] == f"{table.id}.{seq}"
    assert not re.search(r"\b[3-9TJQKA][HSDC]\b", repr(finding))


@every_damage
def test_a_node_that_still_knows_the_game_gives_a_finding_on_an_illegible_log(node, auditor, damage):
    table = HttpTable(node).play(7)
    seq = first_of(table, "card_played")
    tamper(node, table.id, seq, damage)
    opened = ok(dispute(table, seq + 1), 201)
    assert (opened["finding"]["valid"], opened["finding"]["first_bad_event_id"]) == (
        False,
        f"{table.id}.{seq}",
    )
    assert as_read(opened) in auditor.all("/v1/disputes")


@pytest.fixture(scope="module")
def cold(node):
    """Another node, which has seen none of the games."""
    with node_on(node.database_url, node.data_dir) as other:
        yield other


@every_damage
def test_every_route_answers_for_an_illegible_log_or_names_its_first_bad_event(node, cold, damage):
    table = HttpTable(node).play(7)
    seq, opened = first_of(table, "card_played"), ok(dispute(table, 1), 201)
    tamper(node, table.id, seq, damage)
    ids = {"game_id": table.id, "event_id": f"{table.id}.{seq}", "dispute_id": opened["id"]}
    reads = [
        one.path
        for one in operations()
        if one.method == "GET" and re.search(r"(?<!player)_id}(?!/stream)", one.path)
    ]
    for player in (table.players[0], table.players[0].at(cold)):
        for reply in [player.get(path.format(**ids, round=1)) for path in reads]:
            if reply.status_code >= 500 or "log_damaged" in reply.text:
                assert ids["event_id"] in problem(reply, 409, "log_damaged")["detail"]
    reply = table.players[1].at(cold).post(f"/v1/events/{ids['event_id']}/disputes", {"claim": "Gone."})
    if reply.is_success:
        assert reply.json()["finding"]["first_bad_event_id"] == ids["event_id"]
    else:
        assert ids["event_id"] in problem(reply, 409, "log_damaged")["detail"]


def test_a_record_that_is_no_json_spoils_no_export(node):
    table = short_game(node).play()
    tamper(node, table.id, 6, DAMAGE["no JSON"])
    problem(Caller(node).get(f"{table.path}/export"), 409, "log_damaged")


def test_a_damaged_private_game_stays_private(node, cold):
    table = short_game(node, private=True)
    tamper(node, table.id, 5, DAMAGE["no JSON"])
    problem(Caller(cold).get(table.path), 404, "game_not_found")
    problem(table.players[1].at(cold).get(table.path), 409, "log_damaged")


def test_a_damaged_game_blocks_neither_the_queue_nor_the_lobby(node, cold, auditor):
    tables = [short_game(node) for _ in range(3)]
    for table in tables:
        ok(dispute(table, 1), 201)
    tamper(node, tables[1].id, 1, DAMAGE["no JSON"])
    # The lobby would go on showing the game from its snapshot, without reading the log.
    forget = "DELETE FROM snapshots WHERE game_id = %s AND seq = %s RETURNING 1"
    wait_until(lambda: sql(node, forget, tables[1].id, tables[1].game()["seq"]))
    for path in ("/v1/disputes", "/v1/games"):
        listed = {item["id"][:36] for item in auditor.at(cold).all(path, limit=1)}
        assert [table.id in listed for table in tables] == [True, False, True], path
