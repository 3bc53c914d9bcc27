"""`croupier rebuild`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from service.cli.options import database_options
from service.cli.store_work import with_store
from service.cli.terminal import say

if TYPE_CHECKING:
    from service.store.database import Database


@click.command()
@database_options
def rebuild(data_dir: Path, database_url: str | None) -> None:
    """Verify every game's log, and make the lobby and the other projections again from it.

    It is safe beside a running service. A game whose log does not verify is reported and left as it is,
    and the exit status is then 1.
    """
    rebuilt, faulty = with_store(data_dir, database_url, _rebuild_all)
    say(f"Games rebuilt: {rebuilt}. Logs that do not verify: {faulty}.")
    sys.exit(1 if faulty else 0)


async def _rebuild_all(database: "Database") -> tuple[int, int]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from service.play.rebuild import rebuild_game
    from service.store import rebuilding

    rebuilt = 0
    faults = []
    with Progress(
        *Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)
    ) as progress:
        bar = progress.add_task("Rebuilding", total=await rebuilding.count_games(database))
        async for game_id in rebuilding.game_ids(database):
            if fault := await rebuild_game(database, game_id):
                faults.append(f"Game {game_id} does not verify: {fault}.")
            else:
                rebuilt += 1
            progress.advance(bar)
    for game_id in await rebuilding.drop_strays(database):
        faults.append(f"Game {game_id} does not verify: it was listed but has no log, so it is now unlisted.")
    for fault in faults:
        say(fault, colour="red")
    return rebuilt, len(faults)
