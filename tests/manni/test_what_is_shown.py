import re

import msgspec
import pytest

from domain.game.views.rulings import ruling_on, rulings
from domain.manni.actions import KeepHand, PlayCard, TakeManni
from domain.manni.rulings import DealRuling
from domain.ruleset import ALL_SEEING, SPECTATOR, Viewer
from tests.manni.positions import MANNI, UNSHUFFLED, after, cards, dealt, events_of
from tests.support.play import Table, play


def cards_in(value):
    return set(re.findall(r'"([3-9TJQKA][HSDC])"', msgspec.json.encode(value).decode()))


def test_a_seat_sees_its_hand_and_the_table():
    state = after(dealt(), KeepHand(), TakeManni(), "3S", "AC", "JS", "AD")
    assert msgspec.json.decode(msgspec.json.encode(MANNI.view(state, Viewer(0)))) == {
        "ruleset": "manni",
        "phase": "play",
        "deal": 1,
        "dealer": 2,
        "trump": "hearts",
        "hand": list(cards("3H 4H 5H 6H 4S 5S 6S 3D 4D 5D 6D")),
        "hand_sizes": [11, 11, 10],
        "manni_taken_by": 1,
        "trick": [{"seat": 2, "card": "AD"}],
        "last_trick": {
            "cards": [{"seat": 0, "card": "3S"}, {"seat": 1, "card": "AC"}, {"seat": 2, "card": "JS"}],
            "winner": 2,
        },
        "tricks_won": [0, 0, 1],
        "scores": [0, 0, 0],
        "secrets": None,
    }


def test_ma_4_the_manni_and_the_discard_stay_hidden_from_the_others():
    state = dealt()
    (taken,) = events_of(state, TakeManni())
    for viewer, own in [(SPECTATOR, ()), (Viewer(1), state.hands[1])]:
        assert cards_in(MANNI.announce(taken, viewer)) == set()
        assert cards_in(MANNI.view(state, viewer)) == set(own)
        assert cards_in(MANNI.view(after(state, TakeManni()), viewer)) == set(own)
    assert MANNI.announce(taken, Viewer(0)).hand == state.face_down


def test_eyes_that_see_all_see_every_card():
    assert len(cards_in(MANNI.view(dealt(), ALL_SEEING))) == 48


def test_a_deals_last_trick_can_still_be_seen_once_the_next_is_dealt():
    table = play("manni")
    first_of_second = next(game.cards for game in table.states if game.cards and game.cards.deal == 2)
    won = next(event for event in table.card_events if getattr(event, "trick", 0) == 12)
    assert MANNI.view(first_of_second, SPECTATOR).last_trick.winner == won.seat


@pytest.mark.parametrize(
    ("exchange", "trick", "reason", "why"),
    [
        (
            [KeepHand()] * 3,
            "3S 7S JS",
            "highest_of_suit_led",
            "Seat 2 wins trick 1 of deal 1 with the jack of spades: nobody played a trump (hearts), "
            "and it is the highest card of the suit led. Seat 0 led the 3 of spades, ",
        ),
        (
            [TakeManni()],
            "AC 7H AS",
            "highest_trump",
            "Seat 1 wins trick 1 of deal 1 with the 7 of hearts: hearts are trumps, "
            "and it is the only trump in the trick. Seat 0 led the ace of clubs, ",
        ),
    ],
)
def test_a_tricks_ruling_says_why_and_is_found_by_any_of_its_cards(exchange, trick, reason, why):
    table = Table(shuffle=UNSHUFFLED).start()
    for action in [*exchange, *map(PlayCard, cards(trick))]:
        table.move(action)
    (ruling,) = rulings(table.records)
    assert (ruling.reason, ruling.rules) == (reason, ("MA-7",))
    assert ruling.summary.startswith(why)
    found = [ruling_on([ruling], f"{table.game.id}.{record.seq}") for record in table.records[-5:]]
    assert found == [None, ruling, ruling, ruling, ruling]


def test_the_deals_rulings_add_up_to_the_result():
    table = play("manni", seed=2)
    deals = [ruling for ruling in rulings(table.records) if isinstance(ruling, DealRuling)]
    assert [deal.scores_before for deal in deals] == [(0, 0, 0), *(deal.scores_after for deal in deals[:-1])]
    assert deals[-1].scores_after == table.game.finish.scores
    assert deals[-1].summary.endswith("reaches the target, so the game ends.")
    assert deals[0].summary.endswith("so the game goes on.")
    for deal in deals:
        assert tuple(map(len, deal.trick_event_ids)) == deal.tricks_won
