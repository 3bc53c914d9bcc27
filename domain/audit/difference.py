"""Saying how a command's stored records differ from those derived again."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from domain.audit.fault import Fault, quoted
from domain.game.log_format.record import Record
from domain.ruleset import Event


def difference(stored: Record, derived: Record, unshuffled: Callable[[], Sequence[Event]]) -> Fault:
    """`unshuffled` gives the command's events had no card moved, and so shows what the shuffle decides."""
    seq = derived.seq
    if stored.seq != seq:
        return misplaced(seq, stored)
    if stored.at != derived.at:
        reason = f"Event {seq} has the time {quoted(stored.at)}, but its command came at {derived.at}."
        return Fault(seq, "times", reason)
    if stored.part != derived.part:
        reason = (
            f"Event {seq} says that it is event {quoted(stored.part)} of its command, not {derived.part}."
        )
        return Fault(seq, "records", reason)
    if _as_json(stored.command) != _as_json(derived.command):
        return Fault(seq, "records", f"Event {seq} names another command than the one that is under way.")

    says, gives = _as_json(stored.event), _as_json(derived.event)
    for name in ("type", *gives):
        if says.get(name) != gives[name]:
            plain = unshuffled()[derived.part - 1 : derived.part]
            by_shuffle = any(_as_json(event).get(name) != gives[name] for event in plain)
            said, given = (quoted(_fields(record.event).get(name)) for record in (stored, derived))
            source = "the shuffle gives" if by_shuffle else "the rules give"
            reason = f"Event {seq} ({_tag(stored.event)}) has the {name} {said}, but {source} {given}."
            if name == "seed_commitment":
                reason = f"Event {seq} commits to {said}, but the SHA-256 of its server seed is {given}."
                return Fault(seq, "commitment", reason)
            return Fault(seq, "shuffles" if by_shuffle else "outcomes", reason)
    if stored.parts != derived.parts:
        count = quoted(stored.parts)
        reason = (
            f"Event {seq} says that its command caused {count} events, but the rules give {derived.parts}."
        )
        return Fault(seq, "records", reason)
    return Fault(seq, "records", f"Event {seq} is not written in its one canonical form.")


def misplaced(seq: int, stored: Record) -> Fault:
    reason = (
        f"Where event {seq} belongs, the log has event {quoted(stored.seq)}: one is missing, added or moved."
    )
    return Fault(seq, "records", reason)


def _as_json(value: msgspec.Struct) -> dict[str, bytes]:
    """Each field as JSON, in which `true` does not equal 1."""
    return {name: msgspec.json.encode(field, order="sorted") for name, field in _fields(value).items()}


def _fields(value: msgspec.Struct) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(value)
    return fields


def _tag(event: Event) -> object:
    return event.__struct_config__.tag
