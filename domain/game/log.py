"""Growing a log: decide a command, then record, hash and fold its events."""

from collections.abc import Sequence

from msgspec import Struct

from domain.fairness.chain import GENESIS, canonical, link
from domain.game.decisions import creation
from domain.game.decisions.decide import decide
from domain.game.fold import begin, evolve
from domain.game.log_format.commands import Command, CreateGame
from domain.game.log_format.record import Record, RecordOf
from domain.game.state import Game
from domain.ruleset import Shuffle


class Entry(Struct, frozen=True):
    """A record as it is stored: the very bytes that were hashed, and the hash."""

    seq: int
    body: bytes
    hash: bytes


class Head(Struct, frozen=True):
    """A folded game, with the hash of its last event."""

    game: Game
    hash: bytes


class Transition(Struct, frozen=True):
    """What one command adds to a log: nothing, if its effect already held."""

    head: Head
    records: Sequence[Record] = ()
    entries: Sequence[Entry] = ()


def create(command: CreateGame, server_seed: str, at: int) -> Transition:
    record: Record = RecordOf(1, at, command, 1, 1, creation.create(command, server_seed))
    game, body = begin(record), canonical(record)
    digest = link(game.chain_key, GENESIS, body)
    return Transition(Head(game, digest), [record], [Entry(1, body, digest)])


def append(head: Head, command: Command, at: int, shuffle: Shuffle | None = None) -> Transition:
    game, digest = head.game, head.hash
    at = max(at, game.at)  # Nodes' clocks differ, and a log's time never runs backwards.
    events = decide(game, command, at, shuffle)
    records: list[Record] = []
    entries = []
    for part, event in enumerate(events, 1):
        record: Record = RecordOf(game.seq + 1, at, command, part, len(events), event)
        body = canonical(record)
        digest = link(game.chain_key, digest, body)
        game = evolve(game, record)
        records.append(record)
        entries.append(Entry(record.seq, body, digest))
    return Transition(Head(game, digest), records, entries)
