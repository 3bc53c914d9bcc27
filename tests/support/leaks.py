"""Leaks to plant in a ruleset, to show that a leak test can fail. `patch` sets an attribute for one test."""

from domain.refusal import Illegal
from domain.ruleset import ALL_SEEING


def plant_in_view(ruleset, patch):
    patch(ruleset, "view", lambda state, viewer, honest=ruleset.view: honest(state, ALL_SEEING))


def plant_in_events(ruleset, patch):
    patch(ruleset, "announce", lambda event, viewer, honest=ruleset.announce: honest(event, ALL_SEEING))


def plant_in_refusals(ruleset, patch):
    def decide(state, action, shuffle, honest=ruleset.decide):
        try:
            return honest(state, action, shuffle)
        except Illegal as refusal:
            raise Illegal(refusal.code, f"Not possible in {state}.", refusal.rule) from None

    patch(ruleset, "decide", decide)
