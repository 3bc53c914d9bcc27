import uuid
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from service.eventstore import rebuild
from tests import third_game
from tests.disputes.house import (
    FIRST_SETUPS,
    audit,
    dispute,
    node_on,
    operate,
    resolve,
    short_game,
    table_for,
    tamper,
    unguarded,
)
from tests.results.league import counted
from tests.support.api import Caller, HttpTable, ok
from tests.support.database import sql
from tests.support.feed import feed_of
from tests.support.routes import operations

PROJECTIONS = ("games", "memberships", "listings", "disputes")
RUIN = {
    "emptied": "TRUNCATE games, memberships, listings, disputes",
    "corrupted": """
        UPDATE games SET seq = seq + 50, ruleset = 'snap', status = 'cancelled', private = NOT private,
            created_at = 1, turn_player = NULL, due_at = NULL, grace_ms = 1;
        UPDATE memberships SET player_id = gen_random_uuid();
        UPDATE listings SET label = 'Made up', created_by = NULL, ended_at = 4;
        UPDATE disputes SET seq = seq + 100, status = 'voided', opened_at = 2""",
    "behind the log": "UPDATE games SET seq = 1, head = 'x'; UPDATE disputes SET opened_at = 3",
}
LISTS = (
    "/v1/games?mine=true",
    "/v1/games?my_turn=true",
    "/v1/games?status=playing",
    "/v1/disputes?status=open",
    "/v1/disputes?mine=true",
)


@pytest.fixture(scope="module")
def tables(node, auditor):
    """Games of every kind and status, each with a dispute."""
    made = [table_for(node, setup).play(3) for setup in FIRST_SETUPS]
    made += [short_game(node).play(), short_game(node, seated=1, private=True), short_game(node, seated=1)]
    ok(made[-1].players[0].post(f"{made[-1].path}/cancellation"))
    for table in made:
        table.dispute = ok(dispute(table, 2), 201)
    ok(resolve(auditor, made[-3].dispute, "voided"))
    return made


def answers(auditor, tables):
    counted(auditor.server)
    found = []
    routes = [one.path for one in operations() if one.method == "GET" and one.path.startswith("/v1/")]
    routes.remove("/v1/feed")  # Its cursors are salted, so only its items are compared.
    for table in tables:
        found.append(feed_of(table.players[0]))
        ids = {"game_id": table.id, "event_id": f"{table.id}.2", "dispute_id": table.dispute["id"]}
        ids["player_id"] = table.players[0].id
        paths = [
            route.format(**ids, ruleset="manni", round=1) for route in routes if not route.endswith("/stream")
        ]
        found += [table.players[0].get(path).content for path in (*paths, *LISTS)]
    return found + [auditor.get(path).content for path in ("/v1/games", "/v1/disputes", *LISTS)]


def projections(node):
    with psycopg.connect(node.database_url, autocommit=True) as connection:
        return {name: list(connection.execute(f"SELECT * FROM {name} ORDER BY 1, 2")) for name in PROJECTIONS}


def test_rebuilding_brings_back_the_same_rows_and_the_same_answers(node, auditor, tables):
    rows, before = projections(node), answers(auditor, tables)
    for name, ruin in RUIN.items():
        sql(node, ruin)
        assert projections(node) != rows, name
        done = operate(node, "rebuild")
        assert done.stdout == f"Games rebuilt: {len(tables)}. Logs that do not verify: 0.\n", name
        assert done.exit_code == 0 and f"{len(tables)}/{len(tables)}" in done.stderr, name
        assert projections(node) == rows, name
        assert answers(auditor, tables) == before, name
    assert tables[0].move()


@pytest.fixture
def own_node(database_url, tmp_path):
    with third_game.registered(), node_on(database_url, tmp_path) as running:
        yield running


def test_no_move_is_lost_or_refused_beside_a_rebuild(own_node):
    tables = [HttpTable(own_node, seed=seed) for seed in range(2)]
    with ThreadPoolExecutor(2) as pool:
        playing = [pool.submit(table.play) for table in tables]
        while not all(game.done() for game in playing):
            assert operate(own_node, "rebuild").exit_code == 0
    for table in (game.result() for game in playing):
        assert audit(own_node, ok(Caller(own_node).get(f"{table.path}/export")), table.receipts)["valid"]
    assert sql(own_node, "SELECT DISTINCT status FROM games") == [("finished",)]


def test_a_move_between_the_reading_and_the_writing_is_not_undone(own_node, monkeypatch):
    table, project = short_game(own_node), rebuild.project

    async def overtaken(database, head):
        table.move()
        await project(database, head)

    monkeypatch.setattr(rebuild, "project", overtaken)
    assert operate(own_node, "rebuild").exit_code == 0
    assert sql(own_node, "SELECT seq, status FROM games") == [(table.game()["seq"], "finished")]


def test_each_log_that_does_not_verify_is_reported_and_left_alone(own_node):
    node = own_node
    changed, illegible, cut, lost, _ = (short_game(node).play(3) for _ in range(5))
    last, copy = cut.game()["seq"], str(uuid.uuid4())
    tamper(node, changed.id, 6, lambda body: body.replace(b'"card":', b'"card":1'))
    tamper(node, illegible.id, 1, lambda body: b"\xff")
    tamper(node, cut.id, last, lambda body: None)
    with unguarded(node) as connection:
        connection.execute("UPDATE events SET game_id = %s WHERE game_id = %s", [copy, lost.id])
    rows = [row for row in projections(node)["games"] if str(row[0]) != lost.id]

    done = operate(node, "rebuild")
    *faults, summary = done.stdout.splitlines()
    assert (done.exit_code, summary) == (1, "Games rebuilt: 1. Logs that do not verify: 5.")
    causes = {line.split()[1]: line for line in faults}
    assert f"event {changed.id}.6 fails" in causes[changed.id]
    assert f"event {illegible.id}.1 fails" in causes[illegible.id]
    assert f"cut off after event {cut.id}.{last - 1}" in causes[cut.id]
    assert "has no log" in causes[lost.id]
    assert "another game" in causes[copy]
    assert projections(node)["games"] == rows


def test_a_shorter_log_is_accepted_once_its_head_row_is_deleted(own_node):
    table = short_game(own_node).play(3)
    tamper(own_node, table.id, table.game()["seq"], lambda body: None)
    assert operate(own_node, "rebuild").exit_code == 1
    sql(own_node, "DELETE FROM games")
    assert operate(own_node, "rebuild").exit_code == 0
    assert table.play().game()["status"] == "finished"
