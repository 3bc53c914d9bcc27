"""Resampled deals respect what has been shown, and fast playouts keep to the rules."""

import random
from collections import Counter
from functools import reduce
from itertools import islice

import domain
from domain.fairness.shuffle import FairDice
from domain.manni import playout
from domain.manni.actions import PlayCard
from domain.manni.cards import PACK, SUIT
from domain.manni.notices import CardPlayed, ManniTaken, TrickWon
from tests.manni.positions import MANNI, holding
from tests.support.simulated import moments, state_of


def one_deal(seed):
    game = domain.new_game("manni", seats=3, seed=seed)
    return [each for each in islice(moments(game, random.Random(seed)), 40) if each.view(0).deal == 1]


def shown_voids(notices):
    voids, led = set(), None
    for notice in notices:
        if isinstance(notice, CardPlayed):
            led = led or SUIT[notice.card]
            voids |= {(notice.seat, led)} - {(notice.seat, SUIT[notice.card])}
        elif isinstance(notice, TrickWon):
            led = None
    return voids


def test_no_seat_gets_a_suit_that_it_failed_to_follow_nor_a_card_that_the_mover_discarded():
    dice, tested = FairDice(b"voids", ""), Counter()
    for seed in range(15):
        for game in one_deal(seed):
            known = game.knowledge()
            state, voids = MANNI.resample(known, dice), shown_voids(known.notices)
            assert not voids & {(seat, SUIT[card]) for seat, hand in enumerate(state.hands) for card in hand}
            assert state.won == state_of(game).won
            tested["voids"] += bool(voids)
            for notice in known.notices:
                if isinstance(notice, ManniTaken) and notice.discarded:
                    assert state.face_down == notice.discarded
                    tested["discards"] += 1
    assert min(tested["voids"], tested["discards"]) > 100


def test_every_deal_that_agrees_is_as_likely_as_another():
    """Against plain rejection sampling, by how many cards of each suit each seat gets."""

    def lengths(hands):
        return [(seat, SUIT[card]) for seat, hand in hands.items() for card in hand]

    game = next(
        game
        for game in one_deal(1)
        if game.view(0).manni_taken_by != game.seat
        and len({seat for seat, _ in shown_voids(game.knowledge().notices)} - {game.seat}) == 2
    )
    known, real, rng, dice = game.knowledge(), state_of(game), random.Random(0), FairDice(b"fair", "")
    left, right = {0, 1, 2} - {known.seat}
    unseen, voids = [*real.hands[left], *real.hands[right], *real.face_down], shown_voids(known.notices)
    expected, found, samples = Counter(), Counter(), 1000
    for _ in range(samples):
        while True:
            rng.shuffle(unseen)
            held = lengths({left: unseen[: len(real.hands[left])], right: unseen[-len(real.hands[right]) :]})
            if voids.isdisjoint(held):
                break
        expected.update(held)
        hands = MANNI.resample(known, dice).hands
        found.update(lengths({left: hands[left], right: hands[right]}))
    assert found.keys() == expected.keys()
    assert all(abs(found[key] - expected[key]) < 0.12 * samples for key in expected)


def test_a_playout_is_legal_and_counts_its_tricks_as_the_rules_do(monkeypatch):
    cards, counted = [], []

    class Watched(list):
        def __setitem__(self, seat, hand):
            cards.append(PACK[(self[seat] ^ hand).bit_length() - 1])
            super().__setitem__(seat, hand)

    def watched(hands, *rest, play_tricks=playout._play_tricks):
        play_tricks(Watched(hands), *rest)
        counted.append(tuple(rest[-1]))

    monkeypatch.setattr(playout, "_play_tricks", watched)
    for seed in range(4):
        for game in one_deal(seed):
            state, action = state_of(game), game.legal[-1]
            cards.clear()
            MANNI.play_out(state, [action], dice=None)
            for move in (action, *map(PlayCard, cards)):
                events = MANNI.decide(state, move, lambda label, pack: list(pack))
                state = reduce(MANNI.evolve, events[:2], state)  # Short of the scoring and the next deal.
            assert counted.pop() == state.tricks_won and sum(state.tricks_won) == 12


def test_a_playout_prefers_the_lead_that_takes_both_tricks():
    state = holding("AH AS", "3H 3D", "4H 4D")
    draw_trumps, be_ruffed = MANNI.play_out(state, [PlayCard("AH"), PlayCard("AS")], dice=None)
    assert draw_trumps > be_ruffed
