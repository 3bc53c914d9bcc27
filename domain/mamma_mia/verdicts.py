"""Judging one order against the table (MM-11 to MM-14, MM-17). No hand is in sight here."""

from domain.mamma_mia.actions import Answer, CompleteOrder
from domain.mamma_mia.cards import INGREDIENTS, Ingredient, OrderCard, Tally, counts, tally
from domain.mamma_mia.events import OrderBaked, OrderFailed, Verdict
from domain.mamma_mia.recipes import BOMBASTICA, Recipe, permitted_kinds, recipes, rule_of
from domain.mamma_mia.wording import heap, pizza, some
from domain.refusal import against
from domain.wording import listed


def unasked(card: OrderCard, table: Tally) -> Verdict | None:
    """The verdict if the table alone gives one, or None if the owner must be asked."""
    ways = recipes(card, table)
    if not ways:
        return OrderFailed(card.seat, card.order, "no_permitted_kind")
    if len(ways) == 1 and not ways[0].missing_count:
        return OrderBaked(card.seat, card.order, ways[0].kind, counts(ways[0].from_table), {})
    return None


def may_decline(ways: list[Recipe]) -> bool:
    return all(way.missing_count for way in ways)


def answered(card: OrderCard, table: Tally, answer: Answer) -> Verdict:
    ways = recipes(card, table)
    if isinstance(answer, CompleteOrder):
        way = picked(card, ways, answer.kind)
        _check_exact(card, way, tally(answer.from_hand))
        return OrderBaked(card.seat, card.order, way.kind, counts(way.from_table), answer.from_hand)
    if not may_decline(ways):
        complete = listed(permitted_kinds([way for way in ways if not way.missing_count]), "or")
        raise against(
            "MM-11", f"The table alone completes this {card.order} with {complete}, so it cannot be declined."
        )
    return OrderFailed(card.seat, card.order, "declined")


def picked(card: OrderCard, ways: list[Recipe], kind: Ingredient | None) -> Recipe:
    for way in ways:
        if way.kind == kind:
            return way
    if card.order not in ("monotoni", "minimale"):
        raise against("MM-11", f"No kind is picked for {card.order}, so the kind must be null.")
    if not ways:
        raise against("MM-14", "No kind is permitted: the table holds none but the owner's own ingredient.")
    if kind is None:
        cause = f"A {card.order} needs a kind"
    elif kind == INGREDIENTS[card.seat]:
        cause = f"A {card.order} cannot be made with {kind}, the owner's own ingredient"
    else:
        cause = f"A minimale takes the scarcest other kind that is on the table, and {kind} is not that kind"
    raise against(rule_of(card.order), f"{cause}: pick {listed(permitted_kinds(ways), 'or')}.")


def _check_exact(card: OrderCard, way: Recipe, added: Tally) -> None:
    if card.order == "bombastica":
        if sum(added) != way.missing_count:
            raise against(
                "MM-12",
                f"The table holds {some(sum(way.from_table), 'ingredient')} and a bombastica needs "
                f"{BOMBASTICA}: add exactly {way.missing_count} from hand, not {sum(added)}.",
            )
    elif added != way.missing:
        raise against(
            "MM-11",
            f"Exactly the missing cards must come from hand. This {pizza(card.order)} lacks "
            f"{heap(counts(way.missing))}, but the offer is {heap(counts(added))}.",
        )
