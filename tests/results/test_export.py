"""`croupier export`"""

import csv
import io
import json

import msgspec
import pandas
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import domain
from service.cli import export
from service.cli.results_csv import as_plain_text
from service.signing.key_file import KeyFile
from tests.disputes.house import operate, run, tamper
from tests.results.league import begin, play, void
from tests.support.api import Caller, ok, register
from tests.support.database import sql

IN_CSV = {
    **{name: f"'{name}" for name in ("=1+1", "-1+1", "@SUM(A1)", "\uff1d1+1", "'=1+1")},
    "\t=1+1": "'\t'=1+1",
    "x;=1+1;y": "x;'=1+1;y",
    'Zoë, "the cook"\n+1': 'Zoë, "the cook"\n\'+1',
    **{name: name for name in ("李", "Jean-Luc - C++")},
}


@pytest.fixture(scope="module")
def league(node, auditor):
    """An organiser, and their ended games in the order of their ends."""
    host, people = register(node), [register(node, name) for name in IN_CSV]
    games = [play(host, people[n : n + 2], label="=Cup", private=n == 2) for n in range(0, 10, 2)]
    games.append(play(host, [people[0], None]))
    void(auditor, games[0])
    cancelled = ok(host.post("/v1/games", {"ruleset": "manni"}), 201)
    games.append(ok(host.post(f"/v1/games/{cancelled['id']}/cancellation")))
    begin(host, people[:2])
    return host, [ok(host.get(f"/v1/games/{game['id']}")) for game in games]


def exported(node, *flags):
    done = operate(node, "export", *flags)
    assert done.exit_code == 0, done.stderr
    return [json.loads(line)["game_id"] for line in done.stdout_bytes.splitlines()]


def test_each_line_is_the_routes_export_and_verifies(node, league, tmp_path, monkeypatch):
    host, games = league
    monkeypatch.setattr(export, "PAGE", 2)
    monkeypatch.setattr(export, "_PROGRESS_SECONDS", 0)
    done = operate(node, "export", "--private", "--created-by", host.id.upper())
    routes = [host.get(f"/v1/games/{game['id']}/export").content for game in reversed(games)]
    assert done.stdout_bytes.splitlines() == routes
    assert done.stderr.endswith("Games so far: 7.\nGames written: 7. Left out: 0.\n")

    (tmp_path / "games.jsonl").write_bytes(done.stdout_bytes)
    (tmp_path / "keys.json").write_bytes(host.get("/v1/keys").content)
    verified = run("verify", tmp_path / "games.jsonl", "--keys", tmp_path / "keys.json")
    assert (verified.exit_code, verified.stdout.splitlines()[-1]) == (
        0,
        "Valid: 7. Invalid: 0. No verdict: 0.",
    )


def test_the_decisions_load_into_pandas_and_are_each_finished_games_moves(node, league, tmp_path):
    host, games = league
    where = ("--database-url", node.database_url, "--data-dir", tmp_path)  # It needs no signing key.
    done = run("export", "--format", "decisions", "--private", "--created-by", host.id, *where)
    (tmp_path / "moves.jsonl").write_bytes(done.stdout_bytes)
    moves = pandas.read_json(tmp_path / "moves.jsonl", lines=True)

    finished = [game for game in reversed(games) if game["result"]]
    assert list(moves.game_id.unique()) == [game["id"] for game in finished]  # No cancelled or open game.
    for game in finished:
        document, result = ok(host.get(f"/v1/games/{game['id']}/export")), game["result"]
        rows = moves[moves.game_id == game["id"]]
        assert list(rows.move) == [1, 2, 3, 4]
        for row in rows.itertuples():
            before = domain.from_export(document, int(row.event_id.rpartition(".")[2]) - 1)
            shown = json.loads(msgspec.json.encode([before.seat, before.view(before.seat), before.legal]))
            assert [row.seat, row.view, row.legal] == shown
            assert before.play(row.action).view(row.seat) == domain.from_export(document, row.event_id).view(
                row.seat
            )
            assert (row.result, row.score, row.won) == (
                result,
                result["scores"][row.seat],
                row.seat in result["winners"],
            )
            assert row.by == ("bot" if game["seats"][row.seat]["bot"] else "player")


