"""The `standard` bot. It remembers the oven, and plays an order when it expects to bake it."""

from collections.abc import Sequence

from domain.mamma_mia import notices
from domain.mamma_mia.actions import CompleteOrder, TakeTurn
from domain.mamma_mia.cards import NOTHING, Counts, OrderCard, Tally, counts, holds, minus, plus, tally
from domain.mamma_mia.recipes import nearest, recipes
from domain.mamma_mia.views import MammaMiaView
from domain.ruleset import Action, Dice, Knowledge, Notice


def choose(knowledge: Knowledge, dice: Dice) -> Action:
    view = knowledge.view
    assert isinstance(view, MammaMiaView) and view.hand
    if view.phase == "verifying":
        completions = [action for action in knowledge.legal if isinstance(action, CompleteOrder)]
        if not completions:
            return knowledge.legal[0]
        return min(completions, key=lambda action: sum(action.from_hand.values()))
    table, hand = _expected_table(knowledge.notices), tally(view.hand.ingredients)
    wants_orders = len(view.hand.orders) < 3 and view.seats[knowledge.seat].order_pile > 0

    def worth(turn: TakeTurn) -> float:
        played: Counts = {turn.ingredient: turn.count} if turn.ingredient else {}
        score = 0.1 * ((turn.draw == "orders") == wants_orders)
        if turn.order:
            way = nearest(recipes(OrderCard(knowledge.seat, turn.order), plus(table, played)))
            likely = way and way.missing_count < 2 and holds(minus(hand, played), way.missing)
            score += 1 if likely else -1
        return score

    return max((action for action in knowledge.legal if isinstance(action, TakeTurn)), key=worth)


def _expected_table(seen: Sequence[Notice]) -> Tally:
    table = NOTHING
    for notice in seen:
        if isinstance(notice, notices.RoundStarted):
            table = tally(notice.oven)
        elif isinstance(notice, notices.IngredientsPlayed):
            table = plus(table, {notice.ingredient: notice.count})
        elif isinstance(notice, notices.OrderPlayed):
            way = nearest(recipes(OrderCard(notice.seat, notice.order), table))
            if way and way.missing_count < 2:
                table = minus(table, counts(way.from_table))
    return table
