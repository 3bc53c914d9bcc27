"""Fisher-Yates with rejection sampling, on an HMAC-SHA256 counter stream."""

import hmac
import struct
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TypeVar

T = TypeVar("T")
_WORD_RANGE = 2**32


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
    dice = FairDice(key, label)
    pile = list(cards)
    for last in range(len(pile) - 1, 0, -1):
        picked = dice.below(last + 1)
        pile[last], pile[picked] = pile[picked], pile[last]
    return pile


def _words(key: bytes, label: bytes) -> Iterator[int]:
    for counter in count():
        yield from struct.unpack(">8I", hmac.digest(key, label + counter.to_bytes(4, "big"), "sha256"))
