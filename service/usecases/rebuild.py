"""Verifying every log, and making the projections again."""

from collections.abc import Callable
from typing import NamedTuple

from domain.game.log_format.record import NewerLog
from service.play.rebuild import rebuild_game
from service.store import rebuilding
from service.store.database import Database


class Tally(NamedTuple):
    rebuilt: int
    newer: int
    """How many games were left alone because a later release has written to them."""
    faults: list[str]
    """What is wrong with each of the others."""


async def rebuild_all(database: Database, progress: Callable[[int, int], None]) -> Tally:
    """`progress` is told how many games are done, and how many there are."""
    total, rebuilt, newer, faults = await rebuilding.count_games(database), 0, 0, []
    async for game_id in rebuilding.game_ids(database):
        try:
            if fault := await rebuild_game(database, game_id):
                faults.append(f"Game {game_id} does not verify: {fault}.")
            else:
                rebuilt += 1
        except NewerLog:
            newer += 1
        progress(rebuilt + newer + len(faults), total)
    for game_id in await rebuilding.drop_strays(database):
        faults.append(f"Game {game_id} does not verify: it was listed but has no log, so it is now unlisted.")
    return Tally(rebuilt, newer, faults)
