"""`croupier demo`"""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from service.cli.options import open_database
from service.server.signals import on_stop_signal


@click.command()
def demo() -> None:
    """See a dispute settled and a forgery caught, in a few seconds.

    Plays Mamma Mia! through the real API, on a PostgreSQL in a temporary folder. It touches neither your
    data directory nor your database, and leaves nothing behind.
    """
    heard: list[int] = []

    def checkpoint() -> None:
        if heard:
            sys.exit(128 + heard[0])

    # A signal is only noted, so that it never interrupts the making or the removal of the database.
    with on_stop_signal(heard.append), _without_libpq_settings():
        from service.demo.narrator import Narrator
        from service.demo.tour import Tour
        from service.demo.venue import serving
        from service.settings import Settings

        checkpoint()
        narrator = Narrator()
        narrator.tell("Starting Croupier on a temporary PostgreSQL. Ids are shortened below.", indent=0)
        with (
            tempfile.TemporaryDirectory(prefix="croupier-demo-") as folder,
            open_database(Path(folder), None) as database,
        ):
            settings = Settings(database_url=database.url, data_dir=database.data_dir, limits=None)
            with serving(settings, checkpoint) as api:
                Tour(api, narrator, database.data_dir).give()
    checkpoint()
    click.echo()
    narrator.tell("The temporary database is gone. To play for yourself, run `croupier serve`.", indent=0)


@contextmanager
def _without_libpq_settings() -> Iterator[None]:
    """PGHOSTADDR, PGSERVICE and the like could lead the demo to the user's own database."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("PG")}
    try:
        yield
    finally:
        os.environ.update(hidden)
