"""One line of a game's log: an event, with the command that caused it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Generic, TypeVar, Union

import msgspec
from msgspec import Struct

from domain import registry
from domain.game.log_format.commands import OFF_TURN_COMMANDS, Command, CreateGame, MakeMove
from domain.game.log_format.events import TABLE_EVENTS, GameCreated
from domain.game.rulebook import LOG_FORMAT
from domain.ruleset import Event, Ruleset

C_co = TypeVar("C_co", bound=Command, covariant=True)
E_co = TypeVar("E_co", bound=Event, covariant=True)


class RecordOf(Struct, Generic[C_co, E_co], frozen=True, forbid_unknown_fields=True):
    """An event with its command. Each record repeats the command, so it can be read on its own."""

    seq: int
    """Its place in the log, from 1."""
    at: int
    """Unix time in milliseconds."""
    command: C_co
    """What caused it."""
    part: int
    """Its place among that command's events, from 1."""
    parts: int
    """How many events that command caused."""
    event: E_co
    """What happened, secrets and all."""


Record = RecordOf[Command, Event]


class UnreadableLog(Exception):
    """A log that this release cannot fold."""


class NewerLog(UnreadableLog):
    """A log that is as it was written, but by a release that knows more than this one."""


def rules_of(created: GameCreated) -> Ruleset[Any]:
    if created.log_format != LOG_FORMAT:
        raise UnreadableLog(f"The log has format {created.log_format}; this release reads {LOG_FORMAT}.")
    ruleset = registry.find(created.ruleset, created.rules_version)
    if ruleset is None:
        raise UnreadableLog(f"This release has no version {created.rules_version} of {created.ruleset!r}.")
    return ruleset


decode_first: Callable[[bytes], RecordOf[CreateGame, GameCreated]] = msgspec.json.Decoder(
    RecordOf[CreateGame, GameCreated]
).decode


def record_type(ruleset: Ruleset[Any]) -> Any:
    """The exact type of the records in a game of this ruleset."""
    union: Any = Union
    generic_move: Any = MakeMove
    generic_record: Any = RecordOf
    commands = union[*OFF_TURN_COMMANDS, generic_move[union[ruleset.action_types]]]
    return generic_record[commands, union[*TABLE_EVENTS, *ruleset.event_types]]


@cache
def decoder(ruleset: Ruleset[Any]) -> Callable[[bytes], Record]:
    return msgspec.json.Decoder(record_type(ruleset)).decode


def decode_log(bodies: Sequence[bytes]) -> list[Record]:
    """The records of a log that starts at its first event."""
    return list(map(decoder(rules_of(decode_first(bodies[0]).event)), bodies))
