"""From 1.0.0: its games get their milestones, and a node of it that still runs can do no harm."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from service.settings import Settings
from service.store.schema import migrate
from tests.api.helpers import bots_only
from tests.faults.clients import Network, Table
from tests.support.api import Caller, HttpTable, ok, problem
from tests.support.feed import assert_feed_matches_logs, feed_of, told
from tests.support.old_release import load_dump, old_node
from tests.support.own_postgres import sql
from tests.support.servers import InThread, croupier, wait_until

FEED = "SELECT game_id::text, seq, type, at, dispute_seq, ruleset, invite_hash FROM feed ORDER BY 1, 2, 3"
MEMBERS = "SELECT player_id, game_id, seq, type FROM feed_members JOIN feed USING (place, game_id)"


def test_the_migration_gives_what_a_rebuild_gives(new_database):
    url = load_dump(new_database(migrated=False))
    migrate(url)
    migrated, members = sql(url, FEED), set(sql(url, MEMBERS))
    sql(url, "TRUNCATE feed, feed_members")

    assert croupier("rebuild", "--database-url", url).returncode == 0

    assert (sql(url, FEED), set(sql(url, MEMBERS))) == (migrated, members)
    assert len({row[2] for row in migrated}) == 7
    assert {row[-1] is None for row in migrated} == {True, False}


def test_damaged_logs_do_not_fail_the_migration_or_make_a_private_game_public(new_database):
    whole, url = (load_dump(new_database(migrated=False)) for _ in range(2))
    migrate(whole)
    sql(url, "ALTER TABLE events DISABLE TRIGGER USER")
    damages = [
        lambda body: body[:-9],
        lambda body: body.replace(b'"at":', b'"at":99999999999'),
        lambda body: body.replace(b'"ruleset":"', b'"ruleset":"\xff'),
        lambda body: body.replace(b'"ruleset":"', b'"ruleset":"\\u0000'),
        lambda body: body.replace(b'"server_seed":"', b'"server_seed":"z'),
        lambda body: body.replace(b'"dispute_seq":', b'"dispute_seq":99999999999'),
        lambda body: body.replace(b'"private":', b'"pirvate":'),
        lambda body: b'{"type":"game","x":' + b"[" * 100_000,
    ]
    rng, rows = random.Random(1), sql(whole, FEED)
    spared = rows[0][0]
    for game_id, seq, *_ in rows:
        [(body,)] = sql(url, "SELECT body FROM events WHERE game_id = %s AND seq = %s", game_id, seq)
        if game_id != spared:
            damaged = (damages.pop(0) if seq == 1 and len(damages) > 1 else rng.choice(damages))(body)
            sql(url, "UPDATE events SET body = %s WHERE game_id = %s AND seq = %s", damaged, game_id, seq)

    assert migrate(url)

    found = sql(url, FEED)
    assert [row for row in found if row[0] == spared] == [row for row in rows if row[0] == spared]
    assert {row for row in found if row[-1] is None} <= set(rows)


def test_a_running_node_of_the_last_release_is_shut_out_and_nothing_is_lost(new_database, tmp_path):
    url = new_database(migrated=False)
    with old_node(url, tmp_path / "old") as old:
        private = HttpTable(old, private=True).play(moves=3)
        mover, move_path, legal = private.turn()
        urls, hurry = [old.url], threading.Event()
        network = Network(urls)
        tables = [Table(network, 1, number) for number in (0, 2)]
        with closing(network.http), ThreadPoolExecutor() as threads:
            playing = [threads.submit(table.play, hurry) for table in tables]
            wait_until(lambda: all(table.moves for table in tables))

            migrate(url)

            with InThread(Settings(database_url=url, data_dir=tmp_path, limits=None)) as new:
                before = sql(url, "SELECT count(*) FROM events WHERE game_id = %s", private.id)
                for refused in (
                    mover.put(move_path, legal[0]),
                    mover.post("/v1/games", {"ruleset": "manni"}),
                    mover.delete("/v1/players/me"),
                    Caller(old).get("/readyz"),
                ):
                    problem(refused, 503)
                    assert "retry-after" in refused.headers
                assert sql(url, "SELECT count(*) FROM events WHERE game_id = %s", private.id) == before
                ok(mover.at(new).put(move_path, legal[0]))
                urls[:] = [old.url, *[new.url] * 20]
                hurry.set()
                for game in playing:
                    game.result()

                for table in tables:
                    export = ok(Caller(new).get(f"{table.path}/export"))
                    audit = {"export": export, "receipts": table.receipts}
                    assert ok(Caller(new).post("/v1/audits", audit))["valid"]
                    assert table.complaints == []
                assert_feed_matches_logs(mover.at(new), [private.id, *(table.id for table in tables)])
                assert told(feed_of(Caller(new)), private.id) == []
                assert told(feed_of(Caller(new, headers={"Invite": private.invite})), private.id) != []

        old.stop()
        with pytest.raises(AssertionError, match="A newer release"):
            old.start()


def test_nor_can_that_node_play_its_bots_on(new_database, tmp_path):
    """They need no token, so only the append itself can refuse them."""
    url = new_database(migrated=False)
    with old_node(url, tmp_path) as old:
        _, fill = bots_only(old, level="standard", options={})
        fill()

        migrate(url)

        before = sql(url, "SELECT seq, status FROM games")
        wait_until(lambda: old.output.count('"expected_head\\" of relation') > 2)
        assert sql(url, "SELECT seq, status FROM games") == before == [(before[0][0], "playing")]
