from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.disputes.house import audit, comment, dispute, new_auditor, resolve, short_game, withdraw
from tests.support.api import Caller, ok, problem, register
from tests.support.database import sql
from tests.support.servers import wait_until


def tables_with(node, words):
    """Whether as text or as bytes."""
    search = "SELECT 1 FROM {} t WHERE strpos(t::text, %s) > 0 OR strpos(t::text, %s) > 0"
    forms = [words, words.encode().hex()]
    with psycopg.connect(node.database_url, autocommit=True) as connection:
        names = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return {name for (name,) in names if connection.execute(search.format(name), forms).rowcount}


def test_the_words_are_gone_from_every_table_and_route_and_the_game_still_verifies(node):
    table, judge = short_game(node, seated=0), new_auditor(node, "Zed-Judge")
    table.players[0] = leaver = register(node, "Zed-Player")
    for seat in range(2):
        table.sit(seat)
    opened = ok(dispute(table, 5, claim="Zed-claim"), 201)
    ok(comment(judge, opened, "Zed-question", key="Zed-key"), 201)
    ok(comment(leaver, opened, "Zed-answer", key="Zed-key"), 201)
    ok(resolve(judge, opened, note="Zed-note"))
    other = ok(dispute(table, 5, seat=1, claim="This one stays."), 201)
    ok(comment(table.players[1], other, "So does this."), 201)
    ok(withdraw(table.players[1], other))
    with Caller(node).stream(table.id) as messages:
        for player in table.players:
            ok(player.post(f"{table.path}/resignation"))
        list(messages)
    ok(judge.post(f"{table.path}/voiding", {"note": "Zed-void"}))
    assert tables_with(node, "Zed-") == {"players", "tokens", "texts"}
    assert tables_with(node, "seed_commitment") == {"events"}

    for caller in (leaver, judge, leaver):
        ok(caller.delete("/v1/players/me"), 204)
    problem(leaver.get("/v1/players/me"), 401)
    assert tables_with(node, "Zed-") == set()
    anyone = Caller(node)
    for route in ("", "/replay", "/disputes", "/export", "/voiding", "/transcript"):
        reply = anyone.get(table.path + route)
        assert reply.status_code == 200
        assert "Zed-" not in reply.text
    assert [
        (one["name"], one["claim"], [said["text"] for said in one["comments"]])
        for one in anyone.all(f"{table.path}/disputes")
    ] == [(None, None, [None, None]), ("Player 1", "This one stays.", ["So does this."])]
    assert ok(anyone.get(f"/v1/events/{table.id}.2/replay"))["game"]["seats"][0]["name"] is None
    assert audit(node, ok(anyone.get(f"{table.path}/export")), table.receipts)["valid"]


@pytest.mark.parametrize("first", ["erasure", "dispute"])
def test_a_claim_that_races_its_authors_erasure_does_not_outlive_it(node, first):
    """A lock on `texts` holds both in mid-transaction, in the given order."""
    table = short_game(node).play()
    requests = {
        "erasure": lambda: ok(table.players[0].delete("/v1/players/me"), 204),
        "dispute": lambda: ok(dispute(table, 1, claim="Zed-racing"), 201),
    }
    waiting = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    with ThreadPoolExecutor(2) as pool:
        with psycopg.connect(node.database_url) as connection:
            connection.execute("LOCK TABLE texts IN SHARE MODE")
            sent = [pool.submit(requests.pop(first))]
            wait_until(lambda: len(sql(node, waiting)) == 1)
            sent.append(pool.submit(*requests.values()))
            wait_until(lambda: len(sql(node, waiting)) == 2)
        for request in sent:
            request.result()
    assert tables_with(node, "Zed-racing") == set()
    assert [one["claim"] for one in Caller(node).all(f"{table.path}/disputes")] == [None]
    assert audit(node, ok(Caller(node).get(f"{table.path}/export")))["valid"]
