"""Manni that goes on for as long as it can: a deal that takes a score too high is played again."""

import random
from collections.abc import Sequence
from itertools import count

from benchmarks.games import Played, new_id
from domain.game import log
from domain.game.log import Entry, Head
from domain.game.log_format.commands import CreateGame, MakeMove, TakeSeat
from domain.manni.actions import KeepHand
from domain.manni.scoring import LAST_DEAL

_SAFE_SCORE = 8
"""Far below the target. It is raised for a deal that always seems to pass it."""


def long_manni(rng: random.Random, players: Sequence[str], at: int, deals: int = LAST_DEAL) -> Played:
    """Move 1 is `keep_hand`. With fewer than the most deals, the game is still being played."""
    create = CreateGame(new_id(rng), players[0], "manni", 1, 3, {"target_score": 20}, False, 604_800)
    step = log.create(create, rng.randbytes(32).hex(), at)
    entries = list(step.entries)
    for player in players:
        step = log.append(step.head, TakeSeat(player, None, None), at)
        entries += step.entries
    head = step.head
    for _ in range(deals):
        for tries in count():
            after, added = _deal(rng, head, at)
            if max(after.game.cards.scores) <= _SAFE_SCORE + tries // 3:
                break
        head = after
        entries += added
    return Played(head, entries)


def _deal(rng: random.Random, head: Head, at: int) -> Played:
    entries: list[Entry] = []
    deal = head.game.cards.deal
    while (game := head.game).to_move is not None and game.cards.deal == deal:
        action = rng.choice(game.ruleset.legal(game.cards)) if game.moves_made else KeepHand()
        step = log.append(head, MakeMove(game.moves_made + 1, game.to_move, "player", action), at)
        head = step.head
        entries += step.entries
    return Played(head, entries)


def finished(rng: random.Random, played: Played) -> Played:
    """The same game, brought to its end in a few more deals."""
    head, entries = played
    while not head.game.ended:
        tries = [_deal(rng, head, head.game.at) for _ in range(6)]
        head, added = max(tries, key=lambda one: max(one.head.game.cards.scores))
        entries = entries + added
    return Played(head, entries)
