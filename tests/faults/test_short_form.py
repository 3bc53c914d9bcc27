import re

from tests.faults.planted import command_with
from tests.faults.rig import FAULTS, kill_node_in_mid_transaction, lose_reply
from tests.faults.run import run


def test_nothing_is_lost_through_one_fault_of_each_kind():
    outcome = run(len(FAULTS), seed=1, tables=3)

    assert outcome.findings == []
    assert outcome.struck == {fault.__name__: 1 for fault in FAULTS}
    assert outcome.retries > 0
    assert outcome.milestones > 3 * len(outcome.tables)


def test_the_checker_catches_a_reply_before_the_commit():
    planted = command_with("early-reply")

    outcome = run(1, seed=1, tables=1, kinds=[kill_node_in_mid_transaction], command=planted)

    assert re.search("is in the log 0 times|was acknowledged 2 times", str(outcome))
    assert "the export does not verify against the receipts" in str(outcome)


def test_the_checker_catches_places_from_a_plain_sequence():
    outcome = run(6, seed=1, tables=1, kinds=[lose_reply], command=command_with("plain-sequence"))

    assert any("now reads otherwise" in finding for finding in outcome.findings)
    assert all("the feed" in finding for finding in outcome.findings)
