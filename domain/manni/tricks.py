"""Which cards may be played, and which one wins (MA-6, MA-7)."""

from collections.abc import Sequence

from domain.manni.cards import RANK, SUIT, Card, PlayedCard, Suit, Trick, name_of
from domain.manni.dealing import HAND_SIZE, next_deal
from domain.manni.events import CardPlayed, ManniEvent, TrickWon
from domain.manni.scoring import score_deal
from domain.manni.seats import SEAT_COUNT
from domain.manni.state import State, evolve
from domain.refusal import against
from domain.ruleset import Shuffle


def playable(state: State) -> Sequence[Card]:
    hand = state.hands[state.to_move]
    if not state.trick:
        return hand
    led = SUIT[state.trick[0].card]
    return [card for card in hand if SUIT[card] == led] or hand


def beats(card: Card, best: Card, trump: Suit) -> bool:
    """Whether `card` takes the trick from `best`, the card that was winning it."""
    return RANK[card] > RANK[best] if SUIT[card] == SUIT[best] else SUIT[card] == trump


def winning(trick: Trick, trump: Suit) -> PlayedCard:
    best = trick[0]
    for played in trick[1:]:
        if beats(played.card, best.card, trump):
            best = played
    return best


def play(state: State, card: Card, shuffle: Shuffle) -> Sequence[ManniEvent]:
    """The card, and all that follows from it: the trick's winner, the score, the next deal."""
    _check(state, card)
    played = CardPlayed(state.to_move, card)
    if len(state.trick) + 1 < SEAT_COUNT:
        return (played,)
    best = winning((*state.trick, PlayedCard(played.seat, card)), state.trump)
    won = TrickWon(len(state.won) + 1, best.seat, best.card)
    if won.trick < HAND_SIZE:
        return played, won
    scored = score_deal(evolve(evolve(state, played), won))
    if scored.ends_game:
        return played, won, scored
    return played, won, scored, next_deal(state, shuffle)


def _check(state: State, card: Card) -> None:
    if state.phase != "play":
        raise against("MA-4", "The exchange comes before the first trick: keep your hand or take the Manni.")
    if card not in state.hands[state.to_move]:
        raise against("MA-6", f"You do not hold {name_of(card)}.")
    if state.trick and SUIT[card] != (led := SUIT[state.trick[0].card]) and card not in playable(state):
        raise against("MA-6", f"You hold {led}, the suit led, so you must follow suit.")
