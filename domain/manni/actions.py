"""What a seat can do on its turn."""

from domain.manni.cards import Card
from domain.ruleset import Action


class KeepHand(Action, frozen=True, tag="keep_hand"):
    """Keep the hand that was dealt (MA-4)."""


class TakeManni(Action, frozen=True, tag="take_manni"):
    """Swap the whole hand for the unseen Manni (MA-4)."""


class PlayCard(Action, frozen=True, tag="play_card"):
    """Play a card to the trick (MA-6)."""

    card: Card
    """A rank (3 to 9, T, J, Q, K or A), then a suit (H, S, D or C)."""


ManniAction = KeepHand | TakeManni | PlayCard
