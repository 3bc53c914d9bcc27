"""The limits on a file lie above the longest log that the service can write."""

import json

import pytest

from domain.audit.document import MAX_EXPORT_BYTES, MOST_VALUES
from domain.audit.forms import LATEST_TIME
from domain.audit.reading import MOST_RECEIPTS
from domain.game.rulebook import MOST_AUDITOR_LOOKS, MOST_DISPUTES_PER_PLAYER, MOST_SEATS_LEFT
from domain.manni.scoring import LAST_DEAL
from tests.audit.house import eventful, export_of, records_of
from tests.kits import SETUPS

MOST_SEATS = 5
LONGEST_TEXT = 2000
MOST_TEXTS = 2 * MOST_DISPUTES_PER_PLAYER * MOST_SEATS
TABLE_EVENTS = {
    "game_created": 1,
    "seat_taken": MOST_SEATS_LEFT + MOST_SEATS,
    "seat_left": MOST_SEATS_LEFT,
    "game_started": 1,
    "seat_resigned": MOST_SEATS,
    "secrets_viewed": MOST_AUDITOR_LOOKS,
    "dispute_opened": MOST_TEXTS // 2,
    "dispute_resolved": MOST_TEXTS // 2,
    "game_finished": 1,
}

# Mamma Mia! has a greatest length because every turn moves a card one way (MM-5, MM-6): into the oven, or
# out of the supply or an order pile. No card comes back within a round.
INGREDIENTS, ORDERS, ROUNDS = 65, 40, 3
TURNS = (INGREDIENTS + ORDERS) + (INGREDIENTS + 1 + ORDERS)

# For each ruleset: the most moves, and the most events of its own. The clock may make every move.
LONGEST = {
    "manni": (LAST_DEAL * (3 + 36), LAST_DEAL * (1 + 3 + 36 + 12 + 1)),
    "mamma_mia": (ROUNDS * (TURNS + ORDERS), ROUNDS * (TURNS + 2 * INGREDIENTS + 4 * ORDERS + 5)),
    "sealed_bids": (24, 50),
}
# These are larger than other events, and far fewer.
DEALS = dict.fromkeys(["deal_started", "manni_taken", "deal_scored"], LAST_DEAL) | {
    "hands_dealt": 1,
    "round_started": ROUNDS - 1,
}


def widest(value):
    """A record as wide as one of its shape can be: the longest ids, and large numbers."""
    if isinstance(value, dict):
        return {name: "x" * 64 if name.endswith("_id") else widest(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(widest, value))
    return (LATEST_TIME if value > 10**9 else 99_999) if type(value) is int else value


def size(value):
    """Bytes and values, as an item of an export's list, indented by four, with CRLF, in UTF-16."""
    text = json.dumps({"events": [value]}, indent=4).replace("\n", "\r\n")
    return 2 * len(text), sum(map(text.count, ",[{"))


def test_the_limits_lie_above_the_longest_log(first_setup):
    fullest = max(
        (one for one in SETUPS if one.ruleset is first_setup.ruleset), key=lambda one: one.seat_count
    )
    sizes = {}
    for record in records_of(export_of(eventful(fullest))):
        kind = record["event"]["type"]
        found = size({"record": widest(record), "hash": "0" * 64})
        sizes[kind] = tuple(map(max, found, sizes.get(kind, found)))
    counted = TABLE_EVENTS | DEALS
    others = [found for kind, found in sizes.items() if kind not in counted]
    moves, events = LONGEST[first_setup.ruleset.id]
    text_bytes, _ = size({"seq": 99_999, "salt": "0" * 64, "text": "🍕" * LONGEST_TEXT})

    for measure, limit, per_text in ((0, MAX_EXPORT_BYTES, text_bytes), (1, MOST_VALUES, LONGEST_TEXT + 4)):
        total = sum(counted[kind] * found[measure] for kind, found in sizes.items() if kind in counted)
        total += (moves + events) * max(found[measure] for found in others) + MOST_TEXTS * per_text
        assert total < 0.8 * limit  # The rest is for the head, the names, and receipts sent along.
    assert moves + TABLE_EVENTS["seat_taken"] < MOST_RECEIPTS


@pytest.mark.parametrize("setup", [one for one in SETUPS if one.ruleset.id == "mamma_mia"][::3], ids=str)
def test_every_turn_of_mamma_mia_moves_a_card_so_that_no_game_goes_on_for_ever(setup):
    def to_go(kitchen):
        piles = len(kitchen.supply) + sum(map(len, kitchen.order_piles))
        return 2 * piles + sum(map(sum, kitchen.hands)) + sum(map(len, kitchen.orders_in_hand))

    table, ruleset = setup.table().start(), setup.ruleset
    while table.game.status == "playing":
        before, legal = table.game.cards, ruleset.legal(table.game.cards)
        for turn in (action for action in legal if hasattr(action, "draw")):
            after = before
            for event in ruleset.decide(before, turn, lambda label, cards: list(cards)):
                if type(event).__name__ == "CookingEnded":
                    break
                after = ruleset.evolve(after, event)
            assert to_go(after) < to_go(before)
        table.move()
    moves, events = LONGEST["mamma_mia"]
    assert table.game.moves_made <= moves
    assert len(table.card_events) <= events
