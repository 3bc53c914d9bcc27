import pytest

from domain.game.fold import fold
from domain.game.log_format.commands import (
    AuditorComment,
    Comment,
    OpenDispute,
    Resign,
    ResolveDispute,
    ViewSecrets,
    WithdrawDispute,
)
from domain.game.log_format.events import SecretsViewed
from domain.game.log_format.record import decode_log
from domain.game.rulebook import MOST_AUDITOR_LOOKS, MOST_COMMENTS_PER_SIDE, MOST_DISPUTES_PER_PLAYER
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


def test_g_9_neither_side_nor_another_player_can_use_up_ones_comments():
    table = play(moves=5)
    for seq, seat in ((1, 0), (2, 0), (1, 1)):
        table.do(dispute(seq, seat))
    first, second, anothers = (one.seq for one in table.game.disputes)
    for kind, writer in ((Comment, player(0)), (AuditorComment, "auditor")):
        for number in range(MOST_COMMENTS_PER_SIDE):
            assert table.do(kind(writer, (first, second)[number % 2], hex_seed(number)))
        assert refusal_of(table, kind(writer, first, hex_seed("more"))) == (
            Conflict,
            "too_many_comments",
            "G-9",
        )
        assert table.do(kind(writer, first, hex_seed(0))) == []
    assert table.do(Comment(player(1), anothers, hex_seed(0)))
    assert table.do(AuditorComment("auditor", anothers, hex_seed(0)))
    assert table.do(WithdrawDispute(player(0), first))
    assert fold(decode_log(table.bodies)) == table.game


def test_g_9_the_disputes_before_the_start_share_their_comments_and_use_up_no_later_ones():
    table = Table("manni", 3)
    for seat in (0, 1):
        table.sit(seat)
        table.do(dispute(1, seat))
    first, second = (one.seq for one in table.game.disputes)
    for number in range(MOST_COMMENTS_PER_SIDE):
        table.do(Comment(player(0), first, hex_seed(number)))
    table.start()
    assert refusal_of(table, Comment(player(1), second, hex_seed(0))) == (
        Conflict,
        "too_many_comments",
        "G-9",
    )
    assert table.do(AuditorComment("auditor", second, hex_seed(0)))
    table.do(dispute(2))
    assert table.do(Comment(player(0), table.game.seq, hex_seed(0)))
