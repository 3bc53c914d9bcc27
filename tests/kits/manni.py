"""What the shared suites need to know about Manni."""

from collections import Counter
from itertools import chain

from domain.manni.actions import KeepHand, PlayCard, TakeManni
from domain.manni.cards import PACK, SUIT
from domain.manni.events import CardPlayed, DealStarted, ManniTaken, TrickWon

SETUPS = [(3, {"target_score": 3}), (3, {})]
_ACTIONS = (KeepHand(), TakeManni(), *map(PlayCard, PACK))


def cards(state):
    played = chain(state.trick, *(trick.cards for trick in state.won))
    return Counter(chain(*state.hands, state.face_down, (play.card for play in played)))


def candidates(state):
    return _ACTIONS


def redeal(seat_count, options, shuffles, events, viewer, rng):
    deals = []
    for event in events:
        if isinstance(event, DealStarted):
            deals.append([])
        deals[-1].append(event)
    return {
        label: _redeal(pack, deal, viewer, rng)
        for (label, pack), deal in zip(shuffles.items(), deals, strict=True)
    }


def _redeal(pack, events, viewer, rng):
    """Swap unseen cards at random, but never give a seat a suit that it has failed to follow."""
    hands = events[0].hands
    holder = {card: seat for seat, hand in enumerate(hands) for card in hand}
    seen = set() if viewer.seat is None else set(hands[viewer.seat])
    voids, led = set(), None
    for event in events:
        match event:
            case ManniTaken():
                holder |= dict.fromkeys(event.discarded) | dict.fromkeys(event.hand, event.seat)
                if event.seat == viewer.seat:
                    seen.update(event.hand)
            case CardPlayed():
                seen.add(event.card)
                led = led or SUIT[event.card]
                if SUIT[event.card] != led:
                    voids.add((event.seat, led))
            case TrickWon():
                led = None

    holder_at = [holder.get(card) for card in pack]
    unseen = [place for place, card in enumerate(pack) if card not in seen]
    pack = list(pack)
    for here in unseen * 3:
        there = rng.choice(unseen)
        if not voids & {(holder_at[here], SUIT[pack[there]]), (holder_at[there], SUIT[pack[here]])}:
            pack[here], pack[there] = pack[there], pack[here]
    return pack
