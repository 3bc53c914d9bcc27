"""A resampled state is a whole one, which the seat to move cannot tell from the real one."""

import random

from domain.fairness.shuffle import FairDice
from domain.refusal import Illegal
from domain.ruleset import SPECTATOR, Viewer
from tests.support.play import stacked
from tests.support.simulated import moments, simulate, state_of

MOST_MOVES = 120


def resamplings(setup, seed):
    """At each move of a game: the knowledge, the real state and a resampled one."""
    dice, games = FairDice(b"resample", str(seed)), moments(simulate(setup, seed), random.Random(seed))
    for game, _ in zip(games, range(MOST_MOVES), strict=False):
        known = game.knowledge()
        yield known, state_of(game), setup.ruleset.resample(known, dice)


def answer(rules, state, action):
    try:
        rules.decide(state, action.normalised(), stacked({}))
    except Illegal as refusal:
        return refusal.rule, refusal.detail
    return "accepted"


def test_the_seat_sees_the_same_is_refused_the_same_and_every_card_is_there_once(expert_setup):
    rules, cards = expert_setup.ruleset, expert_setup.kit.cards
    first, second = (list(resamplings(expert_setup, seed)) for seed in range(2))
    for game in (first, second):
        for known, real, other in game:
            assert rules.to_move(other) == known.seat
            assert rules.view(other, Viewer(known.seat)) == known.view
            assert rules.view(other, SPECTATOR) == rules.view(real, SPECTATOR)
            assert tuple(rules.legal(other)) == known.legal
            assert cards(other) == cards(real)
        assert sum(other != real for _, real, other in game) > len(game) / 2
    for _, real, other in first[::13]:
        for action in expert_setup.kit.candidates(real):
            assert answer(rules, other, action) == answer(rules, real, action)
