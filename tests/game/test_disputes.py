import pytest

from domain.game.fold import fold
from domain.game.log_format.commands import OpenDispute, Resign, ResolveDispute, ViewSecrets
from domain.game.log_format.events import SecretsViewed
from domain.game.log_format.record import decode_log
from domain.game.rulebook import MOST_AUDITOR_LOOKS, MOST_DISPUTES_PER_PLAYER
from domain.game.views.game import show
from domain.game.views.perspective import Perspective
from domain.refusal import Conflict, Forbidden
from tests.game.refusals import refusal_of
from tests.support.play import Table, hex_seed, play, player


def dispute(seq, seat=0):
    return OpenDispute(player(seat), seq, hex_seed("claim"), None)


def resolution(table, outcome):
    return ResolveDispute("auditor", table.game.disputes[-1].seq, outcome, hex_seed("note"))


def test_g_4_a_dispute_neither_pauses_play_nor_rewrites_the_log():
    table = play(moves=5)
    before, bodies = table.game, table.bodies
    table.do(dispute(6))
    table.do(resolution(table, "upheld"))
    assert table.bodies[:-2] == bodies
    game = table.game
    assert (game.cards, game.to_move, game.deadline) == (before.cards, before.to_move, before.deadline)
    assert table.play().game.finish == play().game.finish


def test_g_4_a_resolution_is_final():
    table = play(moves=5)
    table.do(dispute(6))
    table.do(resolution(table, "dismissed"))
    assert table.do(resolution(table, "dismissed")) == []
    assert refusal_of(table, resolution(table, "upheld")) == (Conflict, "already_resolved", "G-4")


def test_g_4_only_an_ended_game_is_voided_and_then_nobody_wins():
    table = play(options={"target_score": 1}, moves=5)
    table.do(dispute(6))
    assert refusal_of(table, resolution(table, "voided")) == (Conflict, "game_not_ended", "G-4")
    assert show(table.play().game, b"", Perspective(), {}).result.winners
    table.do(resolution(table, "voided"))
    result = show(table.game, b"", Perspective(), {}).result
    assert (result.voided, result.winners) == (True, ())
    assert fold(decode_log(table.bodies)) == table.game


def test_g_2_a_resigned_player_may_still_dispute():
    table = play(moves=1)
    table.do(Resign(player(0)))
    assert len(table.do(dispute(6))) == 1


def test_only_a_seated_player_disputes_and_only_an_event_that_exists():
    table = play(moves=1)
    assert refusal_of(table, dispute(1, seat=7))[:2] == (Forbidden, "not_seated")
    for seq in (0, table.game.seq + 1):
        assert refusal_of(table, dispute(seq))[1] == "event_not_reached"
    assert refusal_of(table, ResolveDispute("auditor", 1, "upheld", ""))[1] == "no_such_dispute"


def test_each_seat_disputes_an_event_once_and_only_so_many():
    table = play(moves=10)
    for seq in range(1, MOST_DISPUTES_PER_PLAYER + 1):
        assert table.do(dispute(seq))
    assert table.do(dispute(1)) == []
    assert refusal_of(table, dispute(table.game.seq))[1] == "too_many_disputes"
    assert table.do(dispute(1, seat=1))


def test_an_auditors_first_look_is_an_event_up_to_a_cap():
    table = play(moves=1)
    for number in range(MOST_AUDITOR_LOOKS):
        assert table.do(ViewSecrets(f"auditor-{number}")) == [SecretsViewed(f"auditor-{number}")]
    assert table.do(ViewSecrets("auditor-0")) == []
    assert refusal_of(table, ViewSecrets("one more"))[1] == "too_many_auditors"


@pytest.mark.parametrize("table", [Table, play], ids=["waiting", "finished"])
def test_a_look_is_no_event_while_no_card_is_secret(table):
    assert table().do(ViewSecrets("auditor")) == []
