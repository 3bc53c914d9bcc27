from collections import Counter

import pytest
from msgspec.structs import replace

from domain.game.views.notices import notice
from domain.mamma_mia.actions import DeclineOrder
from domain.mamma_mia.evidence import SuppliedCards, TakenCards
from domain.ruleset import SPECTATOR
from tests.kits.mamma_mia import SETUPS
from tests.mamma_mia.positions import BROWN, RED, RULES, YELLOW, Position, complete, named, turn
from tests.support.play import play


def rulings(position, by="player"):
    seen = [RULES.announce(event, SPECTATOR) for event in position.events]
    return list(RULES.rulings([replace(one, id=f"g.{seq}", by=by) for seq, one in enumerate(seen, 1)]))


def olives_taken(brown="MM"):
    """Yellow bakes four of the five olives, and then brown is asked about its own four_olive."""
    position = Position(
        {RED: "OOOOO", YELLOW: "AAA", BROWN: "MM" + brown},
        {YELLOW: ["four_olive"], BROWN: ["four_olive"]},
        supply="*",
    )
    position.do(turn("OOOOO", draw="orders")).do(turn("A", "four_olive", "orders"))
    return position.do(turn("MM", "four_olive"))


def test_a_failed_order_is_explained_by_the_table_and_the_order_that_took_its_cards():
    baked, failed = rulings(olives_taken().do(DeclineOrder()))
    assert (baked.reason, baked.by, baked.asked_event_id) == ("complete_on_table", None, None)
    assert (failed.reason, failed.by, failed.missing) == ("declined", "player", named("OOO"))
    assert failed.table_before == failed.table_after == named("MM O")
    assert failed.supplied_by == (
        SuppliedCards("g.1", 1, RED, "olive", 1),
        SuppliedCards("g.6", 1, BROWN, "mushroom", 1),
    )
    assert failed.taken_by == (TakenCards(baked.event_id, YELLOW, "four_olive", named("OOOO")),)
    assert failed.rules == ("MM-2", "MM-10", "MM-11", "MM-17")
    assert failed.summary == (
        "Brown's four_olive was not baked. It needs 1 mushroom and 4 olives, and when it came up the table "
        "held 2 mushrooms and 1 olive. So 3 olives were missing. The owner added no cards, so the order took "
        "nothing and went under its owner's pile. Earlier in this oven, yellow's four_olive took 4 olives."
    )


def test_a_ruling_does_not_tell_whether_a_seat_that_declined_could_have_completed():
    able, unable = olives_taken("OOO"), olives_taken("SSS")
    assert (complete("OOO") in able.legal, complete("OOO") in unable.legal) == (True, False)
    assert rulings(able.do(DeclineOrder())) == rulings(unable.do(DeclineOrder()))


@pytest.mark.parametrize(
    ("by", "words"), [("clock", "The clock ran out"), ("bot", "The bot playing that seat")]
)
def test_a_ruling_says_when_the_clock_or_a_bot_answered(by, words):
    unasked, asked = rulings(olives_taken("OOO").do(complete("OOO")), by)
    assert (asked.by, asked.from_hand, asked.reason) == (by, named("OOO"), "completed_from_hand")
    assert (words in asked.summary, words in unasked.summary) == (True, False)
    assert ("G-1" in asked.rules) == (by == "clock")


def test_each_event_of_an_order_finds_its_ruling_and_no_other_event_does():
    position = olives_taken().do(DeclineOrder())
    failed = rulings(position)[-1]
    found = [(seq, tag) for seq, tag in enumerate(position.tags, 1) if failed.concerns(f"g.{seq}")]
    assert found == [(7, "order_played"), (16, "order_revealed"), (17, "owner_asked"), (18, "order_failed")]


def test_cards_carried_over_are_traced_to_the_round_that_played_them():
    position = Position({RED: "OOOO SS"}, {RED: ["four_olive"]}, supply="*", variant="publisher")
    (ruling,) = rulings(position.do(turn("OOOO")).do(turn("S", "four_olive")))
    assert [(lot.event_id, lot.round, lot.count) for lot in ruling.supplied_by] == [
        ("g.1", 1, 4),
        ("g.8", 2, 1),
    ]
    assert (ruling.round, "MM-15" in ruling.rules) == (2, True)
    assert "4 had been carried over" in ruling.summary


@pytest.mark.parametrize(("seats", "options"), SETUPS)
def test_the_evidence_of_random_games_agrees_with_their_logs(seats, options):
    for seed in range(3):
        table = play("mamma_mia", seats, options, seed=seed)
        seen = {one.id: one for one in (notice(table.game, record, SPECTATOR) for record in table.records)}
        found = list(RULES.rulings(list(seen.values())))
        assert len(found) == sum(one.__struct_config__.tag == "order_played" for one in seen.values()) > 0
        spent = Counter()
        for ruling in found:
            played = seen[ruling.played_event_id]
            assert (played.seat, played.order) == (ruling.seat, ruling.order)
            assert ruling.table_before == seen[ruling.revealed_event_id].table
            supplied = Counter()
            for lot in ruling.supplied_by:
                source = seen[lot.event_id]
                assert (source.seat, source.ingredient) == (lot.seat, lot.ingredient)
                assert source.seq < played.seq
                supplied[lot.ingredient] += lot.count
                spent[lot.event_id] += lot.count * ruling.baked
                assert spent[lot.event_id] <= source.count
            if ruling.baked:
                assert supplied == seen[ruling.event_id].from_table
            for taker in ruling.taken_by:
                assert Counter(taker.cards) <= Counter(seen[taker.event_id].from_table)
        half = list(RULES.rulings(list(seen.values())[: len(seen) // 2]))
        assert half == found[: len(half)]
