"""Reports, transcripts and reviews in the made-up language, where a word in plain letters is a fault."""

import json
import os
import random
import re
import shutil
from functools import cache

import pytest

from domain.fairness.chain import text_hash
from domain.game.log_format.commands import OpenDispute
from service.languages import catalogues
from tests.audit.house import (
    CLAIM,
    OPERATOR,
    SALT,
    TRUSTED,
    changed,
    export_of,
    parsed,
    receipts_of,
    rehashed,
    short_game,
)
from tests.second_verifier.edits import edit_evidence, edit_history
from tests.second_verifier.forging import case_of, extended, listed
from tests.second_verifier.games import seeded_game
from tests.second_verifier.steps import dispute
from tests.second_verifier.verifiers import FIRST, facts, in_node, run
from tests.support.api import Caller, ok
from tests.support.languages import MADE_UP, english_in, made_up, made_up_env
from tests.support.play import play, player
from tests.support.servers import ROOT, Process, croupier

each_game = pytest.mark.parametrize("ruleset", ["mamma_mia", "manni"])
NAMES = {player(0): "Ann", player(1): "Björn", player(2): "Chidi"}
QUOTED = re.compile(r'"[^"]*"|“[^”]*”|`[^`]*`|\w+_\w+|[\w-]+\.\d+Z?')
"""What a report quotes from the log, and the ids of commands and events, and times."""


def english(text, allowed=()):
    return english_in(QUOTED.sub("", text), {*NAMES.values(), "resign", "host", "guest", *allowed})


@cache
def played(ruleset):
    """A whole game in which the clock makes a move, and which is disputed."""
    table = play(ruleset, 3, moves=4, options={"target_score": 1} if ruleset == "manni" else {})
    table.stand_in()
    table.play().do(OpenDispute(player(0), 9, text_hash(SALT, CLAIM), None))
    return table


def in_made_up(command, *arguments):
    return run(command, *arguments, "--lang", MADE_UP, env=os.environ | made_up_env())


@pytest.fixture(scope="module", params=["python", "javascript"])
def verifier(request, tmp_path_factory):
    if request.param == "python":
        return FIRST
    package = tmp_path_factory.mktemp("package")
    for folder in ("bin", "src"):
        shutil.copytree(ROOT / "client-js" / folder, package / folder)
    shutil.copy(ROOT / "client-js" / "package.json", package)
    (package / "src" / "catalogues.json").write_text(json.dumps([catalogues.for_scripts(made_up())]))
    return "node", package / "bin" / "croupier-verify.js"


@pytest.fixture
def save(tmp_path):
    def save(*documents):
        (tmp_path / "1").write_text("\n".join(map(json.dumps, documents)))
        return tmp_path / "1"

    return save


@pytest.mark.parametrize("status", [0, 1, 2], ids=["valid", "invalid", "unknown"])
def test_a_report_has_no_english(verifier, save, status):
    export = export_of(short_game(), names=NAMES)
    if status == 1:
        export = rehashed(changed(export, ("events", 9, "record", "event", "seat"), 7))
    case = save({"export": export, "receipts": receipts_of(short_game())})
    done = in_made_up(verifier, case, *(TRUSTED if status < 2 else ()))
    assert (done.returncode, done.stderr) == (status, "")
    assert len(done.stdout.splitlines()) > 15
    assert english(done.stdout, ["seat"] if status == 1 else []) == []  # The changed field is named.


def test_why_a_file_cannot_be_read_has_no_english(verifier, save):
    done = in_made_up(verifier, file := save({"format": 1}))
    assert (done.returncode, str(file) in done.stderr) == (2, True)
    assert english(done.stderr.replace(str(file), "")) == []


def test_the_language_changes_a_reports_words_and_nothing_else(verifier, save):
    rng = random.Random(0)
    games = [case_of(seeded_game(seed, is_played=False)) for seed in range(10, 20)]
    cases = [edit_history(rng, *rng.sample(games, 2))[0] for _ in range(20)]
    cases += [edit_evidence(rng, rng.choice(games))[0] for _ in range(20)]
    arguments = (save(*games, *cases), "--json", "--service-key", listed("service")["public_key"])
    plain, translated = (
        [json.loads(line) for line in done.stdout.splitlines()]
        for done in (run(verifier, *arguments), in_made_up(verifier, *arguments))
    )
    assert {report.get("blame") for report in plain} == {None, "operator", "unproved"}
    assert [*map(facts, translated)] == [*map(facts, plain)]
    ids = {"true", "false", "null", *re.findall(r'"(\w+)"', json.dumps(games))}
    for report in (one for one in translated if "error" not in one):
        lines = [report["summary"], report["conclusion"], *report["notes"]]
        lines += [check["detail"] for check in report["checks"]] + [one["summary"] for one in report["seats"]]
        assert [line for line in lines if english(line, ids)] == []


def test_the_service_audits_in_the_callers_language(new_database, save):
    case = {"export": export_of(short_game(), names=NAMES), "receipts": receipts_of(short_game())}
    with Process(new_database(), env=made_up_env()) as server:
        caller = Caller(server, None, None, {"Accept-Language": MADE_UP})
        report = ok(caller.post("/v1/audits", case | {"keys": [parsed(OPERATOR.key)]}))
        unreadable = caller.post("/v1/audits", {"export": {}}).json()
    assert report == json.loads(in_made_up(FIRST, save(case), "--json", *TRUSTED).stdout)
    assert (unreadable["code"], english(unreadable["detail"])) == ("unreadable_document", [])


@each_game
def test_a_transcript_has_no_english(ruleset, save):
    export = export_of(played(ruleset), names=NAMES)
    done = croupier("replay", save(export), "--as", "all", "--state", "--lang", MADE_UP, env=made_up_env())
    assert (done.returncode, len(done.stdout.splitlines()) > len(export["events"])) == (0, True)
    assert [
        line for line in done.stdout.splitlines() if english(line, ["Mamma", "Mia", "Manni", "UTC"])
    ] == []


def test_a_review_has_no_english(save):
    export = export_of(short_game(), names=NAMES)
    done = croupier("review", save(export), "--seat", 0, "--lang", MADE_UP, env=made_up_env())
    assert (done.returncode, "+/-" in done.stdout) == (0, True)
    assert english(done.stdout + done.stderr) == []


@each_game
def test_the_second_verifiers_rulings_have_no_english(ruleset):
    table = played(ruleset)
    script = """const { useCatalogue } = await import(`${VERIFY}/../words.js`);
        const { examine } = await import(`${VERIFY}/index.js`);
        useCatalogue(given.catalogue);
        return (await examine(given.export)).disputes;"""
    places = {json.loads(body)["event"]["type"]: seq for seq, body in enumerate(table.bodies, 1)}
    export = extended(table, [dispute(seq, player(n % 3), n % 3) for n, seq in enumerate(places.values())])
    found = in_node(script, {"catalogue": catalogues.for_scripts(made_up()), "export": export})
    assert len(found) == 1 + len(places)
    assert [one for one in found if english(f"{one['summary']} {one['ruling']}")] == []


def test_a_language_that_there_is_not_is_refused_with_those_that_there_are(verifier, save):
    done = run(verifier, save({}), "--lang", "xx")
    assert (done.returncode, "one of en, " in done.stderr) == (2, True)
