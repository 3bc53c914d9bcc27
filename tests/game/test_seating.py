import pytest

from domain.game.decisions.clock import Due, due
from domain.game.log_format.commands import CancelGame, ExpireGame, LeaveSeat, SeatBots, TakeSeat
from domain.game.log_format.events import BotSeated, GameCancelled, GameStarted, SeatLeft, SeatTaken
from domain.game.rulebook import MOST_SEATS_LEFT
from domain.game.views.game import show
from domain.game.views.perspective import Perspective
from domain.refusal import Conflict, Forbidden, Illegal
from tests.game.refusals import refusal_of
from tests.support.play import CREATED_AT, HOST, Table, hex_seed, play, player

WEEK = 7 * 24 * 60 * 60 * 1000


def first_deal(*seeds, order=(0, 1, 2), **table):
    table = Table(**table)
    for seat in order:
        table.do(TakeSeat(player(seat), seat, seeds[seat]))
    return table.card_events[0]


@pytest.mark.parametrize(
    ("setup", "code"),
    [
        ({"ruleset": "snap"}, "unknown_ruleset"),
        ({"rules_version": 99}, "unknown_ruleset"),
        ({"seat_count": 4}, "bad_seat_count"),
        ({"move_seconds": 0}, "bad_move_seconds"),
        ({"move_seconds": 604_801}, "bad_move_seconds"),
        ({"options": {"variant": "basic"}}, "bad_options"),
        ({"options": {"target_score": "3"}}, "bad_options"),
    ],
)
def test_a_table_that_cannot_be_played_is_not_opened(setup, code):
    with pytest.raises(Illegal) as refusal:
        Table(**setup)
    assert refusal.value.code == code


def test_the_first_event_spells_out_the_default_options():
    assert Table().game.setup.options == {"target_score": 10}


def test_a_player_gets_the_lowest_free_seat_and_the_last_seat_starts_the_game():
    table = Table()
    table.sit(1)
    assert table.do(TakeSeat("ann", None, None)) == [SeatTaken(0, "ann", None)]
    assert table.game.status == "waiting"
    assert table.do(TakeSeat("bo", None, None))[:2] == [SeatTaken(2, "bo", None), GameStarted()]
    assert (table.game.status, table.game.to_move) == ("playing", 0)


def test_a_seat_must_exist_and_be_free():
    table = Table()
    table.sit(0)
    assert refusal_of(table, TakeSeat("ann", 0, None)) == (Conflict, "seat_taken", None)
    for seat in (-1, 3):
        assert refusal_of(table, TakeSeat("ann", seat, None)) == (Illegal, "no_such_seat", "MA-1")
    assert refusal_of(table.start(), TakeSeat("ann", None, None))[1] == "game_not_waiting"


def test_sitting_down_again_changes_nothing_however_late_unless_it_differs():
    table = play(moves=3)
    seed = table.game.seats[1].seed
    assert table.do(TakeSeat(player(1), 1, seed)) == table.do(TakeSeat(player(1), None, seed)) == []
    for seat, other_seed in [(2, seed), (1, None), (1, hex_seed("other"))]:
        assert refusal_of(table, TakeSeat(player(1), seat, other_seed))[:2] == (Conflict, "already_seated")


def test_the_deal_depends_on_every_seed_but_not_on_who_sat_down_first():
    a, b = hex_seed("a"), hex_seed("b")
    seedings = [(None, None, None), (a, None, None), (None, a, None), (None, None, a), (a, b, a), (b, a, a)]
    assert len({first_deal(*seeds) for seeds in seedings}) == len(seedings)
    assert first_deal(a, b, None) == first_deal(a, b, None, order=(2, 0, 1))
    assert first_deal(a, b, None) != first_deal(a, b, None, server_seed=hex_seed("other"))


def test_a_player_who_stands_up_takes_their_seed_along():
    table = Table()
    table.do(TakeSeat("ann", 0, hex_seed("ann")))
    assert table.do(LeaveSeat("ann")) == [SeatLeft(0, "ann")]
    assert table.do(LeaveSeat("ann")) == []
    assert table.start().card_events == Table().start().card_events
    assert refusal_of(table, LeaveSeat(player(0))) == (Conflict, "game_not_waiting", None)


def test_seat_changes_are_capped_and_the_game_can_still_start():
    table = Table()
    for _ in range(MOST_SEATS_LEFT):
        table.sit(0)
        table.do(LeaveSeat(player(0)))
    table.sit(0)
    assert refusal_of(table, LeaveSeat(player(0)))[1] == "too_many_seat_changes"
    assert table.start().game.status == "playing"


def test_only_the_creator_fills_the_empty_seats_with_bots_and_only_once():
    table = Table()
    table.sit(1)
    assert refusal_of(table, SeatBots(player(1), "random"))[:2] == (Forbidden, "not_creator")
    seated = table.do(SeatBots(HOST, "random"))
    assert seated[:3] == [BotSeated(0, "random"), BotSeated(2, "random"), GameStarted()]
    assert table.do(SeatBots(HOST, "random")) == []
    assert refusal_of(table, SeatBots(HOST, "standard"))[1] == "game_not_waiting"
    assert due(table.game).what == "bot"
    assert table.play().game.status == "finished"


def test_only_the_creator_cancels_and_that_reveals_the_seed():
    table = Table()
    assert refusal_of(table, CancelGame("ann"))[:2] == (Forbidden, "not_creator")
    assert show(table.game, b"", Perspective(HOST), {}).server_seed is None
    assert table.do(CancelGame(HOST)) == [GameCancelled("creator")]
    assert table.do(CancelGame(HOST)) == []
    assert show(table.game, b"", Perspective(), {}).server_seed == table.server_seed
    assert refusal_of(table, TakeSeat("ann", None, None))[1] == "game_not_waiting"
    assert due(table.game) is None


def test_a_started_game_is_neither_cancelled_nor_expired():
    table = Table().start()
    assert refusal_of(table, CancelGame(HOST))[1] == "game_not_waiting"
    assert refusal_of(table, ExpireGame(), CREATED_AT + WEEK)[1] == "game_not_waiting"


def test_g_3_a_game_still_waiting_after_seven_days_is_cancelled():
    table = Table()
    table.sit(0)
    assert due(table.game) == Due("expiry", CREATED_AT + WEEK)
    assert refusal_of(table, ExpireGame(), CREATED_AT + WEEK - 1) == (Conflict, "not_due", "G-3")
    assert table.do(ExpireGame(), CREATED_AT + WEEK) == [GameCancelled("expired")]
