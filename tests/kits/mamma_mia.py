"""What the suites that every ruleset passes need to know about Mamma Mia!"""

from collections import Counter
from functools import reduce
from itertools import combinations_with_replacement, product

from msgspec.structs import replace

from domain.fairness.shuffle import FairDice
from domain.mamma_mia import MammaMia
from domain.mamma_mia import events as stored
from domain.mamma_mia.actions import CompleteOrder, DeclineOrder, MammaMiaOptions, TakeTurn
from domain.mamma_mia.cards import INGREDIENTS, MAMMA_MIA, ORDERS, Batch, counts, spread, tally_of
from domain.mamma_mia.draws import guess_draws
from domain.ruleset import Knowledge, Viewer

SETUPS = [(seats, {"variant": variant}) for seats in (2, 3, 4, 5) for variant in ("basic", "publisher")]

_RULES = MammaMia()
_PILES = ("supply", "orders")
_KINDS = (None, *INGREDIENTS)


def cards(state):
    found = Counter(state.supply)
    for heap in (*state.hands, state.table, state.used):
        found.update(spread(heap))
    for place in (state.orders_in_hand, state.order_piles, state.delivered):
        found.update((seat, order) for seat, orders in enumerate(place) for order in orders)
    for card in (*state.oven, *filter(None, [state.pending])):
        if isinstance(card, Batch):
            found[card.ingredient] += card.count
        else:
            found[card.seat, card.order] += 1
    if state.mamma_mia is not None:
        found[MAMMA_MIA] += 1
    return found


def candidates(state):
    """All that the mover's cards could make, and near misses: a card too many, an order not held."""
    hand, held = state.hands[state.turn], state.orders_in_hand[state.turn]
    yield DeclineOrder()
    if state.pending:
        yield from (TakeTurn(draw=pile) for pile in _PILES)
        yield from (TakeTurn(ingredient=kind, count=1, draw="supply") for kind in INGREDIENTS)
        offers = set(product(*(range(count + 1) for count in hand)))
        offers |= {tally_of(part) for part in combinations_with_replacement(INGREDIENTS, 2)}
        offers |= {tally_of([kind]) for kind in INGREDIENTS}
        kinds = _KINDS if state.pending.order in ("monotoni", "minimale") else (None, "olive")
        yield from (CompleteOrder(kind, counts(offer)) for offer in sorted(offers) for kind in kinds)
        return
    yield CompleteOrder()
    lacking = [order for order in ORDERS if order not in held]
    orders = (None, *sorted(held), lacking[len(state.oven) % len(lacking)])
    for kind, most in zip(_KINDS, (0, *hand), strict=True):
        for count in range(most + 2):
            yield from (
                TakeTurn(ingredient=kind, count=count, order=order, draw=pile)
                for order in orders
                for pile in _PILES
            )


def redeal(seat_count, options, shuffles, events, viewer, rng):
    """Follows each card by its place in a shuffle, pins what the viewer has seen, and mixes the rest.

    For a seat, `resample` does the mixing. It cannot for a spectator, who knows less than any seat.
    """
    if viewer.sees_all:
        return dict(shuffles)
    trace = _Trace(seat_count, shuffles, viewer, rng)
    for event in events:
        trace.follow(event)
    if viewer.seat is not None:
        chosen = MammaMiaOptions(**options)
        view = _RULES.view(reduce(_RULES.evolve, events, _RULES.initial(seat_count, chosen)), viewer)
        known = Knowledge(viewer.seat, chosen, view, [_RULES.announce(one, viewer) for one in events], ())
        dice = FairDice(rng.randbytes(16), "")
        kitchen = _RULES.resample(known, dice)
        trace.pin_unseen(kitchen, _draws_that_lead_to(kitchen, known, dice))
    return {label: trace.mixed(label) for label in shuffles}


def _draws_that_lead_to(kitchen, known, dice):
    """A kitchen has no past. So guess one, as if every hand had just been played and the supply seen."""
    played = [
        stored.IngredientsPlayed(seat, kind, count)
        for seat, hand in enumerate(kitchen.hands)
        for kind, count in counts(hand).items()
    ]
    drawn = stored.CardsDrawn(
        known.seat, "supply", [card for card in kitchen.supply if card != MAMMA_MIA], ()
    )
    last = [_RULES.announce(event, Viewer(known.seat)) for event in (*played, drawn)]
    return guess_draws(replace(known, notices=[*known.notices, *last]), dice).drawn


