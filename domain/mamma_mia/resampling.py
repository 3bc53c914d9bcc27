"""A kitchen that agrees with all that one seat has seen since the deal."""

from domain.by_seat import with_entry
from domain.fairness.shuffle import shuffle_with
from domain.mamma_mia import notices
from domain.mamma_mia.actions import MammaMiaOptions
from domain.mamma_mia.cards import MAMMA_MIA, NOTHING, Order, OrderCard, SupplyCard, orders_of, plus, tally
from domain.mamma_mia.draws import guess_draws
from domain.mamma_mia.forecast import Forecast
from domain.mamma_mia.state import Kitchen
from domain.mamma_mia.views import MammaMiaView
from domain.ruleset import Dice, Knowledge


def resample(knowledge: Knowledge, dice: Dice) -> Kitchen:
    view, options = knowledge.view, knowledge.options
    assert isinstance(view, MammaMiaView) and isinstance(options, MammaMiaOptions) and view.hand
    counted = Forecast(knowledge.seat, view, knowledge.notices)
    pending = OrderCard(view.pending.seat, view.pending.order) if view.pending else None
    used, played, failed = NOTHING, set[OrderCard](), list[OrderCard]()
    for notice in knowledge.notices:
        if isinstance(notice, notices.OrderBaked):
            used = plus(plus(used, notice.from_table), notice.from_hand)
        elif isinstance(notice, notices.OrderFailed):
            failed.append(OrderCard(notice.seat, notice.order))
        elif isinstance(notice, notices.OrderPlayed):
            played.add(card := OrderCard(notice.seat, notice.order))
            failed = [other for other in failed if other != card]
        elif isinstance(notice, notices.RoundStarted):
            used = NOTHING

    held, piles = [], []
    for seat, public in enumerate(view.seats):
        own: tuple[Order, ...] = view.hand.orders if seat == knowledge.seat else ()
        fresh = [order for order in orders_of(seat) if OrderCard(seat, order) not in played]
        # Failed orders go under the pile, so a seat draws them last, in the order in which they failed.
        in_line = (*shuffle_with(dice, fresh), *(card.order for card in failed if card.seat == seat))
        orders = (*own, *(order for order in in_line if order not in own))
        held.append(orders[: public.orders_in_hand])
        piles.append(orders[public.orders_in_hand :])
    guess = guess_draws(knowledge, dice)
    hands = with_entry(guess.hands, knowledge.seat, counted.hand)
    supply: list[SupplyCard] = [*guess.supply]
    if view.mamma_mia is None:
        supply.insert(dice.below(len(supply) + 1), MAMMA_MIA)
    return Kitchen(
        hands=hands,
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
