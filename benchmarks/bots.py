"""How often the `standard` bot beats two `random` bots, in every ruleset, and how long it thinks.

The games are seeded, so the wins are the same on every machine.
"""

import hashlib
import statistics
import time
from collections.abc import Iterator
from itertools import product
from typing import Any, Literal, get_args, get_origin

import msgspec

from domain import registry
from domain.game import log
from domain.game.bots import stand_in_move
from domain.game.log_format.commands import CreateGame, OptionValues, SeatBots, TakeSeat
from domain.game.log_format.record import Record
from domain.game.state import Game
from domain.ruleset import Ruleset

SEATS = 3
GAMES = 2_000


def measure() -> None:
    print()
    for ruleset in registry.current().values():
        if SEATS in ruleset.seat_counts:
            for options in _variants(ruleset):
                print(_contest(ruleset, options), flush=True)


def _variants(ruleset: Ruleset[Any]) -> Iterator[OptionValues]:
    """Every combination of the options that name their choices. The others keep their defaults."""
    fields = msgspec.structs.fields(ruleset.options_type)
    choices = {field.name: get_args(field.type) for field in fields if get_origin(field.type) is Literal}
    for values in product(*choices.values()):
        yield dict(zip(choices, values, strict=True))


def _play(ruleset: Ruleset[Any], options: OptionValues, number: int, seat: int) -> tuple[Game, list[float]]:
    """A whole game with the standard bot in that seat, and the seconds that each of its moves took."""
    server_seed = hashlib.sha256(f"bots/{number}".encode()).hexdigest()
    create = CreateGame(server_seed[:32], "host", ruleset.id, ruleset.version, SEATS, options, False, 60)
    growth = log.create(create, server_seed, 0)
    head, records = growth.head, list[Record](growth.records)
    seating = [TakeSeat("host", seat, None), SeatBots("host", "random")]
    for command in seating:
        growth = log.append(head, command, 0)
        head = growth.head
        records += growth.records
    thinking = []
    # The host never moves. The clock, and then the resigned seat's bot, are both the standard bot.
    while (game := head.game).status == "playing":
        began = time.thread_time()
        move = stand_in_move(game, records[game.fresh_start_seq - 1 :])
        if move.seat == seat:
            thinking.append(time.thread_time() - began)
        growth = log.append(head, move, game.deadline)
        head = growth.head
        records += growth.records
    return game, thinking


def _contest(ruleset: Ruleset[Any], options: OptionValues) -> str:
    sole = shared = 0
    thinking: list[float] = []
    for number in range(GAMES):
        seat = number % SEATS
        game, seconds = _play(ruleset, options, number, seat)
        thinking += seconds
        # The ruleset's own standings, since the game's result ranks a resigned seat last (G-2).
        outcome = ruleset.outcome(game.cards)
        assert outcome
        best = max(outcome.standings)
        if outcome.standings[seat] == best:
            alone = outcome.standings.count(best) == 1
            sole, shared = sole + alone, shared + (not alone)
    name = " ".join([ruleset.id, *map(str, options.values())])
    return (
        f"{name}: {sole / GAMES:.2%} sole wins and {shared / GAMES:.2%} shared, of {GAMES} games. "
        f"CPU for a move, reading its events included: mean {statistics.fmean(thinking) * 1000:.2f} ms, "
        f"99th percentile {statistics.quantiles(thinking, n=100)[-1] * 1000:.2f} ms."
    )
