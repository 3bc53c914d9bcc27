"""The view and actions of Mamma Mia!, for annotations. Tell actions apart by `type`, and not by class."""

from typing import Literal, Protocol

__all__ = [
    "CompleteOrder",
    "DeclineOrder",
    "IngredientFace",
    "KindChoice",
    "MammaMiaAction",
    "MammaMiaHand",
    "MammaMiaSeat",
    "MammaMiaView",
    "OrderFace",
    "Oven",
    "PendingOrder",
    "TakeTurn",
]

Ingredient = Literal["salami", "pineapple", "mushroom", "pepper", "olive"]
Colour = Literal["red", "yellow", "brown", "green", "purple"]
Order = Literal[
    "four_salami", "four_pineapple", "four_mushroom", "four_pepper", "four_olive",
    "one_of_each", "bombastica", "monotoni", "minimale",
]  # fmt: skip
Counts = dict[Ingredient, int]
"""An absent ingredient means 0."""


class MammaMiaHand(Protocol):
    ingredients: Counts
    orders: tuple[Order, ...]


class MammaMiaSeat(Protocol):
    colour: Colour
    ingredients_in_hand: int
    orders_in_hand: int
    order_pile: int
    delivered: tuple[Order, ...]


class IngredientFace(Protocol):
    type: Literal["ingredient"]
    ingredient: Ingredient


class OrderFace(Protocol):
    type: Literal["order"]
    seat: int
    colour: Colour
    order: Order


class Oven(Protocol):
    size: int
    top: IngredientFace | OrderFace | None


class KindChoice(Protocol):
    kind: Ingredient
    missing: Counts


class PendingOrder(Protocol):
    seat: int
    order: Order
    permitted_kinds: tuple[Ingredient, ...]
    choices: tuple[KindChoice, ...]
    missing: Counts
    missing_count: int
    may_decline: bool


class MammaMiaView(Protocol):
    """What the seat to move sees."""

    ruleset: Literal["mamma_mia"]
    phase: Literal["cooking", "verifying", "over"]
    round: int
    hand: MammaMiaHand
    seats: tuple[MammaMiaSeat, ...]
    supply: int
    oven: Oven
    mamma_mia: int | None
    table: Counts | None
    pending: PendingOrder | None


class TakeTurn(Protocol):
    type: Literal["take_turn"]
    ingredient: Ingredient | None
    count: int
    order: Order | None
    draw: Literal["supply", "orders"]


class CompleteOrder(Protocol):
    type: Literal["complete_order"]
    kind: Ingredient | None
    from_hand: Counts


class DeclineOrder(Protocol):
    type: Literal["decline_order"]


MammaMiaAction = TakeTurn | CompleteOrder | DeclineOrder
