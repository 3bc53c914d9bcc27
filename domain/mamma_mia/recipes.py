"""What each order asks for, measured against a table (MM-2, MM-12 to MM-14)."""

from msgspec import Struct

from domain.mamma_mia.cards import INGREDIENTS, NOTHING, ORDERS, Ingredient, Order, OrderCard, Tally

BOMBASTICA = 15
_OWN_RULE: dict[Order, str] = {"bombastica": "MM-12", "monotoni": "MM-13", "minimale": "MM-14"}


class Recipe(Struct, frozen=True):
    """One way to bake an order from a given table."""

    kind: Ingredient | None
    """The owner's pick, for a `monotoni` or a `minimale`."""
    from_table: Tally
    missing: Tally
    """Nothing for a `bombastica`, which any kinds will complete."""
    missing_count: int


def recipes(card: OrderCard, table: Tally) -> list[Recipe]:
    """One for each permitted kind, so perhaps none for a `minimale`; just one if no kind is picked."""
    own = card.seat
    match card.order:
        case "bombastica":
            return [Recipe(None, table, NOTHING, max(0, BOMBASTICA - sum(table)))]
        case "one_of_each":
            return [_measured(None, (1, 1, 1, 1, 1), table)]
        case "monotoni":
            others = [place for place in range(len(table)) if place != own]
            return [_measured(INGREDIENTS[other], _own_and(own, 6, other), table) for other in others]
        case "minimale":
            present = {place: count for place, count in enumerate(table) if count and place != own}
            fewest = min(present.values(), default=0)
            scarce = [place for place, count in present.items() if count == fewest]
            return [_measured(INGREDIENTS[other], _own_and(own, 3, other), table) for other in scarce]
        case four:
            return [_measured(None, _own_and(own, 4, ORDERS.index(four)), table)]


def permitted_kinds(ways: list[Recipe]) -> tuple[Ingredient, ...]:
    return tuple(way.kind for way in ways if way.kind)


def nearest(ways: list[Recipe]) -> Recipe | None:
    """The first of the recipes that lack the fewest cards."""
    return min(ways, key=lambda way: way.missing_count, default=None)


def rule_of(order: Order) -> str:
    """The id of the rule that says what this order asks for."""
    return _OWN_RULE.get(order, "MM-2")


def _own_and(own: int, count: int, other: int) -> Tally:
    needed = [0, 0, 0, 0, 0]
    needed[own], needed[other] = 1, count
    return tuple(needed)


def _measured(kind: Ingredient | None, needed: Tally, table: Tally) -> Recipe:
    from_table = tuple(map(min, needed, table))
    missing = tuple(map(int.__sub__, needed, from_table))
    return Recipe(kind, from_table, missing, sum(missing))
