"""Making a game's projections again from its log, which is verified on the way."""

from contextlib import suppress

from domain.audit.rederive import first_fault
from domain.game.fold import fold
from domain.game.ids import event_id
from domain.game.log import Head
from domain.game.record import decode_log
from service.store import events, rebuilding
from service.store.database import Database


async def rebuild_game(database: Database, game_id: str) -> str | None:
    """Projects one game afresh. If its log does not verify, leaves the game as it is and says why.

    The answer names the event and the failed check but no card, since the game may still be going on.
    """
    projected_seq = await rebuilding.stored_head(database, game_id)
    entries = await events.read(database, game_id)
    if fault := first_fault(entries):
        return f"event {event_id(game_id, fault.seq)} fails the check of the {fault.check}"
    while True:
        game = fold(decode_log([entry.body for entry in entries]))
        if not game.settled or game.seq < (projected_seq or 0):
            return f"the log has been cut off after event {event_id(game_id, game.seq)}"
        with suppress(rebuilding.LogHasGrown):
            await rebuilding.project(database, Head(game, entries[-1].hash))
            return None
        entries += await events.read(database, game_id, game.seq + 1)
