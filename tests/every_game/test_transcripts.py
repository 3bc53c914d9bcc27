"""One frozen game of each ruleset, so that no change of rules or of the stored format goes unnoticed.

Each line holds the start of a record's hash, and its event. If a line changes, stored games no longer
verify: make a new version of the rules instead. For a new ruleset, this test writes the transcript and
fails that once.
"""

import random
from pathlib import Path

import pytest

from domain.fairness.chain import canonical

TRANSCRIPTS = Path(__file__).with_name("transcripts")


def test_a_seeded_game_matches_its_frozen_transcript(first_setup):
    table, rng = first_setup.table().start(), random.Random(1)
    while table.game.status == "playing":
        legal = sorted(first_setup.ruleset.legal(table.game.cards), key=canonical)
        table.move(legal[int(rng.random() * len(legal))])
    lines = [
        f"{digest.hex()[:8]} {canonical(record.event).decode()}"
        for record, digest in zip(table.records, table.hashes, strict=True)
    ]
    frozen = TRANSCRIPTS / f"{first_setup.ruleset.id}.txt"
    if not frozen.exists():
        frozen.write_text("\n".join(lines) + "\n", encoding="utf-8")
        pytest.fail(f"{frozen.name} was missing and has been written. Read it, then commit it.")
    assert lines == frozen.read_text(encoding="utf-8").splitlines()
