"""A judge for any oven, such as one at a real table. It uses the verdicts of live games."""

from typing import Annotated

from msgspec import Meta, Struct

from domain.mamma_mia import verdicts
from domain.mamma_mia.actions import CompleteOrder, Count, DeclineOrder
from domain.mamma_mia.cards import (
    COLOURS,
    NOTHING,
    Colour,
    Counts,
    Ingredient,
    Order,
    OrderCard,
    Tally,
    counts,
    minus,
    orders_of,
    plus,
    tally,
    tidy,
)
from domain.mamma_mia.events import Verdict
from domain.mamma_mia.explanations import Explanation, Reason
from domain.mamma_mia.recipes import Recipe, permitted_kinds, recipes, rule_of
from domain.mamma_mia.wording import heap, listed
from domain.refusal import Illegal, against

MAX_OVEN_ENTRIES = 200
"""Well above the 105 ingredients and orders in the box."""


class OvenIngredients(Struct, frozen=True, forbid_unknown_fields=True, tag="ingredient"):
    """Ingredients of one kind in an oven."""

    ingredient: Ingredient
    """Their kind."""
    count: Count = 1
    """How many: at least 1."""


class OvenOrder(Struct, frozen=True, forbid_unknown_fields=True, tag="order"):
    """An order in an oven, with its owner's answer."""

    colour: Colour
    """Its owner's colour, which gives the own ingredient (MM-2)."""
    order: Order
    """Which order it is."""
    kind: Ingredient | None = None
    """The kind picked for a `monotoni` or a `minimale`. It may be left out where only one fits."""
    from_hand: dict[Ingredient, Count] | None = None
    """Exactly the missing cards. An order that needs some and has none here is declined."""


class OvenCheck(Struct, frozen=True, forbid_unknown_fields=True):
    """An oven to judge. It need not be one that the cards in the box could make."""

    oven: Annotated[tuple[OvenIngredients | OvenOrder, ...], Meta(max_length=MAX_OVEN_ENTRIES)]
    """The cards in the order played: 200 entries at most."""


class OvenVerdict(Struct, frozen=True):
    """The verdict on one order."""

    index: int
    """The order's place in `oven`, from 0."""
    colour: Colour
    """Its owner's colour."""
    order: Order
    """Which order it is."""
    baked: bool
    """Whether it is delivered."""
    reason: Reason
    """What settles it."""
    table_before: Counts
    """The table when it comes up."""
    table_after: Counts
    """The table after the verdict."""
    permitted_kinds: tuple[Ingredient, ...]
    """The kinds to pick from for a `monotoni` or a `minimale`. Empty for other orders."""
    kind: Ingredient | None
    """The kind that it is baked with, or null."""
    missing: Counts
    """What the table lacks, for the kind picked or else the nearest. Empty for a `bombastica`."""
    missing_count: int
    """How many cards it lacks. For a `bombastica` they may be of any kinds."""
    from_hand: Counts
    """What its owner adds."""
    rules: tuple[str, ...]
    """The ids of the rules that decide it."""
    summary: str
    """The verdict and its reasons, for a player to read."""


class OvenReport(Struct, frozen=True):
    """What an oven comes to."""

    verdicts: tuple[OvenVerdict, ...]
    """One for each order, in the order played."""
    table: Counts
    """The ingredients left on the table."""


class BadOvenCard(Illegal):
    """An entry of the oven that the rules do not allow, or that leaves a choice open."""

    def __init__(self, index: int, cause: Illegal) -> None:
        super().__init__("bad_oven_card", f"Card at index {index}: {cause.detail}", cause.rule)
        self.index = index


def check_oven(request: OvenCheck) -> OvenReport:
    table = NOTHING
    found = []
    for index, entry in enumerate(request.oven):
        try:
            if isinstance(entry, OvenOrder):
                found.append(_reported(index, Explanation(table, _judge(entry, table))))
                table = tally(found[-1].table_after)
            elif entry.count < 1:
                raise against("MM-4", "At least 1 ingredient goes in the oven at a time.")
            else:
                table = plus(table, {entry.ingredient: entry.count})
        except Illegal as cause:
            raise BadOvenCard(index, cause) from None
    return OvenReport(tuple(found), counts(table))


def _judge(entry: OvenOrder, table: Tally) -> Verdict:
    card = OrderCard(COLOURS.index(entry.colour), entry.order)
    if card.order not in orders_of(card.seat):
        raise against("MM-2", f"There is no {entry.colour} {entry.order}: that is its own ingredient.")
    ways, added = recipes(card, table), tidy(entry.from_hand or {})
    kind = entry.kind or _inferred_kind(card, ways, added)
    if added or (kind and not verdicts.picked(card, ways, kind).missing_count):
        return verdicts.answered(card, table, CompleteOrder(kind, added))
    return verdicts.unasked(card, table) or verdicts.answered(card, table, DeclineOrder())


def _inferred_kind(card: OrderCard, ways: list[Recipe], added: Counts) -> Ingredient | None:
    if len(ways) < 2:
        return ways[0].kind if ways else None
    fitting = permitted_kinds([way for way in ways if counts(way.missing) == added])
    if len(fitting) > 1:
        raise against(rule_of(card.order), f"The choice is open: give {listed(fitting, 'or')} as the kind.")
    if added and not fitting:
        raise against("MM-11", f"No permitted kind of this {card.order} lacks exactly {heap(added)}.")
    return fitting[0] if fitting else None


def _reported(index: int, why: Explanation) -> OvenVerdict:
    return OvenVerdict(
        index=index,
        colour=COLOURS[why.card.seat],
        order=why.card.order,
        baked=why.baked,
        reason=why.reason,
        table_before=counts(why.table),
        table_after=counts(minus(why.table, why.from_table)),
        permitted_kinds=permitted_kinds(why.ways),
        kind=why.kind,
        missing=why.missing,
        missing_count=why.missing_count,
        from_hand=why.from_hand,
        rules=why.rules(),
        summary=why.summary(),
    )
