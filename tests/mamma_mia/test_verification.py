import pytest

from domain.mamma_mia.actions import DeclineOrder
from domain.mamma_mia.cards import INGREDIENTS, NOTHING
from domain.mamma_mia.views import IngredientFace, KindChoice
from domain.ruleset import ALL_SEEING, SPECTATOR
from tests.mamma_mia.positions import (
    GREEN,
    RED,
    RULES,
    YELLOW,
    Position,
    complete,
    heap,
    named,
    pile,
    turn,
    verifying,
)


@pytest.mark.parametrize(
    ("oven", "from_hand", "kind", "table_after"),
    [
        ("SS AAA MMMM P green:four_pineapple", "A", None, (2, 0, 4, 0, 0)),
        ("MMM green:four_mushroom", "MP", None, (0, 0, 0, 0, 0)),
        ("SS AAA MMMM PPP green:minimale", "S", "salami", (0, 3, 4, 2, 0)),
        ("SS AAA MM PP green:minimale", "S", "salami", (0, 3, 2, 1, 0)),
        ("SS AAA MM PP green:minimale", "M", "mushroom", (2, 3, 0, 1, 0)),
    ],
)
def test_the_examples_of_the_rules_page(oven, from_hand, kind, table_after):
    state = verifying(oven, green="SAMPO").do(complete(from_hand, kind)).state
    assert (state.table, len(state.delivered[GREEN])) == (table_after, 1)


@pytest.mark.parametrize(("kind", "from_hand"), [("pepper", "PP"), ("olive", "OOO"), ("pineapple", "")])
def test_mm_14_the_own_kind_an_absent_kind_and_a_plentiful_kind_are_refused(kind, from_hand):
    position = verifying("SS AAA MM PP green:minimale", green="PP OOO")
    assert "pick salami or mushroom" in position.refuses(complete(from_hand, kind), "MM-14")


@pytest.mark.parametrize(("colour", "own"), [("red", "S"), ("yellow", "A"), ("brown", "M"), ("green", "P")])
def test_mm_2_a_four_takes_one_own_ingredient_and_four_of_its_kind(colour, own):
    position = verifying(f"SS AA MM PP OOOOO {colour}:four_olive")
    assert position.only("order_baked").from_table == named(own + "OOOO")


def test_mm_2_one_of_each_takes_one_of_every_kind():
    assert verifying("SS A M P OOO green:one_of_each").state.table == heap("S OO")


def test_mm_10_an_order_is_judged_against_the_cards_played_before_it():
    position = verifying("P OOO green:four_olive O")
    assert position.tags == ["ingredients_revealed"] * 2 + ["order_revealed", "owner_asked"]
    assert (position.view().table, position.view().pending.missing) == (named("P OOO"), named("O"))
    assert (position.view().oven.size, position.view().oven.top) == (1, None)


def test_mm_10_an_earlier_order_takes_its_cards_first():
    position = verifying("S P OOOO red:four_olive green:four_olive")
    assert position.state.delivered[RED] == ("four_olive",)
    assert (RULES.to_move(position.state), position.view().pending.missing) == (GREEN, named("OOOO"))


def test_mm_11_an_order_that_the_table_completes_is_baked_and_its_cards_are_used():
    state = verifying("PP OOOOO green:four_olive").state
    assert (state.delivered[GREEN], state.used, state.table) == (("four_olive",), heap("P OOOO"), heap("PO"))


def test_mm_11_the_owner_adds_exactly_the_missing_cards_and_does_not_draw():
    position = verifying("OOO green:four_olive", green="OO PP S")
    assert position.legal == [complete("OP"), DeclineOrder()]
    for wrong in ("", "O", "OOP", "OPS", "OS"):
        assert "lacks 1 pepper and 1 olive" in position.refuses(complete(wrong), "MM-11")
    position.refuses(complete("OP", "olive"), "MM-11")
    position.refuses(turn("O"), "MM-11")
    position.do(complete("OP"))
    assert (position.state.hands[GREEN], position.state.used) == (heap("OPS"), heap("P OOOO"))


def test_mm_11_the_owner_cannot_add_cards_that_are_not_in_hand():
    assert "does not hold" in verifying("OOO green:four_olive", green="O").refuses(complete("OP"), "MM-11")


def test_mm_11_a_declined_order_uses_nothing_and_goes_under_the_pile():
    position = verifying("P OOO green:four_olive", green="O", piles={GREEN: ["monotoni"]}).do(DeclineOrder())
    state = position.state
    assert (state.table, state.hands[GREEN], state.delivered[GREEN]) == (heap("P OOO"), heap("O"), ())
    assert state.order_piles[GREEN] == ("monotoni", "four_olive")


def test_mm_11_the_owner_may_pick_a_kind_other_than_the_one_that_the_table_completes():
    position = verifying("P SSSSSS OOOOO green:monotoni", green="O")
    assert position.legal == [complete("", "salami"), complete("O", "olive")]
    assert position.do(complete("O", "olive")).state.table == heap("SSSSSS")


@pytest.mark.parametrize("salami", [8, 10])
def test_mm_12_a_bombastica_takes_the_whole_table_from_fifteen_up(salami):
    state = verifying(f"{'S' * salami} OOOOOOO green:bombastica").state
    assert (state.delivered[GREEN], state.table, sum(state.used)) == (("bombastica",), NOTHING, salami + 7)


