"""The one source of a game's shuffles."""

from collections.abc import Sequence
from typing import TypeVar

from domain.fairness import seeds
from domain.fairness.shuffle import shuffled
from domain.game.state import Game
from domain.ruleset import Shuffle

T = TypeVar("T")


def fair_shuffle(game: Game) -> Shuffle:
    """The shuffle that follows from the server's seed and those of the seated players."""

    def shuffle(label: str, cards: Sequence[T]) -> list[T]:
        key = seeds.shuffle_key(game.setup.server_seed, [s.seed if s else None for s in game.seats])
        return shuffled(key, label, cards)

    return shuffle
