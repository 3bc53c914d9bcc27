"""Fisher-Yates with rejection sampling, on an HMAC-SHA256 counter stream."""

import hmac
import struct
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, count
from typing import Protocol, TypeVar

T = TypeVar("T")
_WORD_RANGE = 2**32


class Dice(Protocol):
    def below(self, bound: int) -> int:
        """A fair number from 0 to `bound - 1`."""


class FairDice:
    """Unbiased numbers that follow from a key and a label alone."""

    def __init__(self, key: bytes, label: str) -> None:
        self._words = _words(key, label.encode())

    def below(self, bound: int) -> int:
        # Words past the last whole multiple of `bound` would favour the low numbers.
        limit = _WORD_RANGE - _WORD_RANGE % bound
        while (word := next(self._words)) >= limit:
            pass
        return word % bound


def shuffled(key: bytes, label: str, cards: Sequence[T]) -> list[T]:
    """The cards in the order that this key and label give them, top card first."""
    return shuffle_with(FairDice(key, label), cards)


def shuffle_with(dice: Dice, cards: Sequence[T]) -> list[T]:
    pile = list(cards)
    for last in range(len(pile) - 1, 0, -1):
        picked = dice.below(last + 1)
        pile[last], pile[picked] = pile[picked], pile[last]
    return pile


def weighted_pick(dice: Dice, weights: Mapping[T, int]) -> T:
    """One of the keys, with odds in proportion to its weight, to within one in 2**32."""
    bounds = list(accumulate(weights.values()))
    return list(weights)[bisect_right(bounds, dice.below(_WORD_RANGE) * bounds[-1] // _WORD_RANGE)]


def _words(key: bytes, label: bytes) -> Iterator[int]:
    for counter in count():
        yield from struct.unpack(">8I", hmac.digest(key, label + counter.to_bytes(4, "big"), "sha256"))
