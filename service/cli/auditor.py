"""`croupier auditor`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from service.cli.options import database_options
from service.cli.store_work import with_store
from service.cli.terminal import say

if TYPE_CHECKING:
    from service.store.database import Database


@click.group()
def auditor() -> None:
    """Add, list and revoke auditors, who resolve disputes and may see hidden cards."""


@auditor.command()
@click.argument("name")
@database_options
def add(name: str, data_dir: Path, database_url: str | None) -> None:
    """Add an auditor called NAME, and print their token. It is shown only this once."""
    from service.play.accounts import LONGEST_NAME, register

    if not (name.strip() and name.isprintable() and len(name) <= LONGEST_NAME):
        raise click.BadParameter(f"expected 1 to {LONGEST_NAME} printable characters.", param_hint="NAME")
    auditor_id, token = with_store(
        data_dir, database_url, lambda database: register(database, name, "auditor")
    )
    say(f"Added the auditor {name}, with the id {auditor_id}.", err=True)
    say(token)


@auditor.command("list")
@database_options
def list_auditors(data_dir: Path, database_url: str | None) -> None:
    """Print each auditor's id, standing and name."""
    from service.store import players

    for auditor_id, name, revoked in with_store(data_dir, database_url, players.auditors):
        say(f"{auditor_id}  {'revoked' if revoked else 'active '}  {name or '(erased)'}")


@auditor.command()
@click.argument("who", metavar="NAME_OR_ID")
@database_options
def revoke(who: str, data_dir: Path, database_url: str | None) -> None:
    """End an auditor's token, on every node. Their resolutions stand."""
    from service.store import players

    async def work(database: "Database") -> None:
        named = [
            (id_, revoked) for id_, name, revoked in await players.auditors(database) if who in (id_, name)
        ]
        active = [id_ for id_, revoked in named if not revoked]
        if not named:
            raise click.ClickException(f"No auditor has the name or id {who!r}. See `croupier auditor list`.")
        if len(active) > 1:
            raise click.ClickException(f"Several auditors have that name. Give an id: {', '.join(active)}.")
        for auditor_id in active:
            await players.end(database, auditor_id, erase=False)

    with_store(data_dir, database_url, work)
    say(f"The auditor {who} is revoked.")
