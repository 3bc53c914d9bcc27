"""`?text=true` and transcripts, over HTTP."""

import json

from tests.disputes.house import dispute
from tests.support.api import Caller, HttpTable, ok


def test_text_is_there_only_when_asked_for_and_is_the_same_on_every_route(node):
    table = HttpTable(node, options={"target_score": 1}, seated=1)
    first, anyone = table.players[0], Caller(node)
    name = ok(first.get("/v1/players/me"))["name"]
    ok(first.delete(f"{table.path}/seats/me"))
    table.sit(0), table.sit(1), table.sit(2)
    action = table.game(0)["legal"][0]
    moved, plain = (
        ok(first.put(f"{table.path}/moves/1{query}", action))["events"] for query in ("?text=true", "")
    )
    assert moved[0].pop("text").startswith(name)
    assert moved == plain
    table.play()

    events, rulings = (anyone.all(f"{table.path}/{each}", text=True) for each in ("events", "rulings"))
    assert events[2]["text"] == f"{name} stands up, and seat 0 is free again."
    assert name in rulings[0]["text"]
    assert name not in rulings[0]["summary"]
    assert [each["event"] for each in anyone.all(f"{table.path}/replay", text=True)] == events
    one = f"/v1/events/{rulings[0]['event_id']}"
    assert ok(anyone.get(one, text=True)) in events
    assert ok(anyone.get(f"{one}/replay", text=True))["event"] in events
    assert ok(anyone.get(f"{one}/ruling", text=True)) == rulings[0]

    def streamed(query):
        reply = anyone.request("GET", f"{table.path}/stream{query}", headers={"Last-Event-ID": "0"})
        return json.loads(reply.text.partition("data: ")[2])["events"]

    assert streamed("?text=true") == events
    told = anyone.get(f"{table.path}/transcript").text
    assert all(each.pop("text") in told for each in (*events, *rulings))
    assert streamed("") == anyone.all(f"{table.path}/events") == events
    assert anyone.all(f"{table.path}/rulings") == rulings


def test_a_transcript_keeps_a_claim_from_others_and_forgets_what_is_erased(node, auditor):
    table = HttpTable(node).play(3)
    author, path = table.players[0], f"{table.path}/transcript"
    name = ok(author.get("/v1/players/me"))["name"]
    claim = ok(dispute(table, 7), 201)["claim"]
    readers = (author, auditor, table.players[1], Caller(node))
    assert [claim in reader.get(path).text for reader in readers] == [True, True, False, False]
    assert f"{name} disputes event 7." in auditor.get(path).text
    ok(author.delete("/v1/players/me"), 204)
    told = auditor.get(path).text
    assert "Seat 0 disputes event 7.\n" in told
    assert name not in told and claim not in told
