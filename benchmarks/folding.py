"""The pure fold, on one core."""

import random
import time
from collections.abc import Callable

from benchmarks.games import new_id, random_manni
from benchmarks.load import spread
from domain.game.fold import fold
from domain.game.log_format.record import decode_log

GAMES = 100


def measure(rounds: int) -> None:
    rng = random.Random(1)
    players = [new_id(rng) for _ in range(3)]
    stored = [[entry.body for entry in random_manni(rng, players, 0).entries] for _ in range(GAMES)]
    logs = [decode_log(bodies) for bodies in stored]
    events = sum(map(len, logs))

    def rate(work: Callable[[], object]) -> float:
        began = time.perf_counter()
        work()
        return events / (time.perf_counter() - began)

    folded = [rate(lambda: [fold(records) for records in logs]) for _ in range(rounds)]
    decoded = [rate(lambda: [fold(decode_log(bodies)) for bodies in stored]) for _ in range(rounds)]
    print(f"\nThe fold of {GAMES} games of Manni ({events:,} events), in events a second: {spread(folded)}")
    print(f"With decoding from the stored bytes: {spread(decoded)}")
