from collections import Counter

import msgspec
import pytest

from domain.mamma_mia.actions import CompleteOrder, DeclineOrder, MammaMiaOptions, TakeTurn
from domain.mamma_mia.cards import INGREDIENTS, orders_of
from domain.mamma_mia.views import IngredientFace, OrderFace, OvenView
from domain.refusal import Illegal
from domain.ruleset import ALL_SEEING, SPECTATOR, Viewer
from tests.mamma_mia.positions import (
    GREEN,
    PURPLE,
    RED,
    RULES,
    YELLOW,
    Position,
    complete,
    heap,
    named,
    pile,
    turn,
    unshuffled,
)
from tests.support.play import Table


def dealt(seats, shuffle=unshuffled):
    state = RULES.initial(seats, MammaMiaOptions())
    (event,) = RULES.start(state, shuffle)
    return RULES.evolve(state, event)


@pytest.mark.parametrize(("seats", "each"), [(2, 8), (3, 10), (4, 12), (5, 13)])
def test_mm_1_the_seats_decide_how_many_of_each_ingredient_are_used(seats, each):
    secrets = RULES.view(dealt(seats), ALL_SEEING).secrets
    cards = sum((Counter(hand.ingredients) for hand in secrets.hands), Counter(secrets.supply))
    assert cards == dict.fromkeys(INGREDIENTS, each) | {"mamma_mia": 1}


@pytest.mark.parametrize("seats", [1, 6])
def test_mm_1_a_table_seats_two_to_five(seats):
    with pytest.raises(Illegal) as refusal:
        Table("mamma_mia", seats)
    assert refusal.value.rule == "MM-1"


def test_mm_2_each_colour_has_eight_orders_and_no_four_of_its_own_ingredient():
    view = RULES.view(dealt(5), ALL_SEEING)
    own = {"red": "salami", "yellow": "pineapple", "brown": "mushroom", "green": "pepper", "purple": "olive"}
    assert [seat.colour for seat in view.seats] == list(own)
    for kind, hand, rest in zip(own.values(), view.secrets.hands, view.secrets.order_piles, strict=True):
        fours = [f"four_{other}" for other in own.values() if other != kind]
        assert sorted(hand.orders + rest) == sorted(
            [*fours, "one_of_each", "bombastica", "monotoni", "minimale"]
        )


def test_mm_3_seats_get_six_ingredients_and_their_top_order_and_seat_0_starts():
    state = dealt(2, lambda label, cards: list(reversed(cards)))
    assert state.hands == (heap("OOOOOO"), heap("OO PPPP"))
    assert state.orders_in_hand == (("minimale",), ("minimale",))
    assert [len(orders) for orders in state.order_piles] == [7, 7]
    assert state.supply == pile("PPPP MMMMMMMM AAAAAAAA SSSSSSSS *")
    assert RULES.to_move(state) == 0


def test_mm_3_the_mamma_mia_card_is_never_dealt_and_may_top_the_supply():
    state = dealt(2)
    assert [sum(hand) for hand in state.hands] == [6, 6]
    assert state.supply[0] == "mamma_mia"


def test_mm_4_a_turn_is_ingredients_then_an_order_then_the_draw_and_passes_left():
    position = Position({PURPLE: "SSS MMM"}, {PURPLE: ["minimale"]}, supply="OPA SS*", turn=PURPLE)
    position.do(turn("SS", "minimale"))
    assert position.tags == ["ingredients_played", "order_played", "cards_drawn"]
    assert position.state.hands[PURPLE] == heap("S MMM OPA")
    assert RULES.to_move(position.state) == RED


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (turn(), "at least 1 ingredient"),
        (turn("", "minimale"), "at least 1 ingredient"),
        (TakeTurn(ingredient="salami", count=0, draw="supply"), "at least 1 ingredient"),
        (TakeTurn(count=1, draw="supply"), "name its kind"),
        (turn("SSSS"), "4 salami: you hold 3"),
        (turn("O"), "1 olive: you hold 0"),
        (turn("S", "monotoni"), "do not hold the order monotoni"),
    ],
)
def test_mm_4_a_turn_plays_at_least_one_ingredient_and_only_cards_in_hand(action, cause):
    assert cause in Position({RED: "SSS MMM"}, {RED: ["minimale"]}).refuses(action, "MM-4")


def test_mm_5_a_seat_with_no_ingredient_only_draws():
    position = Position(orders={RED: ["minimale"]}, piles={RED: ["monotoni"]})
    assert position.legal == [turn(), turn(draw="orders")]
    position.refuses(turn("", "minimale"), "MM-5")
    position.refuses(turn("S"), "MM-5")
    assert position.do(turn()).tags == ["cards_drawn"]


def test_mm_5_a_seat_with_seven_orders_must_play_one():
    position = Position(orders={RED: orders_of(RED)[:7]})
    position.refuses(turn(), "MM-5")
    position.refuses(turn("", "minimale"), "MM-4")
    assert position.do(turn("", "monotoni")).tags == ["order_played", "cards_drawn"]
    assert position.state.hands[RED] == heap("S")


