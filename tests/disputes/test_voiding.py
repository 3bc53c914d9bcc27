from tests.disputes.house import audit, dispute, resolve, short_game, withdraw
from tests.support.api import Caller, as_read, ok, problem
from tests.support.feed import assert_feed_matches_logs, told


def void(auditor, table, note="One person held both seats."):
    return auditor.post(f"{table.path}/voiding", {"note": note})


def last_ruling(table):
    return table.players[0].all(f"{table.path}/rulings", text=True)[-1]


def test_g_10_an_auditor_voids_an_ended_game_once_and_anyone_reads_why(node, auditor):
    table, anyone = short_game(node), Caller(node)
    problem(void(auditor, table), 409, "game_not_ended")
    result = table.play().game()["result"]
    problem(anyone.get(f"{table.path}/voiding"), 404, "not_voided")

    voided = ok(void(auditor, table))
    assert voided["result"] == result | {"winners": [], "voided": True}
    assert ok(void(auditor, table)) == voided
    assert as_read(voided) == ok(auditor.get(table.path))
    problem(void(auditor, table, "On second thoughts."), 409, "already_voided")
    why = ok(anyone.get(f"{table.path}/voiding"))
    assert (why["event_id"], why["auditor_id"], why["dispute_id"]) == (voided["event_id"], auditor.id, None)
    assert why["note"] == "One person held both seats."
    assert why["note"] in anyone.get(f"{table.path}/transcript").text

    report = audit(node, ok(anyone.get(f"{table.path}/export")), [voided])
    assert (report["valid"], report["result"]) == (True, voided["result"])
    ok(resolve(auditor, ok(dispute(table, 1), 201), "voided"))
    assert ok(anyone.get(f"{table.path}/voiding")) == why
    items = told(assert_feed_matches_logs(anyone, [table.id]), table.id)
    assert [event_id for kind, event_id in items if kind == "game_voided"] == [why["event_id"]]


def test_g_10_an_open_dispute_comes_first_but_a_closed_one_prevents_nothing(node, auditor):
    table = short_game(node).play()
    opened = ok(dispute(table, 1), 201)
    assert problem(void(auditor, table), 409, "game_disputed")["rule"] == "G-10"
    ok(withdraw(table.players[0], opened))
    assert ok(void(auditor, table))["result"]["voided"]


def test_a_voided_games_ruling_names_no_winner_but_a_finding_keeps_it_as_it_stood(node, auditor):
    table = short_game(node)
    ok(table.players[1].post(f"{table.path}/resignation"))
    with table.players[0].stream(table.id) as messages:
        for message in messages:
            if message and message["game"]["legal"]:
                game = message["game"]
                ok(table.players[0].put(f"{table.path}/moves/{game['turn']['move']}", game["legal"][0]))
    before, end = last_ruling(table), table.game()["seq"]
    assert (before["winners"], before["voided"]) == ([0], False)
    early = ok(dispute(table, end), 201)
    ok(resolve(auditor, early, "voided", "Indeed."))
    problem(void(auditor, table, "Indeed."), 409, "already_voided")
    why = ok(auditor.get(f"{table.path}/voiding"))
    assert (why["dispute_id"], why["note"]) == (early["id"], "Indeed.")

    after = last_ruling(table)
    words = "An auditor voided this game, so its result does not stand (G-4)."
    assert after == before | {"winners": [], "voided": True, "summary": words, "text": words}
    assert ok(auditor.get(f"/v1/events/{table.id}.{end}/ruling", text=True)) == after
    late = ok(dispute(table, end, seat=1), 201)
    findings = [early["finding"], late["finding"]]
    assert [(one["ruling"]["winners"], one["ruling"]["voided"]) for one in findings] == [
        ([0], False),
        ([], True),
    ]
    assert [one["finding"] for one in auditor.all(f"{table.path}/disputes")] == findings
    assert ok(auditor.get(f"/v1/disputes/{early['id']}"))["finding"] == early["finding"]
