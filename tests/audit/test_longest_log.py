"""The limits on a file lie above the longest log that the service can write."""

import json

import msgspec
import pytest

from domain.audit.document import MAX_EXPORT_BYTES, MOST_VALUES, parse_document
from domain.audit.forms import LATEST_TIME
from domain.audit.reading import MOST_EVENTS, MOST_RECEIPTS
from domain.fairness.chain import text_hash
from domain.game.log_format.commands import (
    AuditorComment,
    Comment,
    MakeMove,
    OpenDispute,
    ResolveDispute,
    VoidGame,
    WithdrawDispute,
)
from domain.game.rulebook import (
    MOST_AUDITOR_LOOKS,
    MOST_COMMENTS_PER_SIDE,
    MOST_DISPUTES_PER_PLAYER,
    MOST_DISPUTES_WHILE_WAITING,
    MOST_RESERVATIONS,
    MOST_RESTORES,
    MOST_SEATS_FREED,
    MOST_SEATS_LEFT,
    MOST_SEATS_VACATED,
)
from domain.manni.scoring import LAST_DEAL
from tests.audit.house import SALT, capped, eventful, export_of, records_of
from tests.kits import SETUPS
from tests.support.play import hex_seed, player
from tests.support.signing import SigningTable

MOST_SEATS = 5
LONGEST_TEXT = 2000
MOST_DISPUTES = MOST_DISPUTES_PER_PLAYER * MOST_SEATS + MOST_DISPUTES_WHILE_WAITING


def most_comments(seats):
    """Two sides for each player's disputes and for those before the start, and each player as an opponent."""
    return MOST_COMMENTS_PER_SIDE * (2 * (seats + 1) + seats)


TABLE_EVENTS = {
    "game_created": 1,
    "seat_taken": MOST_SEATS_LEFT + MOST_SEATS_FREED + MOST_SEATS_VACATED + MOST_SEATS,
    # With the other events that free or reserve a seat, which are as small.
    "seat_left": MOST_SEATS_LEFT + MOST_SEATS_FREED + MOST_SEATS_VACATED + MOST_SEATS + 2 * MOST_RESERVATIONS,
    "game_started": 1 + MOST_RESTORES,  # With `game_restored`.
    "seat_resigned": 2 * MOST_SEATS,  # With `seat_taken_over`.
    "secrets_viewed": MOST_AUDITOR_LOOKS,
    "dispute_opened": MOST_DISPUTES,
    "dispute_commented": most_comments(MOST_SEATS),
    "dispute_resolved": MOST_DISPUTES,
    "dispute_withdrawn": MOST_DISPUTES,
    "game_voided": 1,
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


def argued_over(table):
    table.do(OpenDispute(player(0), 1, hex_seed("claim"), None))
    opened = table.game.seq
    table.do(Comment(player(0), opened, hex_seed("comment"), hex_seed("key")))
    table.do(WithdrawDispute(player(0), opened))
    table.do(VoidGame("auditor", hex_seed("note")))
    return table


def test_the_limits_lie_above_the_longest_log(first_setup):
    fullest = max(
        (one for one in SETUPS if one.ruleset is first_setup.ruleset), key=lambda one: one.seat_count
    )
    sizes = {}
    for record in records_of(export_of(argued_over(eventful(fullest)))):
        kind = record["event"]["type"]
        if kind.startswith("dispute_"):
            record["command"]["signed"] = {"seq": 1, "signature": "0" * 128}
        found = size({"record": widest(record), "hash": "0" * 64})
        sizes[kind] = tuple(map(max, found, sizes.get(kind, found)))
    counted = TABLE_EVENTS | DEALS
    others = [found for kind, found in sizes.items() if kind not in counted]
    moves, events = LONGEST[first_setup.ruleset.id]
    text_bytes, _ = size({"seq": 99_999, "salt": "0" * 64, "text": "🍕" * LONGEST_TEXT})
    texts = 2 * MOST_DISPUTES + most_comments(fullest.seat_count) + 2  # A voiding's note, and the label.

    for measure, limit, per_text in ((0, MAX_EXPORT_BYTES, text_bytes), (1, MOST_VALUES, LONGEST_TEXT + 4)):
        total = sum(counted[kind] * found[measure] for kind, found in sizes.items() if kind in counted)
        total += (moves + events) * max(found[measure] for found in others) + texts * per_text
        assert total < 0.8 * limit  # The rest is for the head, the names, and receipts sent along.
    assert moves + TABLE_EVENTS["seat_taken"] < MOST_RECEIPTS
    assert moves + events + sum(TABLE_EVENTS.values()) < MOST_EVENTS


class LongestGame(SigningTable):
    """Every deal that Manni allows. Each seat misses two deadlines in three, and signs its other moves."""

    def __init__(self):
        self._hashes = []
        super().__init__(options={"target_score": 20}, seeing=range(3))
        self.start()
        while not self.game.ended:
            head = self.head
            self._play_deal()
            if max(self.game.cards.scores) >= 20:  # It would end the game, so play that deal again.
                self.head, seq = head, head.game.seq
                del self.records[seq:], self.entries[seq:], self._hashes[seq:]

    @property
    def hashes(self):
        self._hashes += [entry.hash for entry in self.entries[len(self._hashes) :]]
        return self._hashes

    def _play_deal(self):
        deal = self.game.cards.deal
        while not self.game.ended and (game := self.game).cards.deal == deal:
            by = "clock" if game.occupant(game.to_move).missed_in_a_row < 2 else "player"
            action = self._rng.choice(game.ruleset.legal(game.cards))
            self.do(MakeMove(game.moves_made + 1, game.to_move, by, action), game.deadline)


def test_the_longest_game_verifies_in_512_mib_however_it_was_saved(tmp_path):
    table, words = LongestGame(), '🍕{"' * (LONGEST_TEXT // 3)
    assert table.game.cards.deal == LAST_DEAL
    ending, texts = table.game.seq, {}
    for number in range(3 * MOST_DISPUTES_PER_PLAYER):
        table.do(OpenDispute(player(number % 3), number + 1, text_hash(SALT, words), None))
        opened = table.game.seq
        for turn in range(MOST_COMMENTS_PER_SIDE // MOST_DISPUTES_PER_PLAYER):
            for kind, writer in ((Comment, player(number % 3)), (AuditorComment, "auditor")):
                texts[table.game.seq + 1] = comment = words + str(turn)
                table.do(kind(writer, opened, text_hash(SALT, comment)))
        table.do(ResolveDispute("auditor", opened, "dismissed", text_hash(SALT, words)))
    export = export_of(table, texts=dict.fromkeys(range(ending + 1, table.game.seq + 1), words) | texts)
    text = msgspec.json.format(json.dumps(export, ensure_ascii=False), indent=4).replace("\n", "\r\n")
    (tmp_path / "game.json").write_bytes(text.encode("utf-16"))
    done = capped(tmp_path / "game.json")
    assert done.returncode == 0, done.stderr
    assert parse_document(text.replace("    ", " " * 8).encode()) == export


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
