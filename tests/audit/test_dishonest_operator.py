"""An operator who holds the seed and the key, and hashes and signs again, is caught by the rules."""

import dataclasses

import pytest

from domain.audit.rederive import first_fault
from domain.fairness.shuffle import shuffled
from domain.game.decisions import shuffler
from domain.game.log_format.commands import MakeMove, OpenDispute
from domain.game.log_format.options import recorded_options
from tests.audit.house import (
    another,
    audit,
    bad_seq,
    changed,
    entries_of,
    eventful,
    export_of,
    failures,
    parsed,
    paths,
    records_of,
    rehashed,
    short_game,
)
from tests.support.play import Table, hex_seed, play, player


def stack(label, cards):
    return shuffled(b"the operator's choice", label, cards)


def rewritten(export, seq, path, value):
    return rehashed(changed(export, ("events", seq - 1, "record", *path), value))


def first_record(export, event_type):
    return next(record for record in records_of(export) if record["event"]["type"] == event_type)


def caught(export):
    """The one check that fails, at which event, and why."""
    report = audit(export)
    [(check, reason)] = failures(report).items()
    fault = first_fault(entries_of(export))
    assert (report.valid, fault.seq, fault.check, fault.reason) == (False, bad_seq(report), check, reason)
    return check, fault.seq, reason


def test_a_stacked_deck_is_caught_at_the_deal(first_setup):
    table = first_setup.table(shuffle=stack).start().play()
    deal = next(record.seq for record in table.records if record.event is table.card_events[0])
    check, seq, reason = caught(export_of(table))
    assert (check, seq) == ("shuffles", deal)
    assert "but the shuffle gives" in reason


@pytest.mark.parametrize(
    ("ruleset", "label", "event_type"),
    [("manni", "deal/2", "deal_started"), ("mamma_mia", "supply/2", "round_started")],
)
def test_a_later_shuffle_cannot_be_stacked_either(ruleset, label, event_type):
    table = Table(ruleset).start()
    fair = shuffler.fair_shuffle(table.game)
    table.shuffle = lambda asked, cards: (stack if asked == label else fair)(asked, cards)
    export = export_of(table.play())
    check, seq, _ = caught(export)
    event = records_of(export)[seq - 1]["event"]
    assert (check, event["type"], event.get("deal") or event["round"]) == ("shuffles", event_type, 2)


def test_the_audit_shuffles_only_through_the_game(monkeypatch):
    monkeypatch.setattr(shuffler, "fair_shuffle", lambda game: stack)
    assert first_fault(play(moves=3, shuffle=stack).entries) is None


def test_no_value_of_any_kind_of_event_can_be_rewritten(first_setup):
    # As the service asks. A log without an option that nobody asked for is that of an earlier release.
    options = recorded_options(first_setup.ruleset, first_setup.options)
    export = export_of(eventful(dataclasses.replace(first_setup, options=options)))
    first_of_each_kind = {record["event"]["type"]: record for record in reversed(records_of(export))}
    for record in first_of_each_kind.values():
        seq = record["seq"]
        short = export | {"events": export["events"][:seq]}
        for path, value in paths(record["event"]):
            fault = first_fault(entries_of(rewritten(short, seq, ("event", *path), another(value))))
            assert fault.seq == seq, (record, path)
            assert fault.check != "chain"


def test_a_trick_given_to_the_wrong_seat_is_caught():
    export = export_of(short_game())
    won = first_record(export, "trick_won")
    seq, winner = won["seq"], won["event"]["seat"]
    assert caught(rewritten(export, seq, ("event", "seat"), (winner + 1) % 3)) == (
        "outcomes",
        seq,
        f"Event {seq} (trick_won) has the seat {(winner + 1) % 3}, but the rules give {winner}.",
    )


def test_a_baked_order_that_is_said_to_have_failed_is_caught():
    export = export_of(play("mamma_mia"))
    baked = first_record(export, "order_baked")
    seq, order = baked["seq"], baked["event"]
    failed = {"type": "order_failed", "seat": order["seat"], "order": order["order"], "reason": "declined"}
    assert caught(rewritten(export, seq, ("event",), failed)) == (
        "outcomes",
        seq,
        f'Event {seq} (order_failed) has the type "order_failed", but the rules give "order_baked".',
    )


def test_an_illegal_move_is_caught_with_its_rule():
    export = export_of(short_game())
    played = first_record(export, "card_played")
    others_card = next(
        record["event"]["card"]
        for record in records_of(export)
        if record["event"]["type"] == "card_played" and record["event"]["seat"] != played["event"]["seat"]
    )
    export = rewritten(export, played["seq"], ("command", "action", "card"), others_card)
    check, seq, reason = caught(rewritten(export, played["seq"], ("event", "card"), others_card))
    assert (check, seq) == ("commands", played["seq"])
    assert "the rules refuse (MA-6)" in reason


