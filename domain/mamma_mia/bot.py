"""The `standard` bot: it plays the turn that its forecast expects to deliver most orders."""

from domain.mamma_mia.actions import CompleteOrder, TakeTurn
from domain.mamma_mia.cards import (
    FULL_HAND,
    NOTHING,
    ROUNDS,
    Counts,
    Ingredient,
    Order,
    OrderCard,
    counts,
    minus,
    plus,
    tally,
)
from domain.mamma_mia.forecast import Forecast
from domain.mamma_mia.recipes import recipes
from domain.mamma_mia.verdicts import picked
from domain.mamma_mia.views import MammaMiaView
from domain.ruleset import Action, Knowledge

# Weights, in delivered orders. They were tuned against `random` bots.
_ORDER_KEPT = 0.35  # An order is played only at better odds than these: a failed one is gone for the round.
_ORDER_IN_REACH = 0.1
_ORDER_DRAWN = 0.15
_CARD_OWED = 0.05
_CARD_PLAYED = 0.02
_OWN_KEPT = 0.02

_ORDERS_WANTED = 2
_ORDERS_AT_MOST = 4  # More would leave no room for ingredients.
_COMPLETIONS_TRIED = 6  # A bombastica can have dozens, and they differ little.


def choose(knowledge: Knowledge) -> Action:
    view = knowledge.view
    assert isinstance(view, MammaMiaView)
    if len(knowledge.legal) == 1:
        return knowledge.legal[0]
    forecast = Forecast(knowledge.seat, view, knowledge.notices)
    if view.pending:
        # An order delivered now is never worth less than one that the same cards might deliver later.
        completions = [action for action in knowledge.legal if isinstance(action, CompleteOrder)]
        return max(completions[:_COMPLETIONS_TRIED], key=lambda answer: _completion_worth(forecast, answer))
    return max(
        (action for action in knowledge.legal if isinstance(action, TakeTurn)), key=_Plan(forecast).worth
    )


def _completion_worth(forecast: Forecast, answer: CompleteOrder) -> float:
    view = forecast.view
    assert view.pending and view.table is not None
    card, table = OrderCard(view.pending.seat, view.pending.order), tally(view.table)
    left = minus(table, counts(picked(card, recipes(card, table), answer.kind).from_table))
    hand = minus(forecast.hand, answer.from_hand)
    later = sum(one.chance * forecast.settle(one.debts, hand, 0)[0] for one in forecast.prospects(left, hand))
    return later + _CARD_OWED * sum(hand)


class _Plan:
    """What each turn is worth. In the last round, patience runs out with the supply."""

    def __init__(self, forecast: Forecast) -> None:
        view = forecast.view
        assert view.hand
        self.forecast, self.orders = forecast, view.hand.orders
        self.pile = view.seats[forecast.seat].order_pile
        self.prospects = forecast.prospects(NOTHING, forecast.hand)
        turns_left = view.supply / (2 * len(view.seats))
        self.patience = 1.0 if view.round < ROUNDS else min(1.0, turns_left / 3)
        self._plays: dict[tuple[Ingredient | None, int], dict[Order | None, float]] = {}

    def worth(self, turn: TakeTurn) -> float:
        play = (turn.ingredient, turn.count)
        if play not in self._plays:
            self._plays[play] = self._by_order({turn.ingredient: turn.count} if turn.ingredient else {})
        return self._plays[play][turn.order] + self._draw_worth(turn)

    def _by_order(self, played: Counts) -> dict[Order | None, float]:
        """The worth of playing these ingredients, with each order in hand and with none."""
        forecast = self.forecast
        hand = minus(forecast.hand, played)
        base = _CARD_PLAYED * sum(played.values()) + _OWN_KEPT * min(2, hand[forecast.seat])
        chances = dict.fromkeys(self.orders, 0.0)
        for one in self.prospects:
            baked, spare = forecast.settle(one.debts, hand, forecast.draws)
            base += one.chance * baked
            table = plus(one.table, played)
            for order in self.orders:
                chance, way = forecast.best_recipe(
                    OrderCard(forecast.seat, order), table, spare, forecast.draws
                )
                if way:
                    chances[order] += one.chance * chance * (1 - _CARD_OWED * way.missing_count)
        base += _ORDER_IN_REACH * sum(chances.values())
        kept = _ORDER_KEPT * self.patience
        return {None: base, **{order: base + chance - kept for order, chance in chances.items()}}

    def _draw_worth(self, turn: TakeTurn) -> float:
        if turn.draw == "supply":
            return 0.0
        held = len(self.orders) - bool(turn.order)
        drawn = min(self.pile, FULL_HAND - held - sum(self.forecast.hand) + turn.count)
        if not drawn or held >= _ORDERS_WANTED or not self.patience:
            return -1.0
        return _ORDER_DRAWN * (1 - 2 * max(0, held + drawn - _ORDERS_AT_MOST))
