"""Any run of commands at a table keeps the rules of seats, and gives a log that the audit agrees with."""

import hashlib
import random
import uuid
from contextlib import suppress

import pytest
from msgspec import UNSET

from domain.game.ids import rematch_id
from domain.game.log_format import commands, events
from domain.game.rulebook import MOST_SEATS_FREED, MOST_SEATS_VACATED
from domain.refusal import Conflict, Illegal, Refusal
from tests.audit.house import all_receipts_of, audit, bad_seq, export_of, failures, records_of, rehashed
from tests.support.play import HOST, Table, player


def any_command(rng):
    who, seat = player(rng.randrange(6)), rng.randrange(4)
    return rng.choice(
        [
            commands.TakeSeat(who, seat, None),
            commands.TakeSeat(who, None, None),
            commands.LeaveSeat(who),
            commands.FreeSeat(rng.choice([HOST, who]), seat),
            commands.ReleasePlayer(who),
            commands.SeatBots(HOST, "random", seat if rng.random() < 0.8 else UNSET),
        ]
    )


@pytest.mark.parametrize("seed", range(20))
def test_any_commands_keep_the_rules_and_verify(seed):
    rng = random.Random(seed)
    table = Table("mamma_mia", 4, reserved=tuple(rng.sample([player(0), player(1), None, None], 4)))
    for _ in range(40):
        before, command = table.game, any_command(rng)
        with suppress(Refusal):
            for event in table.do(command):
                if isinstance(event, events.SeatTaken | events.BotSeated):
                    who = getattr(event, "player_id", None)
                    assert (before.seats[event.seat], before.reserved[event.seat] in (None, who)) == (
                        None,
                        True,
                    )
                    assert who is None or who not in before.removed
            assert table.do(command) == []
        claimants = [*table.game.player_ids, *table.game.invited_ids]
        assert len(claimants) == len(set(claimants))
    table.do(commands.StopGame("auditor"))
    assert failures(audit(export_of(table), all_receipts_of(table))) == {}


def test_the_audit_fails_a_stranger_in_a_reserved_seat():
    table = Table(reserved=(player(0), None, None))
    table.sit(0)
    table.do(commands.CancelGame(HOST))
    export = export_of(table)
    sitting = records_of(export)[1]
    sitting["command"]["player_id"] = sitting["event"]["player_id"] = player(1)
    report = audit(rehashed(export))
    assert (bad_seq(report), "G-11" in failures(report)["commands"]) == (2, True)


def test_a_rematchs_id_is_as_the_format_says():
    for first in map(str, range(100)):
        digest = hashlib.sha256(b"croupier/1/rematch" + first.encode()).digest()
        assert rematch_id(first) == str(uuid.UUID(bytes=digest[:16], version=4))


def test_a_rematch_must_have_its_own_id_and_no_seat_twice_over():
    def rematch(bots=(None, None, "random"), **setup):
        usual = {"game_id": rematch_id("first"), "reserved": (HOST, None, None)}
        return Table(rematch=commands.Rematch("first", "organiser", bots), **usual | setup)

    assert rematch().game.setup.created_by == "organiser"
    for wrong in ({"game_id": "other"}, {"reserved": UNSET}, {"bots": ("random",) * 3}, {"bots": ()}):
        with pytest.raises(Illegal):
            rematch(**wrong)


def test_removals_cannot_make_a_log_grow_without_end():
    table = Table()
    for _ in range(MOST_SEATS_FREED):
        table.do(commands.SeatBots(HOST, "random", 0))
        table.do(commands.FreeSeat(HOST, 0))
    for _ in range(MOST_SEATS_VACATED + 1):
        table.sit(0)
        table.do(commands.ReleasePlayer(player(0)))
    assert table.game.player_ids == [player(0)]
    with pytest.raises(Conflict):
        table.do(commands.FreeSeat(HOST, 0))
