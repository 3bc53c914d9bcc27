"""A guess at which ingredients the other seats have drawn since the deal.

All know which cards went into each round's shuffle (MM-15). But seats keep their hands, so a card that one
shows may have come from any shuffle that it has drawn from, as long as that one has such a card to spare.
"""

from bisect import bisect_left
from typing import NamedTuple

from domain.fairness.shuffle import shuffle_with, weighted_pick
from domain.mamma_mia import notices
from domain.mamma_mia.cards import (
    DEALT_INGREDIENTS,
    INGREDIENTS,
    NOTHING,
    OF_EACH_KIND,
    PLACE,
    Counts,
    Ingredient,
    Tally,
    minus,
    plus,
    spread,
    tally_of,
)
from domain.ruleset import Dice, Knowledge

_MOST_ATTEMPTS = 10_000  # One is usual. The limit is for notices that no game could give.
_CERTAIN = 2**16  # A chance of 1, since weights are integers.


class Guess(NamedTuple):
    """The first two fields hold one entry for each seat. The guessing seat's is empty."""

    drawn: list[list[Ingredient]]
    """All that it was dealt and drew, in order."""
    hands: tuple[Tally, ...]
    supply: list[Ingredient]


class _Shown(NamedTuple):
    """One card that left another seat's hand."""

    seat: int
    kind: Ingredient
    draws: int
    """How many ingredients that seat had drawn by then."""


class _Count(NamedTuple):
    """What the notices say of the hidden ingredients. Shuffles are numbered from 0, one for each round."""

    stocks: list[Tally]
    """What each shuffle held, less the guessing seat's own draws."""
    sources: list[list[int]]
    """For each other seat, the shuffle of each ingredient that it drew."""
    shown: list[_Shown]


def guess_draws(knowledge: Knowledge, dice: Dice) -> Guess:
    """Any history that fits can come up, though not all with exactly their true odds."""
    count = _counted(knowledge)
    for _ in range(_MOST_ATTEMPTS):
        if isinstance(found := _attempt(count, dice), Guess):
            return found
        # That card picks early next time, but after those that can only be from the first shuffle.
        count.shown.insert(0, count.shown.pop(found))
        count.shown.sort(key=lambda card: count.sources[card.seat][card.draws - 1] > 0)
    raise ValueError("Found no deal that fits these notices.")


def _attempt(count: _Count, dice: Dice) -> Guess | int:
    """Traces each shown card to a draw, and deals the rest. Or gives the number of one that found no draw."""
    left = [list(stock) for stock in count.stocks]
    untraced: list[list[list[int]]] = [[[] for _ in left] for _ in count.sources]  # By seat and shuffle.
    for seat, shuffles in enumerate(count.sources):
        for draw, shuffle in enumerate(shuffles):
            untraced[seat][shuffle].append(draw)
    traced: list[dict[int, Ingredient]] = [{} for _ in count.sources]
    for number, (seat, kind, draws) in enumerate(count.shown):
        place = PLACE[kind]
        odds = {
            shuffle: _CERTAIN * held * stock[place] // sum(stock)
            for shuffle, stock in enumerate(left)
            if stock[place] and (held := bisect_left(untraced[seat][shuffle], draws))
        }
        if not odds:
            return number
        shuffle = weighted_pick(dice, odds) if len(odds) > 1 else next(iter(odds))
        left[shuffle][place] -= 1
        # The latest draw that came in time, since an earlier one can explain more cards.
        free = untraced[seat][shuffle]
        traced[seat][free.pop(bisect_left(free, draws) - 1)] = kind

    rest = [shuffle_with(dice, spread(tuple(stock))) for stock in left]
    drawn, hands = [], []
    for shuffles, gone in zip(count.sources, traced, strict=True):
        kept = {draw: rest[shuffle].pop() for draw, shuffle in enumerate(shuffles) if draw not in gone}
        drawn.append([card for _, card in sorted((gone | kept).items())])
        hands.append(tally_of(kept.values()))
    return Guess(drawn, tuple(hands), supply=rest[-1])


def _counted(knowledge: Knowledge) -> _Count:
    stocks, sources, shown = count = _Count([], [], [])
    returned = NOTHING

    def show(seat: int, cards: Counts) -> None:
        if seat != knowledge.seat:
            for kind, copies in cards.items():
                shown.extend([_Shown(seat, kind, len(sources[seat]))] * copies)

    for notice in knowledge.notices:
        match notice:
            case notices.IngredientsPlayed():
                show(notice.seat, {notice.ingredient: notice.count})
            case notices.CardsDrawn(pile="supply") if notice.seat == knowledge.seat:
                assert notice.cards
                stocks[-1] = minus(stocks[-1], notice.cards.ingredients)
            case notices.CardsDrawn(pile="supply"):
                sources[notice.seat] += [len(stocks) - 1] * notice.count
            case notices.OrderBaked():
                show(notice.seat, notice.from_hand)
                returned = plus(plus(returned, notice.from_table), notice.from_hand)
            case notices.VerificationEnded():
                returned = plus(returned, notice.table)
            case notices.RoundStarted():
                stocks.append(minus(returned, notice.oven))
                returned = NOTHING
            case notices.HandsDealt():
                seats, own = len(notice.hands), notice.hands[knowledge.seat]
                assert own
                stocks.append(minus((OF_EACH_KIND[seats],) * len(INGREDIENTS), own.ingredients))
                sources += (
                    [] if seat == knowledge.seat else [0] * DEALT_INGREDIENTS for seat in range(seats)
                )
    return count
