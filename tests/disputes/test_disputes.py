from concurrent.futures import ThreadPoolExecutor

from domain.game.rulebook import MOST_DISPUTES_PER_PLAYER, MOST_DISPUTES_WHILE_WAITING
from tests.disputes.house import (
    audit,
    dispute,
    events_of,
    every_game,
    new_auditor,
    node_on,
    resolve,
    short_game,
    table_for,
)
from tests.support.api import Caller, HttpTable, as_read, ok, problem, register


@every_game
def test_g_4_a_dispute_gets_its_finding_at_once_and_play_goes_on(node, auditor, setup):
    table = table_for(node, setup).play(3)
    before, log = table.game(), events_of(table)
    opened = ok(dispute(table, before["seq"], seat=1), 201)
    assert opened["id"] == f"{table.id}.{before['seq'] + 1}"
    assert (opened["status"], opened["seat"], opened["event_id"]) == ("open", 1, before["event_id"])
    assert (opened["finding"]["valid"], opened["finding"]["first_bad_event_id"]) == (True, None)
    assert ok(resolve(auditor, opened, "upheld"))["status"] == "upheld"

    *earlier, opening, resolution = events_of(table)
    assert (earlier, opening["type"], resolution["type"]) == (log, "dispute_opened", "dispute_resolved")
    assert [table.game()[key] for key in ("turn", "view")] == [before["turn"], before["view"]]
    assert table.move()


def test_g_4_a_resolution_is_final_and_safe_to_repeat(node, auditor):
    table = short_game(node)
    opened = ok(dispute(table, 1), 201)
    resolved = ok(resolve(auditor, opened))
    table.play()
    assert ok(resolve(auditor, opened)) == resolved
    for change in ({"outcome": "upheld"}, {"outcome": "voided"}, {"note": "On second thoughts."}):
        assert problem(resolve(auditor, opened, **change), 409, "already_resolved")["rule"] == "G-4"
    assert ok(auditor.get(f"/v1/disputes/{opened['id']}")) == as_read(resolved)


def test_g_4_only_an_ended_game_is_voided_and_then_nobody_wins(node, auditor):
    table = short_game(node)
    opened = ok(dispute(table, 1), 201)
    assert problem(resolve(auditor, opened, "voided"), 409, "game_not_ended")["rule"] == "G-4"
    result = table.play().game()["result"]
    assert result["winners"]
    ok(resolve(auditor, opened, "voided"))
    assert table.game()["result"] == result | {"winners": [], "voided": True}
    assert audit(node, ok(auditor.get(f"{table.path}/export")), table.receipts)["valid"]


def test_a_repeat_gives_the_same_dispute_and_another_claim_is_refused(node):
    table = short_game(node)
    opened = ok(dispute(table, 5), 201)
    seq = table.play().game()["seq"]
    assert ok(dispute(table, 5), 201) == opened
    problem(dispute(table, 5, claim="Something else."), 409, "already_disputed")
    assert table.game()["seq"] == seq
    assert ok(dispute(table, 5, seat=1), 201)["id"] != opened["id"]


def test_a_repeat_succeeds_after_its_player_has_stood_up_or_changed_seats(node):
    table = HttpTable(node, seated=1)
    opened, player = ok(dispute(table, 1), 201), table.players[0]
    ok(player.delete(f"{table.path}/seats/me"))
    assert ok(dispute(table, 1), 201) == opened
    ok(player.post(f"{table.path}/seats", {"seat": 2}))
    assert ok(dispute(table, 1), 201) == opened


