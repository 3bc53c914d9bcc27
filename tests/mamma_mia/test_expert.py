"""Resampled kitchens respect what has been shown, and fast rounds keep to the rules."""

import random
from functools import reduce

import pytest
from msgspec.structs import replace

import domain
from domain.fairness.shuffle import FairDice
from domain.mamma_mia.actions import CompleteOrder, DeclineOrder
from domain.mamma_mia.cooking import take_turn
from domain.mamma_mia.events import CookingEnded
from domain.mamma_mia.heaps import ONE, SHORT, nearest, packed, size
from domain.mamma_mia.notices import OrderFailed
from domain.mamma_mia.playout import fast_round
from domain.mamma_mia.recipes import recipes
from tests.kits.mamma_mia import SETUPS
from tests.mamma_mia.positions import RED, RULES, Position, complete, turn, verifying
from tests.support.simulated import moments, state_of

every_setup = pytest.mark.parametrize(("seats", "options"), SETUPS)


def games(seats, options, seed=0):
    return moments(domain.new_game("mamma_mia", seats=seats, seed=seed, options=options), random.Random(seed))


class Distrustful:
    """Dice under which no rival's order moves a card."""

    def below(self, bound):
        return bound - 1


@every_setup
def test_the_oven_the_used_pile_and_this_rounds_failed_orders_lie_where_they_do(seats, options):
    dice, failures = FairDice(b"kitchen", ""), 0
    for game in games(seats, options):
        known, real = game.knowledge(), state_of(game)
        other = RULES.resample(known, dice)
        hidden = {name: getattr(real, name) for name in ("hands", "orders_in_hand", "order_piles", "supply")}
        assert replace(other, **hidden) == real
        for seat in range(seats):
            failed = tuple(n.order for n in known.notices if isinstance(n, OrderFailed) and n.seat == seat)
            assert other.order_piles[seat][-len(failed) :] == failed or not failed
            failures += len(failed)
    assert failures


def test_whatever_is_hidden_varies():
    known, dice = next(games(3, {})).knowledge(), FairDice(b"kitchen", "")
    kitchens = [RULES.resample(known, dice) for _ in range(400)]
    assert {kitchen.supply.index("mamma_mia") for kitchen in kitchens} == set(range(known.view.supply))
    assert len({kitchen.order_piles[0][0] for kitchen in kitchens}) == 7
    assert len({kitchen.orders_in_hand[1] for kitchen in kitchens}) == 8
    assert len({kitchen.hands[2] for kitchen in kitchens}) > 50


@every_setup
def test_a_fast_round_moves_the_cards_and_judges_orders_as_the_rules_do(seats, options):
    for game in games(seats, options):
        kitchen, seat = state_of(game), game.seat
        if card := kitchen.pending:
            distance, need = nearest(seat, card.order, packed(kitchen.table), packed(kitchen.hands[seat]))
            ways = {way.kind: packed(way.from_table) for way in recipes(card, kitchen.table)}
            answers = [action for action in game.legal if isinstance(action, CompleteOrder)]
            takes = [ways[a.kind] + sum(ONE[kind] * n for kind, n in a.from_hand.items()) for a in answers]
            assert need in takes if distance < SHORT else not takes
            continue
        start = fast_round(kitchen, Distrustful())
        for action in game.legal[::5]:
            fast, events = start.branch(), take_turn(kitchen, action)
            cards = ONE.get(action.ingredient, 0) * action.count
            cooking = fast.take_turn(seat, cards, action.order, action.draw == "supply")
            real = fast_round(reduce(RULES.evolve, events, kitchen), Distrustful())
            assert cooking != isinstance(events[-1], CookingEnded)
            for name in ("hands", "orders", "piles", "supply", "oven", "on_top"):
                assert getattr(fast, name) == getattr(real, name)


@every_setup
def test_a_rivals_order_moves_only_cards_that_the_mover_cannot_see(seats, options):
    dice, moved = FairDice(b"trust", ""), 0
    for game in games(seats, options):
        plain, tilted = fast_round(state_of(game), Distrustful()), fast_round(state_of(game), dice)
        assert tilted.hands[game.seat] == plain.hands[game.seat]
        assert sum(tilted.hands + tilted.supply) == sum(plain.hands + plain.supply)
        assert [*map(size, tilted.hands)] == [*map(size, plain.hands)]
        moved += tilted.hands != plain.hands
    assert moved


def test_a_playout_prefers_the_last_turn_that_bakes_an_order():
    position = Position({RED: "S OO"}, {RED: ["four_olive"]}, supply="*", oven="OO", round=3)
    turns = [turn("OO", "four_olive"), turn("OO")]
    with_order, without = RULES.play_out(position.state, turns, Distrustful())
    assert with_order > without


def test_a_playout_prefers_to_decline_one_order_for_the_cards_of_two():
    position = verifying("green:four_olive SSSS green:four_salami AAAA green:four_pineapple", green="PP OOOO")
    completed, declined = RULES.play_out(position.state, [complete("P OOOO"), DeclineOrder()], Distrustful())
    assert declined > completed
