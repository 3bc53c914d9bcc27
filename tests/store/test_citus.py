"""Collected only if CROUPIER_TEST_CITUS_URL names a database with Citus and its workers."""

from service.store.tables import SPREAD
from tests.support.api import HttpTable, ok
from tests.support.own_postgres import sql
from tests.support.servers import Process, croupier


def test_the_game_tables_lie_together_by_game(url):
    rows = sql(url, "SELECT table_name::text, distribution_column, colocation_id FROM citus_tables")

    spread = {name: place for name, *place in rows if name in SPREAD}
    assert spread == {table: ["game_id", spread["games"][1]] for table in SPREAD}


def test_distributing_again_changes_nothing(url):
    shards = sql(url, "SELECT shardid FROM pg_dist_shard ORDER BY 1")

    again = croupier("distribute", "--database-url", url)

    assert (again.returncode, again.stdout) == (0, "The tables are already distributed.\n")
    assert sql(url, "SELECT shardid FROM pg_dist_shard ORDER BY 1") == shards


def test_a_game_is_listed_played_disputed_erased_rebuilt_and_verified(url):
    with Process(url, rate_limit=True) as node:
        table = HttpTable(node, private=True)
        mover = table.turn()[0]
        for query in ({}, {"mine": True}, {"my_turn": True}, {"status": "playing"}):
            assert table.id in [game["id"] for game in ok(mover.get("/v1/games", **query))["items"]]
        table.play()
        ok(table.players[1].post(f"/v1/events/{table.id}.5/disputes", {"claim": "A misdeal."}), 201)
        assert sql(url, "SELECT words FROM texts WHERE game_id = %s", table.id) == [("A misdeal.",)]
        assert table.players[1].delete("/v1/players/me").is_success
        rebuilt = croupier("rebuild", "--database-url", url)
        assert rebuilt.returncode == 0, rebuilt.stderr

        export = ok(table.players[0].get(f"{table.path}/export"))

        assert export["texts"] == []
        assert ok(table.players[0].post("/v1/audits", {"export": export, "receipts": table.receipts}))[
            "valid"
        ]
