"""The stored events: a format promised for ever. Every pile is listed top card first."""

from typing import Literal

from msgspec import Struct

from domain.mamma_mia.cards import Counts, Ingredient, Order, Pile, SupplyCard
from domain.ruleset import Event

Failure = Literal["declined", "no_permitted_kind"]
"""Why an order fails."""


class DealtHand(Struct, frozen=True, forbid_unknown_fields=True):
    """What one seat is dealt."""

    ingredients: tuple[Ingredient, ...]
    """The ingredients in its hand."""
    order: Order
    """The order in its hand."""
    order_pile: tuple[Order, ...]
    """Its other orders, top card first."""


class HandsDealt(Event, frozen=True, tag="hands_dealt"):
    """The deal, which starts the first round."""

    hands: tuple[DealtHand, ...]
    """Each seat's cards."""
    supply: tuple[SupplyCard, ...]
    """The supply, top card first."""


class IngredientsPlayed(Event, frozen=True, tag="ingredients_played"):
    seat: int
    ingredient: Ingredient
    count: int


class OrderPlayed(Event, frozen=True, tag="order_played"):
    seat: int
    order: Order


class MammaMiaTaken(Event, frozen=True, tag="mamma_mia_taken"):
    """The card leaves the supply. If it was drawn, the rest of that draw is the next event."""

    seat: int
    drawn: bool


class CardsDrawn(Event, frozen=True, tag="cards_drawn"):
    """The top cards of one pile, perhaps none, go to the hand, and the turn passes."""

    seat: int
    pile: Pile
    ingredients: tuple[Ingredient, ...]
    """The ingredients drawn."""
    orders: tuple[Order, ...]
    """The orders drawn."""


class CookingEnded(Event, frozen=True, tag="cooking_ended"):
    """The oven is turned over for `seat`, which holds the Mamma Mia card."""

    round: int
    seat: int


class IngredientsRevealed(Event, frozen=True, tag="ingredients_revealed"):
    seat: int | None
    ingredient: Ingredient
    count: int


class OrderRevealed(Event, frozen=True, tag="order_revealed"):
    seat: int
    order: Order
    table: Counts


class OwnerAsked(Event, frozen=True, tag="owner_asked"):
    seat: int
    order: Order
    table: Counts
    """What lies on the table."""


class OrderBaked(Event, frozen=True, tag="order_baked"):
    seat: int
    order: Order
    kind: Ingredient | None
    from_table: Counts
    from_hand: Counts


class OrderFailed(Event, frozen=True, tag="order_failed"):
    seat: int
    order: Order
    reason: Failure


class VerificationEnded(Event, frozen=True, tag="verification_ended"):
    round: int
    table: Counts
    last_round: bool


class RoundStarted(Event, frozen=True, tag="round_started"):
    """The second or third round. The table, the used pile and the Mamma Mia card become these two piles."""

    round: int
    seat: int
    oven: Counts
    supply: tuple[SupplyCard, ...]
    """The supply, top card first."""


Verdict = OrderBaked | OrderFailed

EVENT_TYPES = (
    HandsDealt,
    IngredientsPlayed,
    OrderPlayed,
    MammaMiaTaken,
    CardsDrawn,
    CookingEnded,
    IngredientsRevealed,
    OrderRevealed,
    OwnerAsked,
    OrderBaked,
    OrderFailed,
    VerificationEnded,
    RoundStarted,
)
