"""A database with its data directory, which a test backs up and restores."""

import time

import psycopg

from service.db.tables import LOCAL, SPREAD
from tests.disputes.house import node_on, run


class Installation:
    def __init__(self, url, data_dir):
        self.url, self.data_dir = url, data_dir
        self.days_later = 0
        self.node = node_on(url, data_dir, lambda: int((time.time() + self.days_later * 86_400) * 1000))

    def attempt(self, *arguments):
        return run(*arguments, "--data-dir", self.data_dir, "--database-url", self.url)

    def command(self, *arguments):
        done = self.attempt(*arguments)
        assert done.exit_code == 0, done.output
        return done.stdout

    def everything(self):
        """Every row, and every file."""
        with psycopg.connect(self.url, autocommit=True) as connection:
            rows = {
                table: sorted(connection.execute(f"SELECT t::text FROM {table} t"))
                for table in (*SPREAD, *LOCAL)
            }
        return rows, {path: path.read_bytes() for path in self.data_dir.rglob("*") if path.is_file()}


def empty_database(databases):
    """On Citus, one with its workers."""
    make = getattr(databases, "create_coordinator", None)
    return make() if make else databases.create(migrated=False)
