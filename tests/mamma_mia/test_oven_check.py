from collections import Counter

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.mamma_mia import events
from domain.mamma_mia.cards import COLOURS, INGREDIENTS, ORDERS
from domain.mamma_mia.oven_check import (
    MAX_OVEN_ENTRIES,
    BadOvenCard,
    OvenCheck,
    OvenIngredients,
    OvenOrder,
    check_oven,
)
from tests.kits.mamma_mia import SETUPS
from tests.mamma_mia.positions import named
from tests.support.play import play


def check(table, order, kind=None, from_hand=""):
    """The ingredients, then one order of green's."""
    cards = [OvenIngredients(ingredient, count) for ingredient, count in named(table).items()]
    return check_oven(OvenCheck((*cards, OvenOrder("green", order, kind, named(from_hand)))))


def test_an_oven_in_json_is_judged():
    body = b"""{"oven": [{"type": "ingredient", "ingredient": "salami", "count": 2},
        {"type": "order", "colour": "green", "order": "minimale", "kind": "salami",
         "from_hand": {"salami": 1, "pepper": 1, "olive": 0}}]}"""
    report = check_oven(msgspec.json.decode(body, type=OvenCheck))
    (verdict,) = report.verdicts
    assert (verdict.index, verdict.baked, verdict.rules) == (1, True, ("MM-11", "MM-14"))
    assert (verdict.table_before, verdict.table_after, report.table) == ({"salami": 2}, {}, {})
    assert "added 1 salami and 1 pepper from hand" in verdict.summary


@pytest.mark.parametrize(
    ("table", "order", "from_hand", "kind"),
    [
        ("P SSSSSS OO", "monotoni", "", "salami"),
        ("P SSSSSS OO", "monotoni", "OOOO", "olive"),
        ("P SS MM", "minimale", "M", "mushroom"),
        ("P SSS", "minimale", "", "salami"),
    ],
)
def test_an_omitted_kind_is_inferred_where_only_one_fits(table, order, from_hand, kind):
    assert check(table, order, from_hand=from_hand).verdicts[0].kind == kind


@pytest.mark.parametrize(
    ("order", "kind"),
    [("four_salami", None), ("bombastica", None), ("monotoni", None), ("minimale", "salami")],
)
def test_an_order_that_needs_hand_cards_and_has_none_is_declined(order, kind):
    report = check("SS MM", order, kind)
    assert (report.verdicts[0].reason, report.table) == ("declined", named("SS MM"))


@pytest.mark.parametrize(
    ("table", "order", "kind", "from_hand", "rule", "cause"),
    [
        ("P SSS MMM", "minimale", None, "", "MM-14", "choice is open"),
        ("SSSSSS MMMMMM", "monotoni", None, "P", "MM-13", "choice is open"),
        ("P SS MMM", "minimale", "mushroom", "", "MM-14", "pick salami"),
        ("P", "minimale", "salami", "SSS", "MM-14", "No kind is permitted"),
        ("P", "minimale", None, "SSS", "MM-14", "No kind is permitted"),
        ("P", "monotoni", "pepper", "", "MM-13", "own ingredient"),
        ("P SSSSSS", "monotoni", "olive", "", "MM-11", "cannot be declined"),
        ("P SS", "monotoni", None, "S", "MM-11", "lacks exactly 1 salami"),
        ("P SSS", "four_salami", None, "SS", "MM-11", "lacks 1 salami"),
        ("P SSSS", "four_salami", None, "S", "MM-11", "lacks nothing"),
        ("P SSSS", "four_salami", "salami", "", "MM-11", "must be null"),
        ("P", "bombastica", None, "S", "MM-12", "exactly 14"),
        ("PPPPP", "four_pepper", None, "", "MM-2", "no green four_pepper"),
    ],
)
def test_a_bad_order_is_refused_by_its_index(table, order, kind, from_hand, rule, cause):
    with pytest.raises(BadOvenCard, match=cause) as refusal:
        check(table, order, kind, from_hand)
    assert (refusal.value.index, refusal.value.rule) == (len(named(table)), rule)
    assert f"index {refusal.value.index}" in refusal.value.detail


def test_no_ingredients_are_not_a_card():
    with pytest.raises(BadOvenCard, match="index 0"):
        check_oven(OvenCheck((OvenIngredients("olive", 0),)))


def test_an_oven_has_a_greatest_size():
    olives = [{"type": "ingredient", "ingredient": "olive"}] * MAX_OVEN_ENTRIES
    assert check_oven(msgspec.convert({"oven": olives}, OvenCheck)).table == {"olive": MAX_OVEN_ENTRIES}
    with pytest.raises(msgspec.ValidationError, match=f"length <= {MAX_OVEN_ENTRIES}"):
        msgspec.convert({"oven": olives + olives[:1]}, OvenCheck)


@pytest.mark.parametrize(("seats", "options"), SETUPS)
def test_oven_checks_agree_with_live_games(seats, options):
    for seed in range(3):
        oven, live = [], []
        for event in play("mamma_mia", seats, options, seed=seed).card_events:
            match event:
                case events.IngredientsRevealed():
                    oven.append(OvenIngredients(event.ingredient, event.count))
                case events.OrderBaked():
                    oven.append(OvenOrder(COLOURS[event.seat], event.order, event.kind, event.from_hand))
                    live.append(True)
                case events.OrderFailed():
                    oven.append(OvenOrder(COLOURS[event.seat], event.order))
                    live.append(False)
                case events.VerificationEnded():
                    report = check_oven(OvenCheck(tuple(oven)))
                    assert ([verdict.baked for verdict in report.verdicts], report.table) == (
                        live,
                        event.table,
                    )
                    oven, live = [], []


_kinds = st.sampled_from(INGREDIENTS)
_orders = st.builds(
    OvenOrder,
    st.sampled_from(COLOURS),
    st.sampled_from(ORDERS),
    st.none() | _kinds,
    st.none() | st.dictionaries(_kinds, st.integers(0, 2), max_size=2),
)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.lists(st.builds(OvenIngredients, _kinds, st.integers(1, 7)), max_size=7), _orders)
def test_any_order_gets_a_refusal_or_a_verdict_that_makes_up_no_card(ingredients, order):
    try:
        (verdict,) = check_oven(OvenCheck((*ingredients, order))).verdicts
    except BadOvenCard as refusal:
        assert refusal.index == len(ingredients)
        return
    used = (
        sum(verdict.table_before.values())
        + sum(verdict.from_hand.values())
        - sum(verdict.table_after.values())
    )
    size = {"bombastica": max(15, sum(verdict.table_before.values())), "monotoni": 7, "minimale": 4}
    assert used == (size.get(order.order, 5) if verdict.baked else 0)
    assert Counter(verdict.table_after) <= Counter(verdict.table_before)
