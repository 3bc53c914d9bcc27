"""`croupier keys`"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from service.cli.options import database_options
from service.cli.store_work import with_store

if TYPE_CHECKING:
    from service.store.database import Database


@click.group()
def keys() -> None:
    """Manage the keys that sign receipts."""


@keys.command("list")
@database_options
def list_keys(data_dir: Path, database_url: str | None) -> None:
    """Print each published key's id, creation and standing, the newest first."""
    from service.store.keys import published

    own = _own_id(data_dir)
    for key in with_store(data_dir, database_url, published):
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

    # Otherwise a mistyped directory would report success, and leave the real key in use.
    if not KeyFile(data_dir).path.exists():
        raise click.ClickException(
            f"There is no signing key in {click.format_filename(data_dir)}. "
            "Give the --data-dir that `croupier serve` runs with."
        )
    click.echo(with_store(data_dir, database_url, lambda database: _rotate(database, data_dir)))


@keys.command()
@click.argument("identity", metavar="ID")
@database_options
def retire(identity: str, data_dir: Path, database_url: str | None) -> None:
    """Retire a key that is lost or stolen, or whose node is gone.

    Its receipts still verify. A node that still signs with it makes itself a new key, in about a second.
    """
    from service.store import keys as stored

    identity = identity.strip().lower()

    async def work(database: "Database") -> str:
        if identity not in [key.id for key in await stored.published(database)]:
            raise click.ClickException(f"No key has the id {identity!r}. See `croupier keys list`.")
        if identity == _own_id(data_dir):
            return await _rotate(database, data_dir)
        await stored.retire(database, identity)
        return f"The key {identity} is retired."

    click.echo(with_store(data_dir, database_url, work))


async def _rotate(database: "Database", data_dir: Path) -> str:
    from service.signing_key import KeyFile, id_of, public_half
    from service.store import keys as stored

    file = KeyFile(data_dir)
    old = file.read()
    await stored.publish(database, public_half(old))
    new = file.replace(old)
    await stored.publish(database, public_half(new))
    await stored.retire(database, id_of(old))
    return f"Receipts are now signed with the key {id_of(new)}. The key {id_of(old)} is retired."


def _own_id(data_dir: Path) -> str | None:
    from service.signing_key import KeyFile, UnusableKey, id_of

    with suppress(OSError, UnusableKey):
        return id_of(KeyFile(data_dir).read())
    return None
