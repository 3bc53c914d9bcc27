"""How the demo's two players choose, so that Ann's first order fails whatever the shuffle.

Ann puts that order on the oven's very first card, so it will lack at least three. She then plays her
ingredients away, and draws orders in their place. Ben lets the round last by playing one card a turn. By
the time the oven is turned over she holds one ingredient at most, and cannot complete it.
"""

from service.demo.venue import Json

ANN = 0


def choose(game: Json) -> Json:
    """The action for a game as the seat to move sees it."""
    view = game["view"]
    legal: list[Json] = game["legal"]
    if view["phase"] == "verifying":
        return max(legal, key=lambda action: action["type"] == "complete_order")
    wanted = "supply" if view["hand"]["orders"] else "orders"

    def merit(action: Json) -> tuple[int, ...]:
        count, has_order, pile = action["count"], action["order"] is not None, action["draw"]
        if game["turn"]["move"] == 1:
            return -count, has_order, pile == "orders"
        if view["round"] > 1:
            return count, has_order, pile == wanted
        if game["you"] == ANN:
            return count, not has_order, pile == "orders"
        return -count, pile == "supply", not has_order

    return max(legal, key=merit)
