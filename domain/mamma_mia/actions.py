"""What a table chooses, and what a seat can do."""

from typing import Annotated, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from domain.mamma_mia.cards import Ingredient, Order, Pile, tidy
from domain.ruleset import Action, Options

Variant = Literal["basic", "publisher"]
"""Which rulebook a game follows."""
# Wider than any legal count, so that a count that is merely wrong is refused by a rule.
Count = Annotated[int, Meta(ge=0, le=1000)]


class MammaMiaOptions(Options, frozen=True):
    """The options of a game of Mamma Mia!"""

    variant: Variant = "basic"
    """`basic`, or `publisher` for the 2004 rulebook. They differ in MM-8 and MM-15 only."""


class TakeTurn(Action, frozen=True, kw_only=True, tag="take_turn"):
    """A whole turn: ingredients into the oven, then perhaps an order, then the draw (MM-4)."""

    ingredient: Ingredient | None = None
    """The kind to put in the oven. Null only for a seat that holds no ingredient (MM-5)."""
    count: Count = 0
    """How many of that kind: at least 1, or 0 with no ingredient."""
    order: Order | None = None
    """An order from hand to put on top of them, or null."""
    draw: Pile
    """Where to refill the hand from: the supply or the seat's own order pile (MM-6)."""


class CompleteOrder(Action, frozen=True, tag="complete_order"):
    """The owner has the pending order baked, adding from hand what the table lacks (MM-11)."""

    kind: Ingredient | None = None
    """The kind picked for a `monotoni` or a `minimale`. Null for every other order."""
    from_hand: dict[Ingredient, Count] = {}  # noqa: RUF012 (msgspec copies it)
    """Exactly the missing cards, by ingredient. An absent key means 0."""

    def normalised(self) -> Self:
        return replace(self, from_hand=tidy(self.from_hand))

    def __hash__(self) -> int:
        return hash((self.kind, frozenset(self.from_hand.items())))


class DeclineOrder(Action, frozen=True, tag="decline_order"):
    """The owner adds nothing, and the pending order fails (MM-11)."""


Answer = CompleteOrder | DeclineOrder
