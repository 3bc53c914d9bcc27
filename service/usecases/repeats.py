"""Answering a repeated write as it was first answered. The log is the only memory of that."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from domain.game.fold import fold
from domain.game.log import Head, Transition
from domain.game.log_format.commands import Command, MakeMove
from domain.game.log_format.record import decode_log
from domain.game.state import Game
from service.store import events
from service.store.database import Database


@dataclass
class Repeats:
    _database: Database

    async def first_time(self, game: Game, is_it: Callable[[Command], bool]) -> Transition | None:
        """What the latest such command added to the game's log, with the game as it stood just after."""
        entries = await events.read(self._database, game.id, last=game.seq)
        records = decode_log([entry.body for entry in entries])
        last = next((record for record in reversed(records) if is_it(record.command)), None)
        if last is None:
            return None
        its_own = slice(last.seq - last.parts, last.seq)
        head = Head(fold(records[: last.seq]), entries[last.seq - 1].hash)
        command = last.command
        if isinstance(command, MakeMove):  # Storage sorts an action's keys, and the reply must not differ.
            command = replace(command, action=command.action.normalised())
        return Transition(
            head, [replace(record, command=command) for record in records[its_own]], entries[its_own]
        )
