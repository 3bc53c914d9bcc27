import json
from contextlib import closing
from copy import deepcopy
from http.client import HTTPConnection

import pytest

from domain.audit.verify import MAX_EXPORT_BYTES
from tests.disputes.house import FIRST_SETUPS, audit, dispute, node_on, resolve, run, short_game, table_for
from tests.support.api import Caller, ok, problem


@pytest.fixture(scope="module", params=FIRST_SETUPS, ids=lambda setup: setup.ruleset.id)
def table(node, auditor, request):
    """A game with a look, a dispute, its resolution and resignations, which bots play to the end."""
    table = table_for(node, request.param).play(4)
    ok(auditor.get(table.path, as_="all"))
    ok(resolve(auditor, ok(dispute(table, 5, claim="Où est ma 🍕?"), 201)))
    problem(auditor.get(f"{table.path}/export"), 409, "game_not_ended")
    table.receipts.append(ok(Caller(node).get(f"{table.path}/receipt")))
    with Caller(node).stream(table.id) as messages:
        for player in table.players:
            ok(player.post(f"{table.path}/resignation"))
        assert list(filter(None, messages))[-1]["game"]["status"] == "finished"
    table.export = ok(Caller(node).get(f"{table.path}/export"))
    return table


def verified(node, export, receipts, folder):
    files = {"export": export, "keys": ok(Caller(node).get("/v1/keys")), "receipt": receipts}
    for name, document in files.items():
        (folder / name).write_text(json.dumps(document))
    done = run(
        "verify", folder / "export", "--keys", folder / "keys", "--receipt", folder / "receipt", "--json"
    )
    return done.exit_code, json.loads(done.stdout)


def forged(export):
    copy = deepcopy(export)
    copy["events"][6]["record"]["at"] += 1
    return copy


def test_an_export_has_the_whole_log_with_its_names_and_texts(node, table):
    head = ok(Caller(node).get(f"{table.path}/receipt"))
    assert table.export["head"] == head
    assert [event["record"]["seq"] for event in table.export["events"]] == list(range(1, head["seq"] + 1))
    assert table.export["names"] == {player.id: f"Player {n}" for n, player in enumerate(table.players)}
    assert [text["text"] for text in table.export["texts"]] == ["Où est ma 🍕?", "It is right."]


def test_the_route_gives_the_same_report_as_the_command(node, table, tmp_path):
    for export, status in ((table.export, 0), (forged(table.export), 1)):
        report = audit(node, export, table.receipts)
        assert verified(node, export, table.receipts, tmp_path) == (status, report)
        assert (report["valid"], report["first_bad_event_id"]) == (
            not status,
            f"{table.id}.7" if status else None,
        )


def test_an_audit_needs_no_stored_game_but_trusts_only_this_services_keys(node, database_url, tmp_path):
    export = ok(Caller(node).get(f"{short_game(node).play().path}/export"))
    with node_on(database_url, tmp_path) as stranger:
        report = audit(stranger, export)
        assert report["verdict"] == "unknown"
        assert [check["name"] for check in report["checks"] if not check["passed"]] == [
            "head",
            "names",
        ]
    with node_on(database_url, node.data_dir) as same_key:
        problem(Caller(same_key).get(f"/v1/games/{export['game_id']}"), 404)
        report = audit(same_key, export)
        assert report["valid"] and report == audit(node, export)


def test_an_export_is_overtaken_by_a_later_dispute(node):
    table = short_game(node).play()
    earlier = ok(Caller(node).get(f"{table.path}/export"))
    ok(dispute(table, 1), 201)
    receipt = ok(Caller(node).get(f"{table.path}/receipt"))
    assert audit(node, earlier)["valid"]
    assert not audit(node, earlier, [receipt])["valid"]
    assert audit(node, ok(Caller(node).get(f"{table.path}/export")), [receipt, earlier["head"]])["valid"]


def test_a_body_that_was_saved_another_way_reads_the_same_and_a_wrong_one_names_its_cause(node):
    export = ok(Caller(node).get(f"{short_game(node).play().path}/export"))
    text = json.dumps({"export": export}, indent=4, sort_keys=True).replace("\n", "\r\n")

    def post(content):
        return Caller(node).post("/v1/audits", content=content)

    report = audit(node, export)
    for encoding in ("utf-8-sig", "utf-16"):
        assert ok(post(text.encode(encoding))) == report
    for content, cause in (
        ("", "empty"),
        (text[:500], "cut off"),
        ("[" * 100_000, "deep"),
        (json.dumps(export), "format"),
        (json.dumps({"export": export | {"format": "croupier-export-4"}}), "croupier-export-4"),
        (json.dumps({"export": export, "receipts": [{}]}), "not a receipt"),
    ):
        assert cause in problem(post(content), 400)["detail"]


def test_a_body_past_the_limit_is_refused_before_it_is_sent(node):
    with closing(HTTPConnection("127.0.0.1", node.port, timeout=20)) as connection:
        connection.request("POST", "/v1/audits", headers={"Content-Length": str(MAX_EXPORT_BYTES + 1)})
        reply = connection.getresponse()
        assert reply.status == 413
        assert f"{MAX_EXPORT_BYTES:,}" in json.load(reply)["detail"]
