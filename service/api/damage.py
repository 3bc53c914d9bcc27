"""Telling a damaged log from a bug, once a request about a game has failed."""

from collections.abc import Sequence

from domain.audit.rederive import first_fault
from domain.game.fold import fold
from domain.game.ids import event_id
from domain.game.log import Entry
from domain.game.log_format.record import decode_log
from domain.game.state import Game
from domain.refusal import Conflict, Refusal
from service.api import inputs
from service.api.call import Call
from service.errors import no_such_game
from service.store import events


async def diagnosis(call: Call) -> Refusal | None:
    """What to answer in place of a 500, if the log of the game in the request's path does not verify."""
    found = inputs.find_game_id(call.scope["path"])
    if found is None:
        return None
    game_id = found[0]
    try:
        entries = await events.read(call.node.database, game_id)
        damage = await call.node.auditing.run(_damage, entries) if entries else None
    except Refusal as refusal:
        return refusal
    if damage is None:
        return None
    seq, sound_part = damage
    if sound_part is not None and not call.may_see(sound_part):
        return no_such_game(game_id)
    # How the event is wrong may name a hidden card.
    return Conflict(
        "log_damaged",
        f"The stored log does not verify from event {event_id(game_id, seq)} on, and cannot be read. "
        "Keep your receipts, and tell the operator.",
    )


def _damage(entries: Sequence[Entry]) -> tuple[int, Game | None] | None:
    """The first bad event, and the game just before it."""
    fault = first_fault(entries)
    if fault is None:
        return None
    sound = [entry.body for entry in entries[: fault.seq - 1]]
    return fault.seq, fold(decode_log(sound)) if sound else None
