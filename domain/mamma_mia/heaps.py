"""Heaps of ingredients packed into integers, for playouts: a byte for each kind, so `+` joins two heaps."""

from functools import lru_cache

from domain.mamma_mia.cards import INGREDIENTS, Order, OrderCard, Tally
from domain.mamma_mia.recipes import BOMBASTICA, recipes

Heap = int
ONE = {kind: 1 << 8 * place for place, kind in enumerate(INGREDIENTS)}
SHORT = 8
"""In an order's distance, a card that neither the table nor the hand has. One in hand counts 1."""
HOPELESS = 99

_ONES = tuple(ONE.values())
_GUARDS = 0x80 * sum(_ONES)


def packed(tally: Tally) -> Heap:
    return int.from_bytes(tally, "little")


def size(heap: Heap) -> int:
    return heap % 255  # Each power of 256 leaves 1.


def without(heap: Heap, taken: Heap) -> Heap:
    """What is left of each kind, and never less than none."""
    left = (heap | _GUARDS) - taken
    enough = left & _GUARDS
    return left & (enough - (enough >> 7))


@lru_cache(maxsize=4096)
def singles(heap: Heap) -> tuple[Heap, ...]:
    return tuple(one for one, count in zip(_ONES, _unpacked(heap), strict=True) for _ in range(count))


@lru_cache(maxsize=4096)
def commonest(heap: Heap, seat: int) -> Heap:
    """All its cards of one kind. The seat's own kind is the last resort, since most orders need it."""
    kinds = _unpacked(heap & ~(0xFF * _ONES[seat]) or heap)
    return max(kinds) * _ONES[kinds.index(max(kinds))]


@lru_cache(maxsize=8192)
def nearest(seat: int, order: Order, table: Heap, hand: Heap) -> tuple[int, Heap]:
    """The order's distance from being baked, which is below `SHORT` if it can be, and all that it takes."""
    if order == "bombastica":
        lacking = max(0, BOMBASTICA - size(table))
        return (HOPELESS, 0) if lacking > size(hand) else (lacking, table + sum(singles(hand)[:lacking]))
    distance, best = HOPELESS, 0
    for need in _needs(seat, order, table if order == "minimale" else 0):
        lack = without(need, table)
        short = size(without(lack, hand))
        if (far := SHORT * short + size(lack) - short) < distance:
            distance, best = far, need
    return distance, best


@lru_cache(maxsize=8192)
def _needs(seat: int, order: Order, table: Heap) -> tuple[Heap, ...]:
    ways = recipes(OrderCard(seat, order), _unpacked(table))
    return tuple(packed(way.from_table) + packed(way.missing) for way in ways)


def _unpacked(heap: Heap) -> Tally:
    return tuple(heap.to_bytes(len(INGREDIENTS), "little"))
