"""`croupier keys`"""

from pathlib import Path

import click

from service.cli.options import database_options
from service.cli.store_work import with_store


@click.group()
def keys() -> None:
    """Manage the keys that sign receipts."""


@keys.command("list")
@database_options
def list_keys(data_dir: Path, database_url: str | None) -> None:
    """Print each published key's id, creation and standing, the newest first."""
    from service.signing_key import KeyFile
    from service.usecases import signing_keys

    own = signing_keys.id_in(KeyFile(data_dir))
    for key in with_store(data_dir, database_url, signing_keys.listed):
        standing = f"retired {key.retired_at:%Y-%m-%dT%H:%M:%SZ}" if key.retired_at else "active"
        place = "  (in this data directory)" if key.id == own else ""
        click.echo(f"{key.id}  {key.created_at:%Y-%m-%dT%H:%M:%SZ}  {standing}{place}")


@keys.command()
@database_options
def rotate(data_dir: Path, database_url: str | None) -> None:
    """Replace the signing key in the data directory.

    Nodes that run from this directory take up the new key at once. The old public key stays published, so
    old receipts still verify. For nodes with a data directory of their own, run this on each.
    """
    from service.signing_key import KeyFile
    from service.usecases import signing_keys

    file = KeyFile(data_dir)
    # Otherwise a mistyped directory would report success, and leave the real key in use.
    if not file.path.exists():
        raise click.ClickException(
            f"There is no signing key in {click.format_filename(data_dir)}. "
            "Give the --data-dir that `croupier serve` runs with."
        )
    _report(*with_store(data_dir, database_url, lambda database: signing_keys.rotate(database, file)))


@keys.command()
@click.argument("identity", metavar="ID")
@database_options
def retire(identity: str, data_dir: Path, database_url: str | None) -> None:
    """Retire a key that is lost or stolen, or whose node is gone.

    Its receipts still verify. A node that still signs with it makes itself a new key, in about a second.
    """
    from service.signing_key import KeyFile
    from service.usecases import signing_keys

    file, identity = KeyFile(data_dir), identity.strip().lower()
    new = with_store(data_dir, database_url, lambda database: signing_keys.retire(database, file, identity))
    _report(identity, new)


def _report(retired: str, new: str | None) -> None:
    replaced = f"Receipts are now signed with the key {new}. " if new else ""
    click.echo(f"{replaced}The key {retired} is retired.")