def test_a_clock_that_moves_a_millisecond_early_is_caught(first_setup):
    export = export_of(eventful(first_setup))
    missed = first_record(export, "deadline_missed")
    for seq in range(missed["seq"], missed["seq"] + missed["parts"]):
        export = rewritten(export, seq, ("at",), missed["at"] - 1)
    check, seq, reason = caught(export)
    assert (check, seq) == ("commands", missed["seq"])
    assert "(G-1)" in reason


def test_another_server_seed_than_was_committed_to_is_caught():
    export = rewritten(export_of(short_game()), 1, ("event", "server_seed"), hex_seed("luckier"))
    assert caught(export)[:2] == ("commitment", 1)


def test_an_action_in_another_spelling_is_caught():
    table = Table("mamma_mia").start()
    while not any(hasattr(action, "from_hand") for action in table.game.ruleset.legal(table.game.cards)):
        table.move()
    action = next(
        action for action in table.game.ruleset.legal(table.game.cards) if hasattr(action, "from_hand")
    )
    seq, padded = table.game.seq + 1, dict.fromkeys(["olive", "salami", "pepper", "mushroom", "pineapple"], 0)
    table.move(action)
    export = export_of(table.play())
    forged = rewritten(export, seq, ("command", "action", "from_hand"), padded | action.from_hand)
    assert caught(forged)[:2] == ("commands", seq)


def test_a_command_that_causes_nothing_is_caught():
    export = export_of(short_game())
    last = records_of(export)[-1]
    again = {"record": last | {"seq": last["seq"] + 1}}
    check, seq, reason = caught(rehashed(export | {"events": [*export["events"], again]}))
    assert (check, seq) == ("commands", last["seq"] + 1)
    assert "causes nothing" in reason


def test_a_move_after_the_end_is_caught():
    export = export_of(short_game())
    game, played = short_game().game, first_record(export, "card_played")
    command = parsed(MakeMove(game.moves_made + 1, 0, "player", played["command"]["action"]))
    late = {"record": played | {"seq": game.seq + 1, "at": game.at, "command": command}}
    assert caught(rehashed(export | {"events": [*export["events"], late]}))[:2] == ("commands", game.seq + 1)


def test_a_dispute_that_finds_a_fault_in_a_sound_log_is_itself_one():
    table = play(options={"target_score": 1})
    table.do(OpenDispute(player(0), 9, hex_seed("claim"), first_bad_seq=7))
    assert caught(export_of(table, texts={}))[:2] == ("outcomes", table.game.seq)


def test_a_signed_log_that_stops_before_the_end_is_invalid():
    table = play(moves=5)
    report = audit(export_of(table))
    assert (list(failures(report)), bad_seq(report)) == (["ending"], table.game.seq + 1)


@pytest.mark.parametrize(
    ("event_type", "path", "value", "check"),
    [
        ("card_played", ("at",), 5, "times"),
        ("card_played", ("at",), 10**30, "times"),
        ("game_created", ("at",), -1, "times"),
        ("trick_won", ("at",), 1_900_000_000_000, "times"),
        ("card_played", ("seq",), 10**30, "records"),
        ("card_played", ("parts",), 2, "records"),
        ("trick_won", ("part",), 1, "records"),
        ("trick_won", ("command", "by"), "clock", "records"),
        ("card_played", ("command", "seat"), -1, "commands"),
        ("card_played", ("command", "move"), 10**30, "commands"),
        ("card_played", ("command", "by"), "bot", "commands"),
        ("game_created", ("command", "seat_count"), 10**30, "commands"),
        ("game_created", ("command", "ruleset"), "poker", "commands"),
        ("game_created", ("command", "game_id"), "a.b\x1b", "records"),
        ("game_created", ("event", "options", "target_score"), True, "outcomes"),
        ("game_created", ("event", "server_seed"), hex_seed("server", 0).upper(), "commitment"),
        ("seat_taken", ("command", "seed"), "xyz", "records"),
        ("seat_taken", ("command", "seed"), "", "records"),
        ("seat_taken", ("command", "seed"), hex_seed("seat") + "\n", "records"),
        ("seat_taken", ("command", "player_id"), "", "records"),
        ("dispute_opened", ("command", "claim_hash"), "00", "records"),
    ],
)
def test_odd_values_are_faults_and_not_errors(event_type, path, value, check):
    export = export_of(short_game())
    seq = first_record(export, event_type)["seq"]
    fault = first_fault(entries_of(rewritten(export, seq, path, value)))
    assert (fault.seq, fault.check) == (seq, check)
