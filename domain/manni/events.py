"""What the log holds, secrets and all. Stored games depend on these tags and fields for ever."""

from domain.manni.cards import Card, Cards, Suit
from domain.ruleset import Event


class DealStarted(Event, frozen=True, tag="deal_started"):
    deal: int
    dealer: int
    trump: Suit
    hands: tuple[Cards, ...]
    """Each seat's hand."""
    manni: Cards
    """The cards that lie face down."""


class HandKept(Event, frozen=True, tag="hand_kept"):
    seat: int


class ManniTaken(Event, frozen=True, tag="manni_taken"):
    seat: int
    hand: Cards
    """The seat's new hand, which was the Manni."""
    discarded: Cards
    """Its old hand."""


class CardPlayed(Event, frozen=True, tag="card_played"):
    seat: int
    card: Card


class TrickWon(Event, frozen=True, tag="trick_won"):
    trick: int
    seat: int
    card: Card


class DealScored(Event, frozen=True, tag="deal_scored"):
    deal: int
    tricks_won: tuple[int, ...]
    points: tuple[int, ...]
    scores: tuple[int, ...]
    ends_game: bool


ManniEvent = DealStarted | HandKept | ManniTaken | CardPlayed | TrickWon | DealScored
