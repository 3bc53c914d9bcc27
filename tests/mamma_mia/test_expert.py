"""Resampled kitchens respect what has been shown, and fast rounds keep to the rules."""

import random
from collections import Counter
from functools import reduce

import pytest
from msgspec.structs import replace

import domain
from domain.fairness.shuffle import FairDice
from domain.mamma_mia import draws
from domain.mamma_mia.actions import CompleteOrder, DeclineOrder
from domain.mamma_mia.cards import OrderCard
from domain.mamma_mia.cooking import take_turn
from domain.mamma_mia.events import CookingEnded
from domain.mamma_mia.fast_round import ONE, SHORT, nearest, packed, size
from domain.mamma_mia.notices import IngredientsPlayed, RoundStarted
from domain.mamma_mia.playout import fast_round
from domain.mamma_mia.recipes import recipes
from domain.mamma_mia.resampling import resample
from domain.ruleset import Viewer
from tests.kits.mamma_mia import SETUPS, redeal
from tests.mamma_mia.positions import RED, RULES, Position, complete, turn, verifying
from tests.support.play import Table, stacked
from tests.support.simulated import moments, state_of

every_setup = pytest.mark.parametrize(("seats", "options"), SETUPS)


def games(seats, options, seed=0):
    return moments(domain.new_game("mamma_mia", seats=seats, seed=seed, options=options), random.Random(seed))


class Distrustful:
    """Dice under which no rival's order moves a card."""

    def below(self, bound):
        return bound - 1


@pytest.fixture(scope="module", params=SETUPS, ids=lambda setup: f"{setup[0]}-{setup[1]['variant']}")
def resamplings(request):
    """At each move of a game: the real kitchen and a resampled one."""
    dice = FairDice(b"kitchen", "")
    return [(state_of(game), RULES.resample(game.knowledge(), dice)) for game in games(*request.param)]


def ingredients(supply):
    return Counter(card for card in supply if card != "mamma_mia")


def test_the_oven_and_the_used_pile_lie_where_they_do(resamplings):
    for real, other in resamplings:
        hidden = {name: getattr(real, name) for name in ("hands", "orders_in_hand", "order_piles", "supply")}
        assert replace(other, **hidden) == real


def test_a_later_rounds_supply_holds_only_cards_that_went_into_it(resamplings):
    shuffled = {}
    for real, other in resamplings:
        if real.round > 1:  # So at the round's first move it holds exactly those.
            assert ingredients(other.supply) <= shuffled.setdefault(real.round, ingredients(real.supply))
            assert len(other.supply) == len(real.supply)
    assert set(shuffled) == {2, 3}


def test_an_order_that_has_failed_lies_where_it_does_in_every_later_round(resamplings):
    first_played, from_earlier_rounds = {}, 0
    for real, other in resamplings:
        for card in real.oven:
            first_played.setdefault(card, real.round)
        for seat, pile in enumerate(real.order_piles):
            for place, order in enumerate(pile):
                if played := first_played.get(OrderCard(seat, order)):
                    assert other.order_piles[seat][place] == order
                    from_earlier_rounds += played < real.round
            drawn_again = {one for one in real.orders_in_hand[seat] if OrderCard(seat, one) in first_played}
            assert drawn_again <= set(other.orders_in_hand[seat])
    assert from_earlier_rounds


@every_setup
def test_other_shuffles_lead_to_a_resampled_kitchen_by_the_same_notices(seats, options, monkeypatch):
    def settled(kitchen):
        """The kit moves the Mamma Mia card itself, and a hand has no order."""
        supply = [card for card in kitchen.supply if card != "mamma_mia"]
        return replace(kitchen, turn=0, supply=supply, orders_in_hand=[*map(set, kitchen.orders_in_hand)])

    def noting(_, known, dice):
        kitchens.append(resample(known, dice))
        return kitchens[-1]

    monkeypatch.setattr(type(RULES), "resample", noting)
    kitchens, rng = [], random.Random(0)
    whole = Table("mamma_mia", seats, options).start().play()
    for moves in range(whole.game.moves_made - 1, 0, -(whole.game.moves_made // 8)):
        table = whole.again(None, moves=moves)
        viewer = Viewer(table.game.to_move)
        shuffles = redeal(seats, options, table.shuffles(), table.card_events, viewer, rng)
        twin = table.again(stacked(shuffles))
        assert twin.knowledge == table.knowledge
        assert settled(twin.game.cards) == settled(kitchens.pop())


def test_notices_that_no_game_could_give_are_refused(monkeypatch):
    monkeypatch.setattr(draws, "_MOST_ATTEMPTS", 10)
    known = next(games(3, {})).knowledge()
    more_than_a_hand = IngredientsPlayed(seat=1, ingredient="olive", count=7)
    with pytest.raises(ValueError, match="no deal that fits"):
        RULES.resample(replace(known, notices=[*known.notices, more_than_a_hand]), FairDice(b"kitchen", ""))


@every_setup
def test_earlier_rounds_never_change_the_standard_bots_move(seats, options):
    later = [game for game in games(seats, options) if state_of(game).round > 1]
    for known in (game.knowledge() for game in later[::3]):
        start = max(place for place, notice in enumerate(known.notices) if isinstance(notice, RoundStarted))
        assert RULES.choose(known, None) == RULES.choose(replace(known, notices=known.notices[start:]), None)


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
