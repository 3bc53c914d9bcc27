"""Setting up, upgrading and restoring on Citus. Collected only with CROUPIER_TEST_CITUS_URL."""

import threading

from service.db import citus, schema
from service.db.tables import SPREAD
from tests.api.helpers import meanwhile
from tests.backup.installation import Installation
from tests.nodes.together import assert_verifies, move_to
from tests.promises import frozen, test_stored_data
from tests.promises.frozen import RELEASES
from tests.support.api import HttpTable, ok
from tests.support.database import sql
from tests.support.feed import assert_feed_matches_logs
from tests.support.old_release import load_dump
from tests.support.servers import Process, croupier

SPREAD_BY_THE_FIRST_RELEASE = ("games", "events", "memberships", "disputes", "texts")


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


def test_without_workers_nothing_is_spread(new_database):
    url = new_database(migrated=False)
    sql(url, "CREATE EXTENSION citus")
    schema.migrate(url)

    result = croupier("distribute", "--database-url", url)

    assert (result.returncode, result.stdout) == (1, "")
    assert "nothing was spread" in result.stderr and sql(url, "SELECT 1 FROM pg_dist_partition") == []


def test_a_database_that_the_first_release_distributed_is_upgraded(databases, tmp_path, monkeypatch):
    url, plain = load_dump(databases.create_coordinator()), load_dump(databases.create(migrated=False))
    with schema.connect(url) as connection:
        citus.apply_settings(connection)
        for table in SPREAD_BY_THE_FIRST_RELEASE:
            citus.spread(connection, table)

    assert schema.migrate(url) and schema.migrate(plain)

    assert {name for (name,) in sql(url, "SELECT table_name::text FROM citus_tables")} == set(SPREAD)
    for table in (*SPREAD, "feed_members"):
        assert sorted(map(repr, sql(url, f"TABLE {table}"))) == sorted(
            map(repr, sql(plain, f"TABLE {table}"))
        )
    monkeypatch.setattr(frozen, "load_dump", lambda url, _: url)
    test_stored_data.test_its_games_read_as_they_did_and_play_on_and_replay_and_verify(
        RELEASES / "1.0.0", lambda migrated: url, tmp_path, monkeypatch
    )


def test_a_backup_made_during_play_is_restored_and_distributed(databases, database_url, tmp_path):
    file, dumped = tmp_path / "backup", threading.Event()
    with Process(database_url, tmp_path) as node:
        ended, going = HttpTable(node).play(), HttpTable(node, options={"target_score": 20}).play(3)
        receipts = [*going.receipts]

        def play():
            while not dumped.is_set():
                going.move()

        with meanwhile(play) as playing:
            try:
                Installation(database_url, tmp_path).command("backup", file)
            finally:
                dumped.set()
            playing.result()
    assert len(going.receipts) > len(receipts)

    url = databases.create_coordinator()
    Installation(url, tmp_path).command("restore", file)
    assert {name for (name,) in sql(url, "SELECT table_name::text FROM citus_tables")} == set(SPREAD)

    with Process(url, tmp_path) as node:
        assert_verifies(move_to(ended, node))
        assert move_to(going, node).move()["game"]["seq"] > receipts[-1]["seq"]
        assert_feed_matches_logs(ended.players[0], [ended.id, going.id])
