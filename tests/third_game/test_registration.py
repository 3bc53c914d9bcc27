from domain import registry
from tests import third_game
from tests.support.play import play


def test_the_third_game_is_known_only_while_it_is_registered():
    with third_game.registered():
        assert play("sealed_bids", 2).game.status == "finished"
    assert "sealed_bids" not in registry.current()
    assert "manni" in registry.current()
