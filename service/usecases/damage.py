"""Games whose stored log cannot be read."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from domain.audit.rederive import first_fault
from domain.game.fold import fold
from domain.game.ids import event_id
from domain.game.log import Entry
from domain.game.log_format.record import decode_log
from domain.game.state import Game
from domain.refusal import Conflict, Refusal
from service.errors import TryLater, no_such_game
from service.play.worker_thread import WorkerThread
from service.store import events
from service.store.database import Database
from service.usecases.actor import Actor

log = logging.getLogger("croupier.usecases")


@contextmanager
def left_out_if_unreadable(game_id: str) -> Iterator[None]:
    """One log that cannot be read must not close a list for everybody."""
    try:
        yield
    except TryLater:
        raise
    except Exception:
        log.exception("Game %s cannot be read, and is left out of a list. Run `croupier rebuild`.", game_id)


@dataclass
class Damage:
    _database: Database
    _auditing: WorkerThread

    async def diagnose(self, actor: Actor, game_id: str) -> Refusal | None:
        """Once a use case has crashed: what to tell the actor, if the cause is the log and not a bug."""
        try:
            entries = await events.read(self._database, game_id)
            damage = await self._auditing.run(_damage, entries) if entries else None
        except Refusal as refusal:
            return refusal
        if damage is None:
            return None
        seq, sound_part = damage
        if sound_part is not None and not actor.may_see(sound_part):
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
