"""A kitchen that agrees with all that one seat has seen in this round.

Knowledge holds no earlier round: not which cards went into this supply, nor which orders failed then.
"""

from domain.fairness.shuffle import shuffle_with
from domain.mamma_mia import notices
from domain.mamma_mia.actions import MammaMiaOptions
from domain.mamma_mia.cards import (
    MAMMA_MIA,
    NOTHING,
    Order,
    OrderCard,
    SupplyCard,
    orders_of,
    plus,
    spread,
    tally,
    tally_of,
)
from domain.mamma_mia.forecast import Forecast
from domain.mamma_mia.state import Kitchen
from domain.mamma_mia.views import MammaMiaView
from domain.ruleset import Dice, Knowledge


def resample(knowledge: Knowledge, dice: Dice) -> Kitchen:
    view, options = knowledge.view, knowledge.options
    assert isinstance(view, MammaMiaView) and isinstance(options, MammaMiaOptions) and view.hand
    counted = Forecast(knowledge.seat, view, knowledge.notices)
    pending = OrderCard(view.pending.seat, view.pending.order) if view.pending else None
    used, failed = NOTHING, list[OrderCard]()
    for notice in knowledge.notices:
        if isinstance(notice, notices.OrderBaked):
            used = plus(plus(used, notice.from_table), notice.from_hand)
        elif isinstance(notice, notices.OrderFailed):
            failed.append(OrderCard(notice.seat, notice.order))

    unseen = shuffle_with(dice, spread(counted.unseen))
    shown = {*counted.oven, pending, *failed}
    hands, held, piles = [], [], []
    for seat, public in enumerate(view.seats):
        own: tuple[Order, ...] = view.hand.orders if seat == knowledge.seat else ()
        hidden = [
            order
            for order in orders_of(seat)
            if order not in (*own, *public.delivered) and OrderCard(seat, order) not in shown
        ]
        orders = (*own, *shuffle_with(dice, hidden), *(card.order for card in failed if card.seat == seat))
        held.append(orders[: public.orders_in_hand])
        piles.append(orders[public.orders_in_hand :])
        drawn = (unseen.pop() for _ in range(public.ingredients_in_hand))
        hands.append(counted.hand if seat == knowledge.seat else tally_of(drawn))
    supply: list[SupplyCard] = [*unseen]
    if view.mamma_mia is None:
        supply.insert(dice.below(len(supply) + 1), MAMMA_MIA)
    return Kitchen(
        hands=tuple(hands),
        orders_in_hand=tuple(held),
        order_piles=tuple(piles),
        delivered=tuple(public.delivered for public in view.seats),
        variant=options.variant,
        phase=view.phase,
        round=view.round,
        turn=knowledge.seat,
        supply=tuple(supply),
        oven=tuple(counted.oven),
        mamma_mia=view.mamma_mia,
        table=tally(view.table or {}),
        used=used,
        pending=pending,
    )
