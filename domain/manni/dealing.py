"""Who deals, what is trump, and who gets which cards (MA-2, MA-3)."""

from domain.manni.cards import PACK, SUITS, Card, Suit, in_order
from domain.manni.events import DealStarted
from domain.manni.seats import SEAT_COUNT, SEATS, left_of
from domain.manni.state import State
from domain.ruleset import Shuffle

HAND_SIZE = 12
PACKET = 4
FIRST_DEALER = 2


def before_first_deal(target_score: int) -> State:
    return State(target_score, deal=0, dealer=FIRST_DEALER, trump=trump_of(1), to_move=left_of(FIRST_DEALER))


def dealer_of(deal: int) -> int:
    return (FIRST_DEALER + deal - 1) % SEAT_COUNT


def trump_of(deal: int) -> Suit:
    return SUITS[(deal - 1) % len(SUITS)]


def next_deal(state: State, shuffle: Shuffle) -> DealStarted:
    deal = state.deal + 1
    pack = shuffle(f"deal/{deal}", PACK)
    dealt = HAND_SIZE * SEAT_COUNT
    hands: list[list[Card]] = [[] for _ in SEATS]
    seat = dealer = dealer_of(deal)
    for top in range(0, dealt, PACKET):
        seat = left_of(seat)
        hands[seat] += pack[top : top + PACKET]
    return DealStarted(deal, dealer, trump_of(deal), tuple(map(in_order, hands)), in_order(pack[dealt:]))
