"""Answering a repeated write as it was first answered. The log is the only memory of that."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from domain.game.log import Head, Transition
from domain.game.log_format.commands import Command, MakeMove
from domain.game.log_format.record import Record, decoder
from domain.game.state import Game
from service.play.history import History
from service.shares import STEP_EVENTS
from service.usecases.actor import Actor

_RECENT_EVENTS = 16
"""Where a repeat is looked for first, since most follow a lost reply at once."""


@dataclass
class Repeats:
    _history: History

    async def first_time(
        self, actor: Actor, head: Head, is_it: Callable[[Command], bool]
    ) -> Transition | None:
        """What the latest such command added to the game's log, with the game as it stood just after."""
        share, game = actor.share, head.game
        last = await self._latest(actor, game, is_it)
        if last is None:
            return None
        first = last.seq - last.parts + 1
        if last.seq == game.seq:
            entries = await self._history.entries(share, game.id, first, last.seq)
            records = await share.map(decoder(game.ruleset), [entry.body for entry in entries])
        else:
            moments = await self._history.moments(share, game, first, last.seq)
            records, entries = [one.record for one in moments], [one.entry for one in moments]
            head = Head(moments[-1].game, entries[-1].hash)
        command = last.command
        if isinstance(command, MakeMove):  # Storage sorts an action's keys, and the reply must not differ.
            command = replace(command, action=command.action.normalised())
        return Transition(head, [replace(record, command=command) for record in records], entries)

    async def _latest(self, actor: Actor, game: Game, is_it: Callable[[Command], bool]) -> Record | None:
        last, span = game.seq, _RECENT_EVENTS
        while last > 0:
            for record in reversed(
                await self._history.records(actor.share, game, max(last - span + 1, 1), last)
            ):
                if is_it(record.command):
                    return record
            last, span = last - span, STEP_EVENTS
        return None
