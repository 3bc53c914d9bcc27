"""A game's oven, as far as its verification has turned it over."""

from collections.abc import Sequence

from domain.mamma_mia import notices
from domain.mamma_mia.cards import COLOURS
from domain.mamma_mia.ovens.forms import OvenEntry, OvenIngredients, OvenOrder, PlayedOven
from domain.ruleset import Notice


def played_oven(seen: Sequence[Notice], wanted_round: int) -> PlayedOven:
    """It is read from what came up, not from what was played: that would lay the oven open (MM-9), and
    would lack the leftovers that start it (MM-15)."""
    oven: list[OvenEntry] = []
    verifying = False
    for notice in seen:
        match notice:
            case notices.CookingEnded():
                verifying = notice.round == wanted_round
            case notices.IngredientsRevealed() if verifying:
                oven.append(OvenIngredients(notice.ingredient, notice.count))
            case notices.OrderBaked() if verifying:
                oven.append(
                    OvenOrder(COLOURS[notice.seat], notice.order, notice.kind, notice.from_hand or None)
                )
            case notices.OrderFailed() if verifying:
                oven.append(OvenOrder(COLOURS[notice.seat], notice.order))
    return PlayedOven(tuple(oven))