def test_racing_claims_and_racing_auditors_on_two_nodes_have_one_winner(node, auditor):
    table, colleague = short_game(node), new_auditor(node)
    path = f"/v1/events/{table.id}.1/disputes"
    with node_on(node.database_url, node.data_dir) as other, ThreadPoolExecutor(4) as pool:
        players = [table.players[0].at(where) for where in (node, other) * 2]
        replies = list(pool.map(lambda player, claim: player.post(path, {"claim": claim}), players, "abcd"))
        assert sorted(reply.status_code for reply in replies) == [201, 409, 409, 409]
        [opened] = table.players[0].all(f"{table.path}/disputes")
        assert opened in [as_read(reply.json()) for reply in replies]
        replies = pool.map(resolve, [auditor, colleague.at(other)], [opened] * 2, ["upheld", "dismissed"])
        assert sorted(reply.status_code for reply in replies) == [200, 409]


def test_a_player_has_only_so_many_disputes(node):
    table = short_game(node).play()
    opened = [ok(dispute(table, seq), 201) for seq in range(1, MOST_DISPUTES_PER_PLAYER + 1)]
    refusal = problem(dispute(table, MOST_DISPUTES_PER_PLAYER + 1), 409, "too_many_disputes")
    assert str(MOST_DISPUTES_PER_PLAYER) in refusal["detail"]
    assert ok(dispute(table, 1), 201) == opened[0]
    opened.append(ok(dispute(table, 1, seat=1), 201))
    assert Caller(node).all(f"{table.path}/disputes", limit=4) == list(map(as_read, opened))


def test_nobody_can_use_up_a_seats_disputes_before_its_player_comes(node):
    table, spoiler = short_game(node, seated=0), register(node)
    ok(spoiler.post(f"{table.path}/seats", {"seat": 0}))
    for seq in range(1, MOST_DISPUTES_WHILE_WAITING + 1):
        ok(spoiler.post(f"/v1/events/{table.id}.{seq}/disputes", {"claim": "No."}), 201)
    ok(spoiler.delete(f"{table.path}/seats/me"))
    seq = table.sit(0)["seq"]
    problem(dispute(table, seq), 409, "too_many_disputes")
    ok(dispute(table, table.sit(1)["seq"]), 201)


def test_until_the_end_only_its_author_and_auditors_read_a_claim_or_a_note(node, auditor):
    table = short_game(node)
    claim, note = "I hold the 30, <b>partner</b> \x1b[31m\u202e 🍕", "Seat 0 does hold the 30."
    opened = ok(dispute(table, 5, claim=claim), 201)
    ok(resolve(auditor, opened, note=note))

    def words(caller):
        shown = ok(caller.get(f"/v1/disputes/{opened['id']}"))
        assert caller.all(f"{table.path}/disputes") == [shown]
        return shown["claim"], shown["resolution"]["note"]

    callers = (auditor, *table.players, Caller(node))
    assert list(map(words, callers)) == [(claim, note), (claim, None), (None, None), (None, None)]
    table.play()
    assert set(map(words, callers)) == {(claim, note)}


def test_only_a_seated_player_disputes_an_event_that_exists_with_a_claim_that_can_be_kept(node, auditor):
    table, private = short_game(node), short_game(node, private=True)
    path, claim = f"/v1/events/{table.id}.1/disputes", {"claim": "No."}
    problem(Caller(node).post(path, claim), 401)
    problem(register(node).post(path, claim), 403, "not_seated")
    problem(auditor.post(path, claim), 403, "players_only")
    problem(table.players[0].post(f"/v1/events/{private.id}.1/disputes", claim), 404, "game_not_found")
    problem(dispute(table, 999), 404, "event_not_found")
    for bad in ("", " \n", "a\0b", "a" * 2001, 7):
        assert "claim" in problem(dispute(table, 1, claim=bad), 400)["detail"]
    assert Caller(node).all(f"{table.path}/disputes") == []

    problem(auditor.get(f"/v1/disputes/{table.id}.1"), 404, "dispute_not_found")
    problem(resolve(auditor, {"id": f"{table.id}.1"}), 404, "dispute_not_found")
    problem(table.players[0].get(f"/v1/disputes/{ok(dispute(private, 1), 201)['id']}"), 404, "game_not_found")
