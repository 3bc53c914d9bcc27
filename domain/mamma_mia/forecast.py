"""The bot's guess at how the oven will come out, from what its seat has seen."""

from collections.abc import Sequence
from math import comb

from msgspec import Struct

from domain.mamma_mia import notices
from domain.mamma_mia.cards import OF_EACH_KIND, PLACE, Batch, OrderCard, Tally, plus, tally
from domain.mamma_mia.recipes import Recipe, nearest, recipes
from domain.mamma_mia.views import MammaMiaView
from domain.ruleset import Notice

_PROSPECTS_KEPT = 3
_RIVAL_KEENNESS = 0.7  # How often a rival who could complete an order does.
_CARDS_TO_COME = 0.5  # How much of its share of the supply the bot counts on.


class Prospect(Struct, frozen=True):
    """One way in which the oven may come out."""

    chance: float
    table: Tally
    debts: tuple[Recipe, ...]
    """The bot's own orders in the oven that it means to bake."""


class Forecast:
    """The remembered oven and the counted cards, at one move."""

    def __init__(self, seat: int, view: MammaMiaView, seen: Sequence[Notice]) -> None:
        assert view.hand
        self.seat, self.view = seat, view
        self.hand = tally(view.hand.ingredients)
        self.oven, shown = _remembered(seen)
        # Counting cards: what has not been shown, and is not in this hand, is in the supply or another hand.
        each = OF_EACH_KIND[len(view.seats)]
        self.unseen = tuple(each - gone - held for gone, held in zip(shown, self.hand, strict=True))
        self.draws = round(_CARDS_TO_COME * view.supply / len(view.seats) + 0.4)
        self._odds: dict[tuple[int, int, int], float] = {}

    def prospects(self, table: Tally, hand: Tally) -> list[Prospect]:
        """The likeliest tables after the rest of the oven has come up."""
        found = [Prospect(1.0, table, ())]
        for card in self.oven:
            if isinstance(card, Batch):
                added = {card.ingredient: card.count}
                found = [Prospect(one.chance, plus(one.table, added), one.debts) for one in found]
            elif card.seat == self.seat:
                found = [self._own_order(one, card, hand) for one in found]
            else:
                found = [fork for one in found for fork in self._rival_order(one, card)]
                found = sorted(found, key=lambda one: -one.chance)[:_PROSPECTS_KEPT]
        total = sum(one.chance for one in found)
        return [Prospect(one.chance / total, one.table, one.debts) for one in found]

    def settle(self, debts: Sequence[Recipe], hand: Tally, draws: int) -> tuple[float, Tally]:
        """How many of these orders that hand is likely to bake, and the cards that it has to spare."""
        baked = 0.0
        for debt in debts:
            baked += self.chance_to_pay(debt, hand, draws)
            hand = tuple(max(0, have - owed) for have, owed in zip(hand, debt.missing, strict=True))
        return baked, hand

    def best_recipe(
        self, card: OrderCard, table: Tally, spare: Tally, draws: int
    ) -> tuple[float, Recipe | None]:
        options = [(self.chance_to_pay(way, spare, draws), way) for way in recipes(card, table)]
        return max(options, key=lambda pair: (pair[0], -pair[1].missing_count), default=(0.0, None))

    def chance_to_pay(self, way: Recipe, hand: Tally, draws: int) -> float:
        if not any(way.missing):  # Complete, or a bombastica, which takes any cards.
            return float(way.missing_count <= min(sum(hand) + draws, 5))
        chance = 1.0
        for place, owed in enumerate(way.missing):
            if owed > hand[place]:
                chance *= self._chance_among(draws, place, owed - hand[place])
        return chance

    def _own_order(self, one: Prospect, card: OrderCard, hand: Tally) -> Prospect:
        _, spare = self.settle(one.debts, hand, self.draws)
        chance, way = self.best_recipe(card, one.table, spare, self.draws)
        if way is None or chance < 0.1:
            return one
        return Prospect(one.chance, _after(one.table, way), (*one.debts, way))

    def _rival_order(self, one: Prospect, card: OrderCard) -> list[Prospect]:
        way = nearest(recipes(card, one.table))
        if way is None:
            return [one]
        if not way.missing_count:
            return [Prospect(one.chance, _after(one.table, way), one.debts)]
        held = self.view.seats[card.seat].ingredients_in_hand
        odds = _RIVAL_KEENNESS * (way.missing_count <= held)
        for place, owed in enumerate(way.missing):
            if owed:
                odds *= self._chance_among(held, place, owed)
        if not odds:
            return [one]
        return [
            Prospect(one.chance * odds, _after(one.table, way), one.debts),
            Prospect(one.chance * (1 - odds), one.table, one.debts),
        ]

    def _chance_among(self, cards: int, place: int, wanted: int) -> float:
        """That so many unseen cards hold at least `wanted` of one kind."""
        key = (cards, place, wanted)
        if key not in self._odds:
            pool, hits = sum(self.unseen), self.unseen[place]
            cards = min(cards, pool)
            ways = sum(comb(hits, n) * comb(pool - hits, cards - n) for n in range(wanted, cards + 1))
            self._odds[key] = ways / comb(pool, cards)
        return self._odds[key]


def _after(table: Tally, way: Recipe) -> Tally:
    return tuple(have - used for have, used in zip(table, way.from_table, strict=True))


def _remembered(seen: Sequence[Notice]) -> tuple[list[Batch | OrderCard], list[int]]:
    """The cards that are still in the oven, and a tally of every ingredient shown in this round."""
    oven: list[Batch | OrderCard] = []
    shown = [0] * len(PLACE)
    for notice in seen:
        match notice:
            case notices.IngredientsPlayed():
                oven.append(Batch(notice.seat, notice.ingredient, notice.count))
                shown[PLACE[notice.ingredient]] += notice.count
            case notices.OrderPlayed():
                oven.append(OrderCard(notice.seat, notice.order))
            case notices.IngredientsRevealed() | notices.OrderRevealed():
                del oven[0]
            case notices.OrderBaked():
                shown = list(plus(tuple(shown), notice.from_hand))
            case notices.RoundStarted():
                oven = [Batch(None, kind, count) for kind, count in notice.oven.items()]
                shown = list(tally(notice.oven))
    return oven, shown
