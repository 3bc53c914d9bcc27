import pytest
from msgspec.structs import replace

from domain.fairness.shuffle import FairDice
from domain.game.log_format.commands import SeatBots
from domain.mamma_mia.actions import MammaMiaOptions
from domain.ruleset import Knowledge, Viewer
from tests.kits.mamma_mia import SETUPS
from tests.mamma_mia.positions import BROWN, RED, RULES, YELLOW, Position, complete, turn
from tests.support.play import HOST, Table


def choice(position):
    viewer = Viewer(RULES.to_move(position.state))
    seen = [RULES.announce(event, viewer) for event in position.events]
    known = Knowledge(viewer.seat, MammaMiaOptions(), position.view(viewer), seen, position.legal)
    return RULES.choose(known, FairDice(b"key", "test"))


def browns_turn(yellows_order):
    position = Position(
        {RED: "OOOO", YELLOW: "AA", BROWN: "MM SSS P"},
        {YELLOW: ["four_olive"], BROWN: ["four_olive"]},
        supply="SSS*",
    )
    return position.do(turn("OOOO", draw="orders")).do(turn("A", yellows_order, "orders"))


def test_the_bot_plays_an_order_for_ingredients_that_it_remembers_in_the_oven():
    assert choice(browns_turn(None)).order == "four_olive"


def test_the_bot_holds_an_order_back_when_an_earlier_one_will_take_its_ingredients():
    assert choice(browns_turn("four_olive")).order is None


def test_the_bot_completes_with_the_kind_that_leaves_its_next_order_the_cards():
    position = Position(
        {RED: "SS A M", YELLOW: "AAAAA", BROWN: "MMMMM"},
        {RED: ["monotoni", "four_pineapple"]},
        {3: ["minimale", "monotoni"], 4: ["minimale"]},
        supply="*",
        turn=YELLOW,
    )
    position.do(turn("AAAAA", draw="orders")).do(turn("MMMMM", draw="orders"))
    position.do(turn(draw="orders")).do(turn(draw="orders")).do(turn("S", "monotoni", "orders"))
    position.state = replace(position.state, turn=RED)
    position.do(turn("S", "four_pineapple"))
    assert position.legal[:2] == [complete("A", "pineapple"), complete("M", "mushroom")]
    assert choice(position) == complete("M", "mushroom")


@pytest.mark.parametrize(("seats", "options"), SETUPS)
def test_standard_bots_play_a_whole_game_and_every_one_delivers(seats, options):
    table = Table("mamma_mia", seats, options, seed=1)
    table.do(SeatBots(HOST, "standard"))
    assert min(table.play().game.finish.scores) > 0
