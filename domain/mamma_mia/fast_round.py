"""A round that changes in place and records no events, for playouts."""

from msgspec import Struct

from domain.mamma_mia.cards import FULL_HAND, Order
from domain.mamma_mia.heaps import HOPELESS, SHORT, Heap, commonest, nearest, singles, size, without

_ORDERS_WANTED = 2
_CARDS_TO_GAMBLE_ON = 3
"""With more supply than this for each seat, a seat counts on drawing one card that an order is short of."""


class FastRound(Struct, gc=False):
    """The first five fields hold one entry for each seat."""

    hands: list[Heap]
    owed: list[Heap]
    """What it must add from hand to its orders in the oven."""
    orders: list[tuple[Order, ...]]
    piles: list[tuple[Order, ...]]
    scores: list[int]
    supply: list[Heap]
    """Its ingredients, top card first."""
    mamma_mia_last: bool
    """Whether the cooking ends only with the Mamma Mia card, which lies under them (MM-8)."""
    table: Heap
    expected: Heap
    """What the oven is reckoned to leave on the table."""
    oven: list[tuple[Heap, int, Order]]
    """Each order: the ingredients since the one before, its seat, and itself."""
    on_top: Heap = 0

    def branch(self) -> "FastRound":
        return FastRound(
            self.hands.copy(),
            self.owed.copy(),
            self.orders.copy(),
            self.piles.copy(),
            self.scores.copy(),
            self.supply.copy(),
            self.mamma_mia_last,
            self.table,
            self.expected,
            self.oven.copy(),
            self.on_top,
        )

    def spare(self, seat: int) -> Heap:
        return without(self.hands[seat], self.owed[seat])

    def put_ingredients(self, cards: Heap) -> None:
        self.on_top += cards
        self.expected += cards

    def put_order(self, seat: int, order: Order) -> None:
        self.oven.append((self.on_top, seat, order))
        self.on_top = 0
        distance, need = nearest(seat, order, self.expected, self.spare(seat))
        if distance < self._reach():
            self.owed[seat] += without(need, self.expected)
            self.expected = without(self.expected, need)

    def take_turn(self, seat: int, cards: Heap, order: Order | None, from_supply: bool) -> bool:
        """Whether the cooking goes on after it."""
        self.hands[seat] -= cards
        self.put_ingredients(cards)
        held = self.orders[seat]
        if order:
            place = held.index(order)
            self.orders[seat] = held = held[:place] + held[place + 1 :]
            self.put_order(seat, order)
        wanted = FULL_HAND - len(held) - size(self.hands[seat])
        if not from_supply:
            self.orders[seat] += self.piles[seat][:wanted]
            self.piles[seat] = self.piles[seat][wanted:]
            return True
        goes_on = len(self.supply) + self.mamma_mia_last > wanted
        self.hands[seat] += sum(self.supply[:wanted])
        del self.supply[:wanted]
        return goes_on

    def take_usual_turn(self, seat: int) -> bool:
        """Plays the nearest order if it is in reach, and keeps the cards that are owed."""
        hand, held, table = self.hands[seat], self.orders[seat], self.expected
        if not hand:
            return self.take_turn(seat, 0, held[0] if len(held) == FULL_HAND else None, True)
        spare, reach = self.spare(seat), self._reach()
        order, distance, need = None, HOPELESS, 0
        for each in held:
            far, way = nearest(seat, each, table, spare)
            if far < distance:
                order, distance, need = each, far, way
        free = without(spare, without(need, table))
        # What a minimale lacks stays in hand: in the oven, it would no longer be the scarcest kind.
        if distance < reach and free != spare and order != "minimale":
            cards = commonest(spare - free, seat)
        else:
            cards = commonest(free, seat) or singles(commonest(spare or hand, seat))[0]
            if order == "minimale" and distance < reach:
                distance, _ = nearest(seat, order, table + cards, without(spare, cards))
        if distance >= reach:
            order = None
        from_supply = len(held) - bool(order) >= _ORDERS_WANTED or not self.piles[seat]
        return self.take_turn(seat, cards, order, from_supply)

    def verify(self) -> None:
        """Bakes each order that its owner can complete."""
        table, hands = self.table, self.hands
        for added, seat, order in self.oven:
            table += added
            distance, need = nearest(seat, order, table, hands[seat])
            if distance < SHORT:
                hands[seat] -= without(need, table)
                table = without(table, need)
                self.scores[seat] += 1

    def _reach(self) -> int:
        return 2 * SHORT if len(self.supply) > _CARDS_TO_GAMBLE_ON * len(self.hands) else SHORT
