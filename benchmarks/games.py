"""Whole games of random Manni, made without a service."""

import random
import uuid
from collections.abc import Sequence
from typing import NamedTuple

from domain.game import log
from domain.game.log import Entry, Head
from domain.game.log_format.commands import Command, CreateGame, MakeMove, TakeSeat


class Played(NamedTuple):
    head: Head
    entries: list[Entry]


def new_id(rng: random.Random) -> str:
    return str(uuid.UUID(bytes=rng.randbytes(16), version=4))


def random_manni(rng: random.Random, players: Sequence[str], at: int, target_score: int = 10) -> Played:
    create = CreateGame(new_id(rng), players[0], "manni", 1, 3, {"target_score": target_score}, False, 86_400)
    growth = log.create(create, rng.randbytes(32).hex(), at)
    entries = list(growth.entries)
    while not (game := growth.head.game).ended:
        command: Command
        if game.to_move is None:
            command = TakeSeat(players[len(game.player_ids)], None, rng.randbytes(32).hex())
        else:
            action = rng.choice(game.ruleset.legal(game.cards))
            command = MakeMove(game.moves_made + 1, game.to_move, "player", action)
        growth = log.append(growth.head, command, at)
        entries += growth.entries
    return Played(growth.head, entries)