@pytest.mark.parametrize("form", ["jsonl", "csv", "decisions"])
def test_private_games_are_left_out_and_counted_by_default(node, league, form, monkeypatch):
    host, games = league
    monkeypatch.setattr(export, "PAGE", 1)
    done = operate(node, "export", "--format", form, "--created-by", host.id, "--status", "finished")
    assert [game["id"] in done.stdout for game in games[:6]] == [not game["private"] for game in games[:6]]
    said = "Private games left out: 1. Give --private to write them too.\nGames written: 5. Left out: 1.\n"
    assert done.exit_code == 0 and done.stderr.endswith(said)


def test_it_filters_as_the_lobby_does(node, auditor, league):
    _, games = league
    filters = {
        "status": "cancelled",
        "ruleset": "manni",
        "label": "=Cup",
        "player": games[0]["seats"][0]["player_id"],
        "ended_after": games[2]["ended_at"],
    }
    for name, value in filters.items():
        for viewer, flags in ((auditor, ("--private",)), (Caller(node), ("--public",))):
            listed = viewer.all("/v1/games", **{"ended_after": "1970-01-01T00:00:00Z", name: value})
            assert 0 < len(listed) < len(games)
            found = exported(node, f"--{name.replace('_', '-')}", value, *flags)
            assert found == [game["id"] for game in listed]


def test_the_csv_has_each_seats_result_and_no_formula(node, league, tmp_path):
    host, games = league
    where = ("--database-url", node.database_url, "--data-dir", tmp_path)
    done = run("export", "--format", "csv", "--private", "--created-by", host.id, *where)
    rows = list(csv.DictReader(io.StringIO(done.stdout_bytes.decode("utf-8-sig"), newline="")))
    assert {row["name"] for row in rows} == {*IN_CSV.values(), "Standard bot"}
    assert {row["label"] for row in rows} == {"'=Cup", ""}
    assert [(r["game_id"], *(int(r[name]) for name in ("voided", "score", "rank", "won"))) for r in rows] == [
        (game["id"], result["voided"], result["scores"][n], result["ranks"][n], n in result["winners"])
        for game in reversed(games)
        if (result := game["result"])
        for n in range(2)
    ]
    assert list(tmp_path.iterdir()) == []


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.text("=+-@x1,;\t |:\r\n\"'", max_size=8))
@example("x;= 1+1")
@example('x;"=1+1";y')
@example("x; - 1+1")
def test_no_separator_turns_a_name_into_a_formula(name):
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_NONNUMERIC).writerow(["id", as_plain_text(name), "end"])
    for separator in ",;\t |:":
        for row in csv.reader(io.StringIO(written.getvalue(), newline=""), delimiter=separator):
            for cell in (cell.strip(' \t"') for cell in row):
                assert not cell.startswith(tuple("=+-@")) or not cell.strip("=+-@"), (separator, row)
    assert as_plain_text(name).replace("'", "") == name.replace("'", "")


@pytest.mark.parametrize("has_key", [False, True], ids=["no key", "another installation's key"])
def test_it_makes_no_signing_key_and_publishes_none(node, league, tmp_path, has_key):
    def keys():
        files = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
        return files, sql(node, "SELECT * FROM signing_keys")

    if has_key:
        KeyFile(tmp_path).ensure()
    before = keys()
    done = run("export", "--database-url", node.database_url, "--data-dir", tmp_path)
    assert (done.exit_code, done.stdout, keys()) == (1, "", before)
    assert "--data-dir" in done.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--ruleset", "snap"), "There is no ruleset 'snap'"),
        (("--ended-after", "Friday"), "expected a day"),
        (("--player", "Ada"), "UUID"),
        (("--label", "\udcff"), "--label"),
        (("--format", "csv", "--status", "cancelled"), "no result"),
        (("--format", "decisions", "--status", "cancelled"), "no result"),
    ],
)
def test_a_bad_filter_is_named(node, flags, cause):
    done = operate(node, "export", *flags)
    assert done.exit_code and not done.stdout and cause in done.stderr


def test_a_damaged_log_is_named_and_the_rest_are_written(node, league):
    pair = [register(node) for _ in range(2)]
    sound, damaged = play(pair[0], pair), play(pair[0], pair)
    node.stop()
    try:
        tamper(node, damaged["id"], 3, lambda body: body[:-9])
        for form in ("jsonl", "decisions", "csv"):
            if form == "csv":  # Its results would otherwise come from before the damage.
                sql(node, "DELETE FROM snapshots")
            done = operate(node, "export", "--format", form, "--created-by", pair[0].id)
            assert done.exit_code == 1 and f"Game {damaged['id']} is left out" in done.stderr, form
            assert sound["id"] in done.stdout and damaged["id"] not in done.stdout, form
    finally:
        node.start()
