"""Verifying every log, and making the projections again."""

from collections.abc import Callable

from service.play.rebuild import rebuild_game
from service.store import rebuilding
from service.store.database import Database


async def rebuild_all(database: Database, progress: Callable[[int, int], None]) -> tuple[int, list[str]]:
    """How many games were rebuilt, and what is wrong with each of the others.

    `progress` is told how many games are done, and how many there are.
    """
    total, rebuilt, faults = await rebuilding.count_games(database), 0, []
    async for game_id in rebuilding.game_ids(database):
        if fault := await rebuild_game(database, game_id):
            faults.append(f"Game {game_id} does not verify: {fault}.")
        else:
            rebuilt += 1
        progress(rebuilt + len(faults), total)
    for game_id in await rebuilding.drop_strays(database):
        faults.append(f"Game {game_id} does not verify: it was listed but has no log, so it is now unlisted.")
    return rebuilt, faults
