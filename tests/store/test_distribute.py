from service.store.citus import GAME_TABLES
from tests.support.own_postgres import sql
from tests.support.servers import croupier


def test_without_citus_the_command_says_so_plainly(database_url):
    result = croupier("distribute", "--database-url", database_url)

    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Error: This database does not have the Citus extension")


def test_every_table_of_games_is_distributed_and_its_unique_keys_allow_that(database_url):
    keys = sql(
        database_url,
        """SELECT attrelid::regclass::text, indkey[0] = attnum FROM pg_attribute
           JOIN pg_index ON indrelid = attrelid WHERE attname = 'game_id' AND indisunique""",
    )

    assert set(keys) == {(table, True) for table in GAME_TABLES}
