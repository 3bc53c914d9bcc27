"""What earlier releases left behind."""

import gzip
import re

import psycopg

from tests.support.servers import ROOT


def load_dump(url, release="1.0.0"):
    """Fills an empty database with that release's frozen dump, and returns its URL."""
    dump = gzip.decompress((ROOT / "tests/promises/releases" / release / "database.sql.gz").read_bytes())
    with psycopg.connect(url) as connection:
        connection.execute(re.sub(rb"(?m)^\\.*", b"", dump))  # Backslash lines are for psql.
    return url
