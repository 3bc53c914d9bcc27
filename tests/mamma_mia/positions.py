"""Drawing a position. Ingredients are letters: S salami, A pineapple, M mushroom, P pepper, O olive.

In a supply, `*` is the Mamma Mia card. Every pile is written top card first.
"""

import pytest
from msgspec.structs import replace

from domain.mamma_mia import MammaMia
from domain.mamma_mia.actions import CompleteOrder, TakeTurn
from domain.mamma_mia.cards import COLOURS, INGREDIENTS, MAMMA_MIA, Batch, OrderCard, counts, tally_of
from domain.mamma_mia.state import empty_kitchen
from domain.mamma_mia.verification import verify_after
from domain.refusal import Illegal
from domain.ruleset import SPECTATOR

RULES = MammaMia()
RED, YELLOW, BROWN, GREEN, PURPLE = range(5)
_LETTERS = dict(zip("SAMPO*", (*INGREDIENTS, MAMMA_MIA), strict=True))


def pile(letters):
    return tuple(_LETTERS[letter] for letter in letters.replace(" ", ""))


def heap(letters):
    return tally_of(pile(letters))


def named(letters):
    return counts(heap(letters))


def unshuffled(label, cards):
    return list(cards)


def turn(letters="", order=None, draw="supply"):
    return TakeTurn(
        ingredient=pile(letters)[0] if letters else None, count=len(letters), order=order, draw=draw
    )


def complete(letters="", kind=None):
    return CompleteOrder(kind, named(letters))


class Position:
    """A kitchen of five seats, with the events that have happened since it was drawn.

    `hands`, `orders` and `piles` are by seat. An oven reads like "SS green:minimale OOO".
    """

    def __init__(
        self, hands=(), orders=(), piles=(), supply="S" * 20 + "*", oven="", variant="basic", **rest
    ):
        self.events = []
        self.state = replace(
            empty_kitchen(5, variant),
            hands=tuple(heap(dict(hands).get(seat, "")) for seat in range(5)),
            orders_in_hand=tuple(tuple(dict(orders).get(seat, ())) for seat in range(5)),
            order_piles=tuple(tuple(dict(piles).get(seat, ())) for seat in range(5)),
            supply=pile(supply),
            oven=tuple(map(_oven_card, oven.split())),
            **rest,
        )

    @property
    def legal(self):
        return list(RULES.legal(self.state))

    @property
    def tags(self):
        return [event.__struct_config__.tag for event in self.events]

    def only(self, tag):
        (event,) = (event for event in self.events if event.__struct_config__.tag == tag)
        return event

    def view(self, viewer=SPECTATOR):
        return RULES.view(self.state, viewer)

    def do(self, action):
        assert action in self.legal
        return self.after(RULES.decide(self.state, action, unshuffled))

    def after(self, events):
        for event in events:
            self.state = RULES.evolve(self.state, event)
        self.events += events
        return self

    def refuses(self, action, rule):
        assert action not in self.legal
        with pytest.raises(Illegal) as refusal:
            RULES.decide(self.state, action, unshuffled)
        assert refusal.value.rule == rule
        return refusal.value.detail


def verifying(oven, green="", round=3, **position):
    """That oven turned over as far as it goes, with those cards in green's hand."""
    drawn = Position(
        {GREEN: green}, oven=oven, supply="", phase="verifying", round=round, mamma_mia=YELLOW, **position
    )
    return drawn.after(verify_after(drawn.state, [], unshuffled))


def _oven_card(word):
    if ":" in word:
        colour, order = word.split(":")
        return OrderCard(COLOURS.index(colour), order)
    return Batch(RED, pile(word)[0], len(word))
