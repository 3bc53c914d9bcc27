"""A later version of Manni. Each audit's process imports this module, so it imports only the rules."""

from domain.manni import Manni
from domain.manni.actions import KeepHand, PlayCard, TakeManni
from domain.manni.cards import Card
from domain.ruleset import Action


class PlayFace(Action, frozen=True, tag="play_card"):
    """Version 2 calls the card by another name."""

    face: Card
    """The card."""


class ManniTwo(Manni):
    version = 2
    action_types = (KeepHand, PlayFace)

    def legal(self, state):
        legal = [one for one in super().legal(state) if not isinstance(one, TakeManni)]
        return [PlayFace(one.card) if isinstance(one, PlayCard) else one for one in legal]

    def decide(self, state, action, shuffle):
        return super().decide(
            state, PlayCard(action.face) if isinstance(action, PlayFace) else action, shuffle
        )
