"""A deal that agrees with all that one seat knows. Every such deal is equally likely."""

from collections.abc import Iterator
from functools import lru_cache
from math import comb

from domain.fairness.shuffle import shuffle_with, weighted_pick
from domain.manni.cards import PACK, SUIT, SUITS, Card, Cards, PlayedCard, Suit, WonTrick, in_order
from domain.manni.notices import CardPlayed, ManniTaken, TrickWon
from domain.manni.options import ManniOptions
from domain.manni.seats import left_of
from domain.manni.state import State
from domain.manni.views import ManniView
from domain.ruleset import Dice, Knowledge

_Unseen = tuple[int, bool, bool]
"""Of one suit: how many cards are unseen, and whether the seats on the left and the right may hold any."""


def resample(knowledge: Knowledge, dice: Dice) -> State:
    view, options, seat = knowledge.view, knowledge.options, knowledge.seat
    assert isinstance(view, ManniView) and isinstance(options, ManniOptions) and view.hand is not None
    won, voids, discarded = _remembered(knowledge)
    seen = {*view.hand, *discarded}
    seen.update(play.card for trick in (view.trick, *(trick.cards for trick in won)) for play in trick)
    unseen: dict[Suit, list[Card]] = {suit: [] for suit in SUITS}
    for card in shuffle_with(dice, [card for card in PACK if card not in seen]):
        unseen[SUIT[card]].append(card)

    left, right = left_of(seat), left_of(left_of(seat))
    hands: dict[int, list[Card]] = {seat: [*view.hand], left: [], right: []}
    face_down = list(discarded)
    suits = tuple((len(unseen[s]), (left, s) not in voids, (right, s) not in voids) for s in SUITS)
    for done, cards in enumerate(unseen.values()):
        wanted = (view.hand_sizes[other] - len(hands[other]) for other in (left, right))
        to_left, to_right = weighted_pick(dice, _splits(suits[done:], *wanted))
        hands[left] += cards[:to_left]
        hands[right] += cards[to_left : to_left + to_right]
        face_down += cards[to_left + to_right :]
    return State(
        target_score=options.target_score,
        deal=view.deal,
        dealer=view.dealer,
        trump=view.trump,
        to_move=seat,
        phase=view.phase,
        hands=tuple(in_order(hands[number]) for number in sorted(hands)),
        face_down=in_order(face_down),
        manni_taken_by=view.manni_taken_by,
        trick=view.trick,
        won=won,
        last_trick=view.last_trick,
        tricks_won=view.tricks_won,
        scores=view.scores,
    )


def _remembered(knowledge: Knowledge) -> tuple[tuple[WonTrick, ...], set[tuple[int, Suit]], Cards]:
    """This deal's finished tricks, who has failed to follow which suit, and the seat's own discards."""
    won, voids = [], set()
    trick: list[PlayedCard] = []
    discarded: Cards = ()
    for notice in knowledge.notices:
        if isinstance(notice, CardPlayed):
            trick.append(PlayedCard(notice.seat, notice.card))
            if SUIT[notice.card] != (led := SUIT[trick[0].card]):
                voids.add((notice.seat, led))
        elif isinstance(notice, TrickWon):
            won.append(WonTrick(tuple(trick), notice.seat))
            trick = []
        elif isinstance(notice, ManniTaken):
            discarded = notice.discarded or ()
    return tuple(won), voids, discarded


@lru_cache(maxsize=1024)
def _splits(suits: tuple[_Unseen, ...], left: int, right: int) -> dict[tuple[int, int], int]:
    """By how many cards of the first suit each hand gets, the ways to fill both hands from these suits."""
    (count, _, _), rest = suits[0], suits[1:]
    found = {}
    for to_left, to_right in _shares(suits[0], left, right):
        lacking = (left - to_left, right - to_right)
        if later := sum(_splits(rest, *lacking).values()) if rest else not any(lacking):
            found[to_left, to_right] = comb(count, to_left) * comb(count - to_left, to_right) * later
    return found


def _shares(suit: _Unseen, left: int, right: int) -> Iterator[tuple[int, int]]:
    count, left_may, right_may = suit
    for to_left in range(min(count, left) + 1 if left_may else 1):
        for to_right in range(min(count - to_left, right) + 1 if right_may else 1):
            yield to_left, to_right