def test_mm_6_the_hand_is_refilled_to_seven_from_one_pile():
    position = Position({RED: "SS MMM"}, piles={RED: orders_of(RED)}).do(turn("S", draw="orders"))
    assert position.state.orders_in_hand[RED] == orders_of(RED)[:3]
    assert position.state.order_piles[RED] == orders_of(RED)[3:]
    assert position.state.hands[RED] == heap("S MMM")


def test_mm_6_a_short_pile_gives_what_it_has_and_the_other_adds_nothing():
    position = Position({RED: "SSS MMMM"}, piles={RED: ["monotoni"]}).do(turn("SSS", draw="orders"))
    assert (position.state.hands[RED], position.state.orders_in_hand[RED]) == (heap("MMMM"), ("monotoni",))


def test_mm_6_an_empty_order_pile_is_only_for_a_seat_that_played_a_card():
    Position(orders={RED: ["minimale"]}).refuses(turn(draw="orders"), "MM-6")
    assert Position({RED: "SS"}).do(turn("S", draw="orders")).state.hands[RED] == heap("S")
    assert Position(orders={RED: orders_of(RED)[:7]}).do(turn("", "monotoni", "orders")).view().oven.size == 1


def test_mm_7_the_mamma_mia_card_is_shown_kept_apart_and_replaced():
    position = Position({RED: "SS MMMMM"}, supply="O*P AA").do(turn("SS"))
    assert position.view().mamma_mia == RED
    assert position.state.hands[RED] == heap("MMMMM OP")
    assert position.state.supply == pile("AA")


def test_mm_7_the_card_stays_put_when_a_draw_stops_just_above_it():
    assert Position({RED: "SS MMMMM"}, supply="OP* AA").do(turn("SS")).view().mamma_mia is None


def test_mm_8_basic_cooking_ends_with_the_last_ingredient_and_that_seat_takes_the_card():
    position = Position({RED: "S MMMMMM"}, supply="O*").do(turn("S"))
    assert position.tags[:4] == ["ingredients_played", "cards_drawn", "mamma_mia_taken", "cooking_ended"]
    assert (position.only("cooking_ended").seat, position.only("mamma_mia_taken").drawn) == (RED, False)


def test_mm_8_publisher_cooking_goes_on_until_the_mamma_mia_card_is_drawn_too():
    position = Position({RED: "S MMMMMM", YELLOW: "AA"}, supply="O*", variant="publisher").do(turn("S"))
    assert (position.view().phase, position.view().supply) == ("cooking", 1)
    assert position.do(turn("A")).only("cooking_ended").seat == YELLOW
    assert position.state.hands[YELLOW] == heap("A")


@pytest.mark.parametrize("variant", ["basic", "publisher"])
def test_mm_8_an_earlier_holder_keeps_the_card_when_the_supply_runs_out(variant):
    position = Position({RED: "SS"}, supply="OP", mamma_mia=GREEN, variant=variant).do(turn("S"))
    assert position.only("cooking_ended").seat == GREEN


@pytest.mark.parametrize("viewer", [SPECTATOR, Viewer(RED)])
def test_mm_9_a_view_shows_the_size_and_top_card_of_the_oven_and_no_more(viewer):
    view = Position(oven="SS green:minimale OOO").view(viewer)
    assert view.oven == OvenView(6, IngredientFace("olive"))
    assert view == Position(oven="purple:monotoni MMMM O").view(viewer)
    assert Position(oven="SS green:minimale").view(viewer).oven.top == OrderFace(GREEN, "green", "minimale")


def test_eyes_that_see_all_get_the_whole_oven_and_every_hand():
    secrets = Position({GREEN: "PO"}, oven="SS green:minimale").view(ALL_SEEING).secrets
    assert secrets.oven == (*[IngredientFace("salami")] * 2, OrderFace(GREEN, "green", "minimale"))
    assert secrets.hands[GREEN].ingredients == named("PO")


def test_mm_10_no_order_is_answered_while_cooking():
    Position({RED: "S"}, oven="red:minimale").refuses(DeclineOrder(), "MM-10")
    Position({RED: "S"}, oven="red:minimale").refuses(complete("S"), "MM-10")


def test_omitted_fields_and_zero_counts_spell_the_same_action():
    assert msgspec.json.decode(b'{"draw": "supply"}', type=TakeTurn) == turn()
    sent = msgspec.json.decode(b'{"from_hand": {"olive": 1, "pepper": 0, "salami": 2}}', type=CompleteOrder)
    assert msgspec.json.encode(sent.normalised()) == msgspec.json.encode(complete("SS O"))


@pytest.mark.parametrize("count", [-1, 10**9, 1.5, "1"])
def test_a_count_that_is_no_count_is_malformed(count):
    with pytest.raises(msgspec.ValidationError, match="count"):
        msgspec.convert({"ingredient": "olive", "count": count, "draw": "supply"}, TakeTurn)
    with pytest.raises(msgspec.ValidationError, match="from_hand"):
        msgspec.convert({"from_hand": {"olive": count}}, CompleteOrder)
