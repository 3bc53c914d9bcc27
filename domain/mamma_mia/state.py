"""Where every card lies, and how each event moves them. Nothing here shuffles or judges."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from domain.by_seat import with_entry
from domain.mamma_mia import events
from domain.mamma_mia.actions import Variant
from domain.mamma_mia.cards import (
    MAMMA_MIA,
    NOTHING,
    PLACE,
    Batch,
    Order,
    OrderCard,
    SupplyCard,
    Tally,
    minus,
    plus,
    tally_of,
    tidy,
)
from domain.ruleset import Event

Phase = Literal["cooking", "verifying", "over"]
"""Each round has the cooking, then the verifying of the oven."""
T = TypeVar("T")


class Kitchen(Struct, frozen=True, gc=False):
    """The whole game, secrets and all. The first four fields hold one entry for each seat."""

    hands: tuple[Tally, ...]
    orders_in_hand: tuple[tuple[Order, ...], ...]
    order_piles: tuple[tuple[Order, ...], ...]
    delivered: tuple[tuple[Order, ...], ...]
    variant: Variant
    phase: Phase = "cooking"
    round: int = 1
    turn: int = 0
    supply: tuple[SupplyCard, ...] = ()
    oven: tuple[Batch | OrderCard, ...] = ()
    """In the order played."""
    mamma_mia: int | None = None
    table: Tally = NOTHING
    used: Tally = NOTHING
    pending: OrderCard | None = None
    """The order that has come up and has no verdict yet."""


def empty_kitchen(seat_count: int, variant: Variant) -> Kitchen:
    no_orders = ((),) * seat_count
    return Kitchen((NOTHING,) * seat_count, no_orders, no_orders, no_orders, variant)


def evolve(kitchen: Kitchen, event: Event) -> Kitchen:
    return _EFFECTS[type(event)](kitchen, event)


def _without(pile: tuple[T, ...], card: T) -> tuple[T, ...]:
    place = pile.index(card)
    return pile[:place] + pile[place + 1 :]


def _hands_dealt(kitchen: Kitchen, event: events.HandsDealt) -> Kitchen:
    return replace(
        kitchen,
        hands=tuple(tally_of(hand.ingredients) for hand in event.hands),
        orders_in_hand=tuple((hand.order,) for hand in event.hands),
        order_piles=tuple(hand.order_pile for hand in event.hands),
        supply=event.supply,
    )


def _ingredients_played(kitchen: Kitchen, event: events.IngredientsPlayed) -> Kitchen:
    hand = list(kitchen.hands[event.seat])
    hand[PLACE[event.ingredient]] -= event.count
    return replace(
        kitchen,
        hands=with_entry(kitchen.hands, event.seat, tuple(hand)),
        oven=(*kitchen.oven, Batch(event.seat, event.ingredient, event.count)),
    )


def _order_played(kitchen: Kitchen, event: events.OrderPlayed) -> Kitchen:
    kept = _without(kitchen.orders_in_hand[event.seat], event.order)
    return replace(
        kitchen,
        orders_in_hand=with_entry(kitchen.orders_in_hand, event.seat, kept),
        oven=(*kitchen.oven, OrderCard(event.seat, event.order)),
    )


def _mamma_mia_taken(kitchen: Kitchen, event: events.MammaMiaTaken) -> Kitchen:
    return replace(kitchen, supply=_without(kitchen.supply, MAMMA_MIA), mamma_mia=event.seat)


def _cards_drawn(kitchen: Kitchen, event: events.CardsDrawn) -> Kitchen:
    seat = event.seat
    left = (seat + 1) % len(kitchen.hands)
    if event.pile == "orders":
        return replace(
            kitchen,
            orders_in_hand=with_entry(
                kitchen.orders_in_hand, seat, kitchen.orders_in_hand[seat] + event.orders
            ),
            order_piles=with_entry(kitchen.order_piles, seat, kitchen.order_piles[seat][len(event.orders) :]),
            turn=left,
        )
    hand = list(kitchen.hands[seat])
    for card in event.ingredients:
        hand[PLACE[card]] += 1
    return replace(
        kitchen,
        hands=with_entry(kitchen.hands, seat, tuple(hand)),
        supply=kitchen.supply[len(event.ingredients) :],
        turn=left,
    )


def _cooking_ended(kitchen: Kitchen, event: events.CookingEnded) -> Kitchen:
    return replace(kitchen, phase="verifying")


def _ingredients_revealed(kitchen: Kitchen, event: events.IngredientsRevealed) -> Kitchen:
    table = list(kitchen.table)
    table[PLACE[event.ingredient]] += event.count
    return replace(kitchen, oven=kitchen.oven[1:], table=tuple(table))


def _order_revealed(kitchen: Kitchen, event: events.OrderRevealed) -> Kitchen:
    return replace(kitchen, oven=kitchen.oven[1:], pending=OrderCard(event.seat, event.order))


def _owner_asked(kitchen: Kitchen, event: events.OwnerAsked) -> Kitchen:
    return replace(kitchen, turn=event.seat)


def _order_baked(kitchen: Kitchen, event: events.OrderBaked) -> Kitchen:
    seat = event.seat
    return replace(
        kitchen,
        hands=with_entry(kitchen.hands, seat, minus(kitchen.hands[seat], event.from_hand)),
        delivered=with_entry(kitchen.delivered, seat, (*kitchen.delivered[seat], event.order)),
        table=minus(kitchen.table, event.from_table),
        used=plus(plus(kitchen.used, event.from_table), event.from_hand),
        pending=None,
    )


def _order_failed(kitchen: Kitchen, event: events.OrderFailed) -> Kitchen:
    pile = (*kitchen.order_piles[event.seat], event.order)
    return replace(kitchen, order_piles=with_entry(kitchen.order_piles, event.seat, pile), pending=None)


def _verification_ended(kitchen: Kitchen, event: events.VerificationEnded) -> Kitchen:
    return replace(kitchen, phase="over") if event.last_round else kitchen


def _round_started(kitchen: Kitchen, event: events.RoundStarted) -> Kitchen:
    return replace(
        kitchen,
        phase="cooking",
        round=event.round,
        turn=event.seat,
        supply=event.supply,
        oven=tuple(Batch(None, kind, count) for kind, count in tidy(event.oven).items()),
        mamma_mia=None,
        table=NOTHING,
        used=NOTHING,
    )


_EFFECTS: dict[type[Event], Callable[[Kitchen, Any], Kitchen]] = {
    events.HandsDealt: _hands_dealt,
    events.IngredientsPlayed: _ingredients_played,
    events.OrderPlayed: _order_played,
    events.MammaMiaTaken: _mamma_mia_taken,
    events.CardsDrawn: _cards_drawn,
    events.CookingEnded: _cooking_ended,
    events.IngredientsRevealed: _ingredients_revealed,
    events.OrderRevealed: _order_revealed,
    events.OwnerAsked: _owner_asked,
    events.OrderBaked: _order_baked,
    events.OrderFailed: _order_failed,
    events.VerificationEnded: _verification_ended,
    events.RoundStarted: _round_started,
}
