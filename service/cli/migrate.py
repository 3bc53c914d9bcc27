"""`croupier migrate`"""

from pathlib import Path

import click

from service.cli.options import database_options, open_database


@click.command()
@database_options
def migrate(data_dir: Path, database_url: str | None) -> None:
    """Bring the database up to this release's schema.

    Every other command does so by itself. Use this one to take that step first, as in an upgrade.
    """
    from service.store.schema import REVISION

    with open_database(data_dir, database_url):
        click.echo(f"The database is at schema revision {REVISION}.")
