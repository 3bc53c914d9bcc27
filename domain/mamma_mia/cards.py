"""The cards (MM-1, MM-2), and the arithmetic of a heap of ingredients."""

from collections.abc import Iterable, Mapping
from typing import Final, Literal, get_args

from msgspec import Struct

Ingredient = Literal["salami", "pineapple", "mushroom", "pepper", "olive"]
"""A kind of ingredient card."""
Colour = Literal["red", "yellow", "brown", "green", "purple"]
"""A seat's colour, which gives its own ingredient (MM-2)."""
Order = Literal[
    "four_salami",
    "four_pineapple",
    "four_mushroom",
    "four_pepper",
    "four_olive",
    "one_of_each",
    "bombastica",
    "monotoni",
    "minimale",
]
"""A kind of order card."""
SupplyCard = Literal[Ingredient, "mamma_mia"]
"""An ingredient, or the Mamma Mia card."""
Pile = Literal["supply", "orders"]
"""The supply, or a seat's own order pile."""

# Seat N has colour N, and ingredient N is its own.
INGREDIENTS: tuple[Ingredient, ...] = get_args(Ingredient)
COLOURS: tuple[Colour, ...] = get_args(Colour)
ORDERS: tuple[Order, ...] = get_args(Order)
MAMMA_MIA: Final = "mamma_mia"
PLACE = {kind: place for place, kind in enumerate(INGREDIENTS)}
OF_EACH_KIND = {2: 8, 3: 10, 4: 12, 5: 13}
DEALT_INGREDIENTS = 6
FULL_HAND = 7
ROUNDS = 3

Tally = tuple[int, ...]
"""How many of each ingredient, in the order of `INGREDIENTS`: the form that the rules count with."""
Counts = dict[Ingredient, int]
"""How many of each ingredient, by name. An absent key means 0."""
NOTHING: Tally = (0, 0, 0, 0, 0)


class Batch(Struct, frozen=True):
    """Ingredients of one kind that went into the oven together. Leftovers (MM-15) have no seat."""

    seat: int | None
    ingredient: Ingredient
    count: int


class OrderCard(Struct, frozen=True):
    seat: int
    order: Order


def orders_of(seat: int) -> tuple[Order, ...]:
    """A seat's eight orders: all but the four of its own ingredient."""
    return ORDERS[:seat] + ORDERS[seat + 1 :]


def in_order(orders: Iterable[Order]) -> tuple[Order, ...]:
    return tuple(sorted(orders, key=ORDERS.index))


def tally(named: Mapping[Ingredient, int]) -> Tally:
    return plus(NOTHING, named)


def tally_of(cards: Iterable[Ingredient]) -> Tally:
    heap = [0, 0, 0, 0, 0]
    for card in cards:
        heap[PLACE[card]] += 1
    return tuple(heap)


def counts(heap: Tally) -> Counts:
    return {kind: count for kind, count in zip(INGREDIENTS, heap, strict=True) if count}


def tidy(named: Mapping[Ingredient, int]) -> Counts:
    """Without zeros and in the rulebook's order, whichever order storage or a client gave the keys."""
    return {kind: named[kind] for kind in INGREDIENTS if named.get(kind)}


def spread(heap: Tally) -> list[Ingredient]:
    """The single cards of a heap, sorted."""
    return [kind for kind, count in zip(INGREDIENTS, heap, strict=True) for _ in range(count)]


def plus(heap: Tally, named: Mapping[Ingredient, int]) -> Tally:
    result = list(heap)
    for kind, count in named.items():
        result[PLACE[kind]] += count
    return tuple(result)


def minus(heap: Tally, named: Mapping[Ingredient, int]) -> Tally:
    result = list(heap)
    for kind, count in named.items():
        result[PLACE[kind]] -= count
    return tuple(result)


def holds(heap: Tally, wanted: Tally) -> bool:
    return all(have >= want for have, want in zip(heap, wanted, strict=True))
