"""The rules that let every migration run on Citus, as far as plain PostgreSQL can show them."""

import psycopg
import pytest

from service.db import citus, schema
from service.db.shards import uuid_hash
from service.db.tables import LOCAL, SPREAD
from service.startup_error import StartupError
from tests.support.database import sql
from tests.support.old_release import load_dump
from tests.support.servers import croupier

# It notes which tables Citus would have been asked to spread, and under which settings.
STAND_IN_FOR_CITUS = """
CREATE TABLE pg_dist_partition (logicalrelid regclass, partmethod "char", beside text, mode text);
CREATE FUNCTION create_distributed_table(regclass, text, colocate_with text) RETURNS void LANGUAGE sql AS
$$ INSERT INTO pg_dist_partition VALUES ($1, 'h', $3, current_setting('citus.multi_shard_modify_mode')) $$;
CREATE FUNCTION citus_get_active_worker_nodes() RETURNS SETOF text LANGUAGE sql AS $$ SELECT 'one' $$;
CREATE FUNCTION truncate_local_data_after_distributing_table(regclass) RETURNS void LANGUAGE sql AS ''
"""
ALL_SPREAD = [("games", "none", "sequential"), *((table, "games", "sequential") for table in SPREAD[1:])]


@pytest.fixture
def database_url(new_database):
    """Never a distributed one, where the real Citus would clash with its stand-in."""
    url = new_database(migrated=False)
    schema.migrate(url)
    return url


def spread_tables(url):
    return sorted(sql(url, "SELECT logicalrelid::text, beside, mode FROM pg_dist_partition"))


def test_without_citus_the_command_says_so_plainly(database_url):
    result = croupier("distribute", "--database-url", database_url)

    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: This database does not have the Citus extension")


def test_without_workers_the_command_says_that_nothing_was_spread(database_url):
    sql(database_url, STAND_IN_FOR_CITUS.replace("SELECT 'one'", "SELECT 'one' WHERE false"))

    with pytest.raises(StartupError, match="no workers, so nothing was spread"):
        schema.distribute(database_url)

    assert spread_tables(database_url) == []


def test_a_games_shard_is_found_by_postgresqls_own_hash(url):
    hashes = sql(
        url, "SELECT id::text, uuid_hash(id) FROM generate_series(1, 2000) n, CAST(md5(n::text) AS uuid) id"
    )

    assert [(game_id, uuid_hash(game_id)) for game_id, _ in hashes] == hashes


def test_every_table_is_declared_as_spread_or_local(url):
    tables = {name for (name,) in sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")}

    assert sorted(tables - {"alembic_version", schema.VERSION_TABLE}) == sorted(SPREAD + LOCAL)


def test_every_unique_index_of_a_spread_table_includes_the_game(url):
    keys = sql(
        url,
        """SELECT indrelid::regclass::text, attnum = ANY(indkey[:indnkeyatts - 1]) FROM pg_index
           JOIN pg_attribute ON attrelid = indrelid AND attname = 'game_id'
           WHERE (indisunique OR indisexclusion) AND indrelid = ANY(%s::regclass[])""",
        list(SPREAD),
    )

    assert set(keys) == {(table, True) for table in SPREAD}


def test_no_foreign_key_joins_a_spread_table_and_a_local_one(url):
    keys = "SELECT conrelid::regclass::text, confrelid::regclass::text FROM pg_constraint WHERE contype = 'f'"

    assert [pair for pair in sql(url, keys) if (pair[0] in SPREAD) != (pair[1] in SPREAD)] == []


def test_every_later_revision_sends_one_statement_at_a_time(new_database, monkeypatch):
    url = load_dump(new_database(migrated=False))
    execute = psycopg.Cursor.execute
    # Asking for binary results takes the extended protocol, which refuses a second statement.
    monkeypatch.setattr(
        psycopg.Cursor, "execute", lambda *given, **named: execute(*given, **named | {"binary": True})
    )
    with pytest.raises(psycopg.errors.SyntaxError):
        sql(url, "SELECT 1; SELECT 2")

    assert schema.migrate(url)


def test_the_command_spreads_the_declared_tables_once(database_url):
    sql(database_url, STAND_IN_FOR_CITUS)

    assert [schema.distribute(database_url) for _ in range(2)] == [list(SPREAD), []]
    assert spread_tables(database_url) == sorted(ALL_SPREAD)


@pytest.mark.parametrize("distributed", [True, False])
def test_a_migration_spreads_its_new_tables_if_the_others_are(new_database, distributed):
    url = load_dump(new_database(migrated=False))
    sql(url, STAND_IN_FOR_CITUS)
    with psycopg.connect(url) as connection:
        citus.apply_settings(connection)
        for table in ("games", "events", "memberships", "disputes", "texts") if distributed else ():
            citus.spread(connection, table)

    schema.migrate(url)

    assert spread_tables(url) == (sorted(ALL_SPREAD) if distributed else [])
