"""Keeping a hand, or swapping it for the Manni (MA-4)."""

from domain.manni.actions import KeepHand, TakeManni
from domain.manni.events import HandKept, ManniTaken
from domain.manni.state import State
from domain.refusal import against

CHOICES = (KeepHand(), TakeManni())


def exchange(state: State, choice: KeepHand | TakeManni) -> HandKept | ManniTaken:
    if state.phase != "exchange":
        raise against("MA-4", "The exchange is over for this deal: play a card.")
    seat = state.to_move
    if isinstance(choice, KeepHand):
        return HandKept(seat)
    return ManniTaken(seat, hand=state.face_down, discarded=state.hands[seat])