class _Trace:
    """A slot is a label and a place in that shuffle. A failed order, known to all, has the slot None."""

    def __init__(self, seat_count, shuffles, viewer, rng):
        self.shuffles, self.viewer, self.rng = shuffles, viewer, rng
        self.pinned = {}
        self.supply = []
        self.piles = [[] for _ in range(seat_count)]
        self.held = [[] for _ in range(seat_count)]  # (label, card): what each seat really holds
        self.free = [[] for _ in range(seat_count)]  # the slots that it drew and has not shown
        self.drawn = [[] for _ in range(seat_count)]  # the slots of all the ingredients that it drew
        self.mamma_mia_taken = set()
        self.label = "ingredients"

    def follow(self, event):
        match event:
            case stored.HandsDealt():
                self.supply = self._slots("ingredients")
                for seat in range(len(self.piles)):
                    self.piles[seat] = self._slots(f"orders/{seat}")
                    self._draw(seat, self.supply, 6)
                    self._draw(seat, self.piles[seat], 1)
            case stored.RoundStarted():
                self.label = f"supply/{event.round}"
                self.supply = [entry for entry in self._slots(self.label) if entry[1] != MAMMA_MIA]
            case stored.MammaMiaTaken():
                self.mamma_mia_taken.add(self.label)
            case stored.CardsDrawn():
                self._draw(event.seat, self.supply, len(event.ingredients))
                self._draw(event.seat, self.piles[event.seat], len(event.orders))
            case stored.IngredientsPlayed():
                self._show(event.seat, [event.ingredient] * event.count)
            case stored.OrderPlayed():
                self._show(event.seat, [event.order])
            case stored.OrderBaked():
                self._show(event.seat, Counter(event.from_hand).elements())
            case stored.OrderFailed():
                self.piles[event.seat].append((None, event.order))

    def pin_unseen(self, kitchen, drawn):
        """Where the kitchen has them. A hand does not say in which order its orders were drawn."""
        self._pin([slot for slot, _ in self.supply], [card for card in kitchen.supply if card != MAMMA_MIA])
        for seat, free in enumerate(self.free):
            self._pin([slot for slot, _ in self.piles[seat]], kitchen.order_piles[seat])
            if seat != self.viewer.seat:
                self._pin(self.drawn[seat], drawn[seat])
                held = [one for one in kitchen.orders_in_hand[seat] if (None, one) not in self.held[seat]]
                slots = [slot for slot in free if slot[0] == f"orders/{seat}"]
                self._pin(slots, self.rng.sample(held, len(held)))

    def mixed(self, label):
        original = list(self.shuffles[label])
        if label == "mamma_mia":
            if "ingredients" in self.mamma_mia_taken:
                return original
            place = self.rng.choice(self._undrawn_places(len(original)))
            return [place, *(other for other in original if other != place)]
        pinned = {place: card for (name, place), card in self.pinned.items() if name == label}
        if MAMMA_MIA in original:
            pinned[original.index(MAMMA_MIA)] = MAMMA_MIA
        loose = list((Counter(original) - Counter(pinned.values())).elements())
        self.rng.shuffle(loose)
        result = [pinned[place] if place in pinned else loose.pop() for place in range(len(original))]
        if label == self.label and MAMMA_MIA in result and label not in self.mamma_mia_taken:
            result.remove(MAMMA_MIA)
            result.insert(self.rng.choice(self._undrawn_places(len(original))), MAMMA_MIA)
        return result

    def _pin(self, slots, cards):
        self.pinned.update((slot, card) for slot, card in zip(slots, cards, strict=True) if slot)

    def _undrawn_places(self, supply_size):
        return range(supply_size - 1 - len(self.supply), supply_size)

    def _slots(self, label):
        return [((label, place), card) for place, card in enumerate(self.shuffles[label])]

    def _draw(self, seat, pile, count):
        for _ in range(count):
            slot, card = pile.pop(0)
            if pile is self.supply:
                self.drawn[seat].append(slot)
            if slot and self.viewer.seat == seat:
                self.pinned[slot], slot = card, None
            self.held[seat].append((slot and slot[0], card))
            if slot:
                self.free[seat].append(slot)

    def _show(self, seat, shown):
        """A card that is shown may have come with any of the seat's draws from the same shuffle."""
        for card in shown:
            label = next(label for label, held in self.held[seat] if held == card)
            self.held[seat].remove((label, card))
            if label:
                slot = self.rng.choice([slot for slot in self.free[seat] if slot[0] == label])
                self.free[seat].remove(slot)
                self.pinned[slot] = card
