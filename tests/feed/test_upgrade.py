"""From 1.0.0: its games get their milestones."""

import random

import psycopg

from service.db.schema import migrate
from tests.support.database import sql
from tests.support.old_release import load_dump
from tests.support.servers import croupier

FEED = "SELECT game_id::text, seq, type, at, dispute_seq, ruleset, invite_hash FROM feed ORDER BY 1, 2, 3"
MEMBERS = "SELECT m.player_id, game_id, seq, type FROM feed_members m JOIN feed USING (place, game_id)"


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
    where = "WHERE game_id = %s AND seq = %s"
    with psycopg.connect(url) as connection:
        for game_id, seq, *_ in rows:
            [(body,)] = connection.execute(f"SELECT body FROM events {where}", [game_id, seq])
            if game_id != spared:
                damaged = (damages.pop(0) if seq == 1 and len(damages) > 1 else rng.choice(damages))(body)
                connection.execute(f"UPDATE events SET body = %s {where}", [damaged, game_id, seq])

    assert migrate(url)

    found = sql(url, FEED)
    assert [row for row in found if row[0] == spared] == [row for row in rows if row[0] == spared]
    assert {row for row in found if row[-1] is None} <= set(rows)
