"""The `expert` bot: Monte Carlo search over states that agree with one seat's knowledge."""

from functools import reduce
from typing import Any

from domain.fairness.shuffle import shuffle_with
from domain.ruleset import Action, Dice, Knowledge, Ruleset


def search(ruleset: Ruleset[Any], knowledge: Knowledge, dice: Dice, playouts: int) -> Action:
    default, legal = ruleset.choose(knowledge, dice), knowledge.legal
    if len(legal) == 1:
        return default
    totals = dict.fromkeys((default, *legal), 0.0)
    for _ in range(playouts // len(legal)):
        state = ruleset.resample(knowledge, dice)
        for action in totals:
            events = ruleset.decide(state, action, lambda label, cards: shuffle_with(dice, cards))
            totals[action] += ruleset.playout(reduce(ruleset.evolve, events, state), knowledge.seat, dice)
    return max(totals, key=totals.__getitem__)
