"""What earlier releases left behind."""

import gzip
import re
import subprocess

import psycopg

from tests.support.servers import ROOT, Process

LAST_RELEASE = "6c55506"


def load_dump(url, release="1.0.0"):
    """Fills an empty database with that release's frozen dump, and returns its URL."""
    dump = gzip.decompress((ROOT / "tests/promises/releases" / release / "database.sql.gz").read_bytes())
    with psycopg.connect(url) as connection:
        connection.execute(re.sub(rb"(?m)^\\.*", b"", dump))  # Backslash lines are for psql.
    return url


def old_node(database_url, folder):
    """A `Process` of the last release, from the repository's history, on today's dependencies."""
    unpack_last_release(folder)
    return Process(database_url, cwd=folder, env={"PYTHONPATH": str(folder)})


def unpack_last_release(folder):
    archive = subprocess.run(
        ["git", "archive", LAST_RELEASE, "domain", "service", "migrations", "openapi"],
        cwd=ROOT,
        capture_output=True,
    )
    assert archive.returncode == 0, f"This test needs the history: git fetch --unshallow. {archive.stderr}"
    folder.mkdir(exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