def test_mm_12_the_owner_picks_any_kinds_to_reach_exactly_fifteen():
    position = verifying("SSSSSS OOOOOOO green:bombastica", green="AA M")
    assert set(position.legal) == {complete("AA"), complete("AM"), DeclineOrder()}
    position.refuses(complete("A"), "MM-12")
    position.refuses(complete("AAM"), "MM-12")
    position.refuses(complete("MM"), "MM-11")
    assert position.do(complete("AM")).state.table == NOTHING


def test_mm_13_a_monotoni_takes_one_own_and_six_of_a_kind_that_need_not_be_on_the_table():
    position = verifying("PPPPPPP SSSSS green:monotoni", green="MMMMMM")
    assert position.view().pending.permitted_kinds == ("salami", "pineapple", "mushroom", "olive")
    position.refuses(complete("", "pepper"), "MM-13")
    position.refuses(complete("MMMMMM"), "MM-13")
    assert position.do(complete("MMMMMM", "mushroom")).state.table == heap("PPPPPP SSSSS")


def test_mm_14_the_own_kind_is_left_out_before_the_fewest_is_found():
    pending = verifying("P SS MMM green:minimale").view().pending
    assert pending.choices == (KindChoice("salami", named("S")),)


def test_mm_14_the_fewest_is_counted_before_hand_cards_are_added():
    position = verifying("P S MM green:minimale", green="SS M")
    assert position.legal == [complete("SS", "salami"), DeclineOrder()]


@pytest.mark.parametrize("table", ["", "PPPP"])
def test_mm_14_with_no_permitted_kind_the_order_fails_whatever_the_hand(table):
    position = verifying(f"{table} green:minimale", green="P SSS")
    assert position.only("order_failed").reason == "no_permitted_kind"


def test_mm_15_basic_shuffles_the_used_pile_and_the_leftovers_into_the_supply():
    position = verifying("MM PP OOOO green:four_olive S", green="AA", round=1)
    state = position.state
    assert (state.supply, state.oven) == (pile("S MM PP OOOO *"), ())
    assert (state.round, state.turn, state.mamma_mia, state.hands[GREEN]) == (2, YELLOW, None, heap("AA"))


def test_mm_15_publisher_starts_the_next_oven_with_the_sorted_leftovers():
    position = verifying("MM PP OOOO green:four_olive S", round=1, variant="publisher")
    assert position.state.supply == pile("P OOOO *")
    assert position.view(ALL_SEEING).secrets.oven == tuple(map(IngredientFace, pile("S MM P")))
    assert position.view().oven.top == IngredientFace("pepper")


def test_mm_15_a_publisher_round_may_be_a_single_turn():
    position = verifying("MM", round=1, variant="publisher")
    assert position.state.supply == pile("*")
    assert position.do(turn()).state.round == 3


def test_mm_16_the_game_ends_after_the_third_verification_and_not_before():
    assert RULES.outcome(verifying("S", round=2).state) is None
    ended = verifying("P OOOO green:four_olive", round=3)
    assert RULES.outcome(ended.state).scores == (0, 0, 0, 1, 0)
    assert (ended.view().phase, ended.view().table, ended.legal) == ("over", None, [])
    ended.refuses(turn(), "MM-16")


def test_mm_16_most_orders_win_then_most_ingredients_and_then_the_win_is_shared():
    two, one = ("monotoni", "minimale"), ("monotoni",)
    position = Position(
        {0: "S", 1: "AA", 2: "MO", 3: "PPPPPPP"},
        orders={0: ["bombastica", "one_of_each"]},
        delivered=(two, two, two, one, ()),
        phase="over",
    )
    red, yellow, brown, green, purple = RULES.outcome(position.state).standings
    assert yellow == brown > red > green > purple


@pytest.mark.parametrize(
    "oven",
    [
        "P OOOO green:four_olive",
        "S A M P O green:one_of_each",
        "SSSSSSSS OOOOOOO green:bombastica",
        "PP green:minimale",
        "P SSS OOOO green:minimale",
    ],
)
def test_mm_17_the_owner_is_not_asked_when_the_table_leaves_nothing_to_decide(oven):
    assert "owner_asked" not in verifying(oven, green="SSS OOO P").tags


@pytest.mark.parametrize(
    "oven", ["P OOO green:four_olive", "SSSSSS OOOOOOO green:bombastica", "SS green:minimale"]
)
def test_mm_17_an_owner_is_asked_alike_whether_or_not_the_hand_can_help(oven):
    able, unable = verifying(oven, green="SPO"), verifying(oven, green="A")
    assert (len(able.legal) > 1, unable.legal) == (True, [DeclineOrder()])
    assert able.tags[-1] == "owner_asked"
    assert [RULES.announce(event, SPECTATOR) for event in able.events] == [
        RULES.announce(event, SPECTATOR) for event in unable.events
    ]
    assert able.view().pending == unable.view().pending


@pytest.mark.parametrize(
    ("oven", "kinds"),
    [("P SSSSSS green:monotoni", INGREDIENTS[:1]), ("P SSS AAA green:minimale", INGREDIENTS[:2])],
)
def test_mm_17_an_owner_with_a_kind_to_pick_is_asked_but_cannot_decline_a_complete_order(oven, kinds):
    position = verifying(oven)
    assert position.legal == [complete("", kind) for kind in kinds]
    assert not position.view().pending.may_decline
    position.refuses(DeclineOrder(), "MM-11")
