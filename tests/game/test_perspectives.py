import msgspec
import pytest

from domain.game.views.game import show
from domain.game.views.notices import notice
from domain.game.views.perspective import Perspective, choose_perspective, is_open_to
from domain.refusal import Forbidden, Illegal
from domain.ruleset import ALL_SEEING, SPECTATOR, Viewer
from tests.support.play import HOST, Table, play, player


def viewer(game, asked, player_id=None, auditor=False):
    return choose_perspective(game, asked, player_id, auditor).viewer(game)


def test_until_the_end_a_player_sees_as_themselves_or_as_a_spectator():
    game = play(moves=1).game
    assert viewer(game, None, player(1)) == viewer(game, "seat:1", player(1)) == Viewer(1)
    assert viewer(game, "spectator", player(1)) == viewer(game, None) == viewer(game, None, HOST) == SPECTATOR
    for asked, player_id in [("all", player(1)), ("seat:0", player(1)), ("seat:0", None), ("all", HOST)]:
        with pytest.raises(Forbidden):
            viewer(game, asked, player_id)


@pytest.mark.parametrize(("moves", "auditor"), [(1, True), (None, False)])
def test_an_auditor_at_any_time_and_anyone_after_the_end_may_borrow_any_eyes(moves, auditor):
    game = play(options={"target_score": 1}, moves=moves).game
    assert viewer(game, None, auditor=auditor) == SPECTATOR
    assert viewer(game, "all", auditor=auditor) == ALL_SEEING
    assert viewer(game, "seat:2", auditor=auditor) == Viewer(2)
    with pytest.raises(Illegal):
        viewer(game, "seat:3", auditor=auditor)


def test_not_even_eyes_that_see_all_get_a_seed_before_the_end():
    table = play(options={"target_score": 1})
    secrets = [table.server_seed, *(seat.seed for seat in table.game.seats)]
    sent = [
        msgspec.json.encode(
            (notice(table.game, record, ALL_SEEING), show(game, b"", Perspective(sees_all=True), {}))
        )
        for record, game in zip(table.records, table.states, strict=True)
    ]
    assert not any(secret.encode() in b"".join(sent[:-1]) for secret in secrets)
    assert table.server_seed.encode() in sent[-1]


def test_a_private_game_is_open_to_its_creator_its_players_and_its_invite():
    table = Table(private=True)
    table.sit(0)
    game = table.game
    invite = show(game, b"", Perspective(HOST), {}).invite
    assert (
        show(game, b"", Perspective(player(0)), {}).invite
        is show(game, b"", Perspective(sees_all=True), {}).invite
        is None
    )
    assert (
        is_open_to(game, HOST, None) and is_open_to(game, player(0), None) and is_open_to(game, None, invite)
    )
    assert not any(is_open_to(game, "stranger", wrong) for wrong in (None, "", invite[:-1], "é"))
    assert is_open_to(Table().game, None, None)
