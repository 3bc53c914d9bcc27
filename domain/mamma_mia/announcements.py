"""What each viewer is told of an event. A field that is not named here stays secret."""

from domain.mamma_mia import events, notices
from domain.mamma_mia.cards import Ingredient, Order, OrderCard, counts, in_order, tally, tally_of, tidy
from domain.mamma_mia.views import MammaMiaHand, pending_order
from domain.ruleset import Event, Notice, Viewer


def announce(event: Event, viewer: Viewer) -> Notice:
    match event:
        case events.IngredientsPlayed():
            return notices.IngredientsPlayed(seat=event.seat, ingredient=event.ingredient, count=event.count)
        case events.CardsDrawn():
            return notices.CardsDrawn(
                seat=event.seat,
                pile=event.pile,
                count=len(event.ingredients) + len(event.orders),
                cards=_if_seen(viewer, event.seat, event.ingredients, event.orders),
            )
        case events.IngredientsRevealed():
            return notices.IngredientsRevealed(
                seat=event.seat, ingredient=event.ingredient, count=event.count
            )
        case events.OrderPlayed():
            return notices.OrderPlayed(seat=event.seat, order=event.order)
        case events.OrderRevealed():
            return notices.OrderRevealed(seat=event.seat, order=event.order, table=tidy(event.table))
        case events.OwnerAsked():
            pending = pending_order(OrderCard(event.seat, event.order), tally(event.table))
            return notices.OwnerAsked(
                seat=event.seat,
                order=event.order,
                choices=pending.choices,
                missing=pending.missing,
                missing_count=pending.missing_count,
                may_decline=pending.may_decline,
            )
        case events.OrderBaked():
            return notices.OrderBaked(
                seat=event.seat,
                order=event.order,
                kind=event.kind,
                from_table=tidy(event.from_table),
                from_hand=tidy(event.from_hand),
            )
        case events.OrderFailed():
            return notices.OrderFailed(seat=event.seat, order=event.order, reason=event.reason)
        case events.MammaMiaTaken():
            return notices.MammaMiaTaken(seat=event.seat, drawn=event.drawn)
        case events.CookingEnded():
            return notices.CookingEnded(round=event.round, seat=event.seat)
        case events.VerificationEnded():
            return notices.VerificationEnded(
                round=event.round, table=tidy(event.table), last_round=event.last_round
            )
        case events.RoundStarted():
            return notices.RoundStarted(
                round=event.round,
                seat=event.seat,
                oven=tidy(event.oven),
                supply=len(event.supply),
                supply_cards=event.supply if viewer.sees_all else None,
            )
        case events.HandsDealt():
            return notices.HandsDealt(
                hands=tuple(
                    _if_seen(viewer, seat, hand.ingredients, (hand.order,))
                    for seat, hand in enumerate(event.hands)
                ),
                supply=len(event.supply),
                supply_cards=event.supply if viewer.sees_all else None,
                order_piles=tuple(hand.order_pile for hand in event.hands) if viewer.sees_all else None,
            )
    raise TypeError(f"{type(event).__name__} is no event of Mamma Mia!")


def _if_seen(
    viewer: Viewer, seat: int, ingredients: tuple[Ingredient, ...], orders: tuple[Order, ...]
) -> MammaMiaHand | None:
    if viewer.sees_hand_of(seat):
        return MammaMiaHand(counts(tally_of(ingredients)), in_order(orders))
    return None
