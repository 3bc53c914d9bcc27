"""Random moves in the simulator, on one core, by CPU time."""

import random
import time

import domain
from benchmarks.load import spread

SEATS = 3
MOVES = 30_000


def measure(rounds: int) -> None:
    print("\nRandom moves in the simulator for each second of CPU time, with the dealing:")
    for ruleset in ("manni", "mamma_mia"):
        for views in (False, True):
            rates = [_rate(ruleset, views) for _ in range(rounds)]
            print(f"{ruleset}, with {'a view for each move' if views else 'no views'}: {spread(rates)}")


def _rate(ruleset: str, views: bool) -> float:
    rng, moves, began = random.Random(1), 0, time.process_time()
    while moves < MOVES:
        game = domain.new_game(ruleset, seats=SEATS, seed=moves)
        while game.result is None:
            if views:
                game.view(game.seat)
            game = game.play(rng.choice(game.legal))
            moves += 1
    return moves / (time.process_time() - began)
