"""What-ifs over HTTP: for whoever may see every card, and leaving no trace."""

from tests.disputes.house import events_of, every_game, table_for
from tests.support.api import Caller, HttpTable, ok, problem


def ask(caller, event_id, action, **query):
    return caller.post(f"/v1/events/{event_id}/what-if", {"action": action}, params=query)


@every_game
def test_anyone_may_ask_about_an_ended_game_and_nothing_is_stored(node, setup):
    table, anyone = table_for(node, setup), Caller(node)
    others, made = table.turn()[2], table.move()
    log = events_of(table.play())
    first, action = made["events"][0]["id"], made["receipt"]["action"]

    same = ok(ask(anyone, first, action))
    assert (same["changed"], same["guessed_moves"]) == ([], [])
    assert same["game"] == ok(anyone.get(f"/v1/events/{same['game']['event_id']}/replay", as_="all"))["game"]

    other = next(each for each in others if each != action)
    answer = ok(ask(anyone, first, other, text=True))
    assert answer == ok(ask(anyone, first, other, text=True))
    assert answer["game"]["head"] != same["game"]["head"]
    assert all(each["text"] for each in (*answer["events"], *answer["rulings"]))
    assert events_of(table) == log


def test_until_the_end_only_an_auditor_may_ask_and_the_players_see_that(node, auditor):
    table = HttpTable(node)
    event_id, keep = table.move()["events"][0]["id"], {"type": "keep_hand"}
    for caller in (Caller(node), *table.players):
        for action in (keep, {"type": "play_card", "card": "AH"}):
            problem(ask(caller, event_id, action), 403, "eyes_not_allowed")
    answer = ok(ask(auditor, event_id, keep))
    assert events_of(table)[-1]["type"] == "secrets_viewed"
    assert answer["guessed_moves"] and "deal_scored" in [event["type"] for event in answer["events"]]
    assert table.play().game()["server_seed"] not in str(answer)


def test_what_could_not_have_been_done_is_refused(node, auditor):
    table = HttpTable(node)
    event_id, anyone = table.move()["events"][0]["id"], Caller(node)
    ok(auditor.post(f"{table.path}/cancellation"))
    assert problem(ask(anyone, event_id, {"type": "play_card", "card": "AH"}), 422, "illegal_action")["rule"]
    problem(ask(anyone, event_id, {"type": "decline_order"}), 422, "wrong_ruleset")
    problem(ask(anyone, event_id, {"type": "pass"}), 400, "invalid_body")
    problem(ask(anyone, f"{table.id}.1", {"type": "keep_hand"}), 422, "not_a_move")
