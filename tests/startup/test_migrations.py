import subprocess
import sys

import psycopg
import pytest
from alembic.script import ScriptDirectory

from service.db.schema import MIGRATION_LOCK, MIGRATIONS, REVISION, migrate, migration
from service.startup_error import StartupError
from tests.disputes.house import run
from tests.support.database import sql, with_parameters
from tests.support.old_release import load_dump, polling
from tests.support.servers import ROOT, wait_until

MIGRATE = """
import sys
from service.db.schema import migrate
print(migrate(sys.argv[1]), "alembic" in sys.modules)
"""


def start_migrating(url):
    return subprocess.Popen([sys.executable, "-c", MIGRATE, url], stdout=subprocess.PIPE, text=True, cwd=ROOT)


def test_the_stated_revision_is_alembics_head():
    assert ScriptDirectory(str(MIGRATIONS)).get_heads() == [REVISION]


def test_nodes_that_start_together_migrate_once(new_database):
    url = new_database(migrated=False)
    waiting = """SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted
                 AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""
    with psycopg.connect(url) as gate:
        gate.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        nodes = [start_migrating(url) for _ in range(2)]
        wait_until(lambda: gate.execute(waiting).rowcount == len(nodes))
    assert sorted(node.communicate()[0] for node in nodes) == ["False True\n", "True True\n"]


def test_an_up_to_date_database_needs_no_alembic(database_url):
    assert start_migrating(database_url).communicate()[0] == "False False\n"


def test_a_database_from_a_newer_release_is_refused(database_url):
    with psycopg.connect(database_url) as connection:
        connection.execute("UPDATE croupier_version SET version_num = '9999'")
    with pytest.raises(StartupError, match=r"9999.*Upgrade croupier"):
        migrate(database_url)


def test_a_failed_migration_names_the_cause_and_leaves_nothing(new_database):
    url = new_database(migrated=False)
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("CREATE TABLE events (of_another_program int)")
        with pytest.raises(StartupError, match='"events" already exists'):
            migrate(url)
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        assert tables.fetchall() == [("events",)]


def test_a_database_that_cannot_hold_every_name_is_refused(database_url):
    with psycopg.connect(database_url, autocommit=True) as connection:
        name = f"{connection.info.dbname}_latin"
        connection.execute(f"CREATE DATABASE {name} ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
        try:
            with pytest.raises(StartupError, match=r"LATIN1.*needs UTF8"):
                migrate(with_parameters(database_url, dbname=name))
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.mark.parametrize("version", ["0001", REVISION, "ae1027a6acf"])
def test_another_programs_revision_is_not_taken_for_ours(new_database, version):
    url = new_database(migrated=False)
    sql(url, "CREATE TABLE alembic_version AS SELECT %s::varchar AS version_num", version)

    with pytest.raises(StartupError, match=f"Another program.*{version}"):
        migrate(url)

    assert sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == [("alembic_version",)]
    assert sql(url, "TABLE alembic_version") == [(version,)]


def test_another_programs_table_is_not_taken_for_a_leftover_of_ours(new_database):
    url = load_dump(new_database(migrated=False))
    sql(url, "CREATE TABLE feed AS SELECT 'theirs'")

    with pytest.raises(StartupError, match='"feed" already exists'):
        migrate(url)

    assert sql(url, "TABLE feed") == [("theirs",)]


def test_an_old_backup_that_was_restored_over_a_newer_schema_is_migrated_afresh(new_database):
    url = load_dump(new_database(migrated=False))
    its_tables = ", ".join(
        name for (name,) in sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    )
    migrate(url)
    feed = sql(url, "SELECT place, game_id, seq, type FROM feed ORDER BY place")
    sql(url, "UPDATE feed SET seq = -seq")
    sql(url, f"DROP TABLE {its_tables}; DROP FUNCTION refuse_change_of_events")  # as pg_restore --clean does

    assert migrate(load_dump(url))
    assert sql(url, "SELECT place, game_id, seq, type FROM feed ORDER BY place") == feed != []


def test_a_migration_gives_way_to_a_transaction_that_takes_tables_in_another_order(new_database):
    url = load_dump(new_database(migrated=False))
    with psycopg.connect(url) as other:
        other.execute("SELECT FROM players")
        migrating = start_migrating(url)
        waiting = "SELECT FROM pg_locks WHERE relation = 'players'::regclass AND NOT granted"
        wait_until(lambda: other.execute(waiting).rowcount)
        other.execute("SELECT FROM games")

    assert migrating.communicate()[0] == "True True\n"


def connected_as_a_node(url, **settings):
    """As every release connects."""
    return psycopg.connect(url, autocommit=True, fallback_application_name="croupier", **settings)


def assert_refused(url):
    state = "SELECT version_num, (SELECT count(*) FROM pg_attribute) FROM alembic_version"
    before = sql(url, state)
    with pytest.raises(StartupError, match="Stop every node"):
        migrate(url)
    assert sql(url, state) == before


def test_a_migration_refuses_while_a_node_is_connected_even_one_that_hangs(new_database):
    url = load_dump(new_database(migrated=False), "1.0.0")
    with connected_as_a_node(url):
        assert_refused(url)
    assert migrate(url)


def test_a_node_is_known_by_its_name_or_else_by_its_listening_or_its_polls(new_database):
    url = load_dump(new_database(migrated=False), "1.1.0")
    with connected_as_a_node(url):
        assert_refused(url)
    with connected_as_a_node(url, application_name="cards") as node:
        node.execute("LISTEN croupier; LISTEN croupier1f")
        assert_refused(url)
    with polling(with_parameters(url, application_name="cards")):
        assert_refused(url)
    with psycopg.connect(url, application_name="psql"):
        assert migrate(url)


def test_new_nodes_that_start_together_do_not_stop_each_others_upgrade(new_database):
    url = with_parameters(load_dump(new_database(migrated=False), "1.1.0"), application_name="croupier")
    nodes = [start_migrating(url) for _ in range(2)]
    assert sorted(node.communicate()[0].split()[0] for node in nodes) == ["False", "True"]


@pytest.mark.parametrize("command", ["player list", "auditor add Ann", "keys list", "rebuild", "distribute"])
def test_a_command_makes_no_database(command, new_database, tmp_path):
    url, data_dir = new_database(migrated=False), tmp_path / "data"

    private = run(*command.split(), "--data-dir", data_dir)
    given = run(*command.split(), "--data-dir", data_dir, "--database-url", url)

    assert private.exit_code == 1 and "There is no database in" in private.stderr
    assert given.exit_code == 1 and "has no Croupier tables" in given.stderr
    assert not data_dir.exists()
    assert sql(url, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'") == []


def test_a_data_directory_in_nobodys_home_is_refused_in_one_line():
    done = run("player", "list", "--data-dir", "~nobodyhere")
    assert done.exit_code == 2 and "no home folder" in done.stderr


def test_an_interrupt_in_the_middle_of_a_statement_rolls_back_quietly(database_url):
    with pytest.raises(SystemExit), migration(database_url) as step:
        step.connection.execute("DELETE FROM feed_control")
        step.connection.pgconn.send_query(b"SELECT 1")
        sys.exit(130)
    assert len(sql(database_url, "TABLE feed_control")) == 1
