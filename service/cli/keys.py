"""`croupier keys`"""

from pathlib import Path

import click

from service.cli.options import database_options
from service.cli.store_work import with_store


@click.group()
def keys() -> None:
    """Manage the key that signs receipts."""


@keys.command()
@database_options
def rotate(data_dir: Path, database_url: str | None) -> None:
    """Replace the signing key in the data directory.

    Nodes that run from this directory take up the new key at once. The old public key stays published, so
    old receipts still verify. For nodes with a data directory of their own, run this on each.
    """
    from service import receipt_signer

    # Otherwise a mistyped directory would report success, and leave the real key in use.
    if not receipt_signer.key_path(data_dir).exists():
        raise click.ClickException(
            f"There is no signing key in {click.format_filename(data_dir)}. "
            "Give the --data-dir that `croupier serve` runs with."
        )
    retired, new = with_store(
        data_dir, database_url, lambda database: receipt_signer.rotate(database, data_dir)
    )
    click.echo(f"Receipts are now signed with the key {new}. The key {retired} is retired.")
