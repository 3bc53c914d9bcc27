"""What the shared suites need to know about Sealed Bids."""

from collections import Counter
from itertools import chain

from tests.third_game.sealed_bids import BidsOpened, PlaceBid

SETUPS = [(2, {}), (3, {"rounds": 6}), (4, {"rounds": 2})]


def cards(state):
    return Counter(chain(*state.hands, state.bids, state.out_of_play))


def candidates(state):
    return map(PlaceBid, range(-1, 8))


def redeal(seat_count, options, shuffles, events, viewer, rng):
    seen = {card for event in events if isinstance(event, BidsOpened) for card in event.bids}
    if viewer.seat is not None:
        seen.update(events[0].hands[viewer.seat])
    unseen = [card for card in shuffles["pack"] if card not in seen]
    rng.shuffle(unseen)
    return {"pack": [card if card in seen else unseen.pop() for card in shuffles["pack"]]}
