"""The document is current, complete and true to its own schemas."""

import json
import os
import re
import subprocess
import sys

import pytest
import schemathesis
from hypothesis import example, given, settings
from hypothesis import strategies as st

from domain.manni import Manni
from service.app import create_app
from service.errors import Malformed
from service.http.bodies import checked_text
from service.openapi.document import document
from service.settings import Settings
from tests import third_game
from tests.api.test_rulesets import ManniWithTool
from tests.contract.document import DOCUMENT, FILE, OPERATIONS, SCHEMAS, fits, nodes, ref, resolved
from tests.support.servers import ROOT


def test_the_committed_document_is_what_the_code_gives(tmp_path):
    written = tmp_path / "openapi.json"
    command = [sys.executable, "-m", "service.openapi", written]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": "random"}, check=True)
    same = written.read_bytes() == FILE.read_bytes()
    assert same, "openapi/openapi.json is out of date: run `make openapi`."


def test_the_application_serves_the_documents_routes_and_the_browsers_files_and_no_more(tmp_path):
    app = create_app(Settings(database_url="postgresql://", data_dir=tmp_path))
    served = {(method, route.path_format) for route in app.routes for method in route.methods}
    files = {("GET", path) for path in ("/", "/docs", "/favicon.ico", "/openapi.json", "/static/{name}")}
    described = {(each["method"], each["path"]) for each in OPERATIONS.values()}
    assert {each for each in served if each[0] not in ("HEAD", "OPTIONS")} == described | files


def test_it_is_valid_openapi():
    schemathesis.openapi.from_dict(DOCUMENT).validate()
    assert all(resolved(node) for node in nodes(DOCUMENT) if "$ref" in node)


def test_everything_has_a_description():
    described = dict(SCHEMAS) | OPERATIONS | {tag["name"]: tag for tag in DOCUMENT["tags"]}
    for name, schema in SCHEMAS.items():
        described |= {f"{name}.{field}": each for field, each in schema.get("properties", {}).items()}
    for name, operation in OPERATIONS.items():
        described |= {f"{name}?{each['name']}": each for each in operation.get("parameters", ())}
    assert [name for name, each in described.items() if len(each.get("description", "")) < 4] == []


def test_every_schema_has_an_example_that_fits_it():
    def has_one(name, schema):
        return "examples" in schema and fits(ref(name), schema["examples"][0], not name.startswith("Other"))

    assert [name for name, schema in SCHEMAS.items() if not has_one(name, schema)] == []


def test_every_body_has_an_example_that_fits_it():
    holders = [DOCUMENT["paths"], DOCUMENT["components"]["responses"]]
    bodies = [media for node in nodes(holders) for media in node.get("content", {}).values()]
    parameters = [node for node in nodes(holders) if "in" in node and node.get("required")]
    assert len(bodies) > len(OPERATIONS)
    for stream in (each for each in bodies if "x-message-schema" in each):
        assert fits(
            stream["schema"], json.loads(re.search("^data: (.*)", stream["example"], re.MULTILINE)[1])
        )
    plain = [each for each in bodies + parameters if "x-message-schema" not in each]
    assert [each for each in plain if not fits(each["schema"], each["example"])] == []


# What games that use nothing new must not have in their bytes, and what only a command's reply has.
ONLY_WHERE_USED = {"signed", "public_key", "seed_hash", "sealed", "unrevealed_seats", "command", "receipt"}


def test_every_union_of_objects_is_told_apart_by_a_tag():
    unions = [node for node in nodes(SCHEMAS) if "oneOf" in node]
    assert all(SCHEMAS[name] in unions for name in ("Action", "Event", "Game", "NewGame", "Ruling", "View"))
    for union in unions:
        tag, mapping = union["discriminator"]["propertyName"], union["discriminator"]["mapping"]
        known = [member for member in union["oneOf"] if "/Other" not in member["$ref"]]
        assert mapping == {resolved(member)["properties"][tag]["const"]: member["$ref"] for member in known}


MAY_BE_ABSENT = {
    "GameCreated": {"reserved", "rated", "rematch_of", "bots", "bot_levels", "keep_reserved"},
    "GameCancelled": {"player_id"},
    "SeatFreed": {"invite_number"},
    "Export": {"signed_names"},
    "Health": {"warnings"},
    "FeedItem": {"dispute_id"},
    "PersonalMessage": {"dispute_id", "declined_by", "deadline"},
    "AppMessage": {"dispute_id", "declined_by", "deadline"},
    "LoggedMakeMove": {"seen"},
    "LoggedAuditorComment": {"idempotency_hash"},
    "LoggedComment": {"idempotency_hash"},
    "LoggedCreateGame": {"reserved", "rated", "rematch", "label_hash", "keep_reserved"},
    "LoggedFreeSeat": {"new_invite"},
    "LoggedGameCancelled": {"player_id"},
    "LoggedSeatFreed": {"invite_number"},
    "LoggedGameCreated": {"reserved", "rated", "rematch", "label_hash", "asked_by", "keep_reserved"},
    "LoggedSeatBots": {"seat"},
    "LoggedRematch": {"attempt"},
    "PublicKey": {"endorsed_by", "endorsement"},
    "Problem": {"rule", "index"},
    "OvenReport": {"oven", "stopped", "skipped", "unread_line", "sheet"},
}


def test_only_what_clients_send_is_closed_and_replies_are_complete():
    sent, queue = (
        set(),
        [each.get("requestBody") for name, each in OPERATIONS.items() if name != "audit_export"],
    )
    while queue:
        found = {node["$ref"].rpartition("/")[2] for node in nodes(queue.pop()) if "$ref" in node} - sent
        sent |= found
        queue += [SCHEMAS[name] for name in found]
    may_be_absent = {}
    for name, schema in SCHEMAS.items():
        if "properties" in schema:
            closed = schema.get("additionalProperties") is False
            assert closed == (name in sent or name == "AuditRequest"), name
            optional = (
                schema["properties"].keys()
                - schema.get("required", ())
                - ONLY_WHERE_USED
                - {"text", "legal_texts"}
            )
            if optional and not closed:
                may_be_absent[name] = optional
    assert may_be_absent == MAY_BE_ABSENT


def test_names_are_plain():
    assert all(re.fullmatch("[A-Z][A-Za-z]{2,28}", name) for name in SCHEMAS)
    assert all(re.fullmatch("[a-z_]{3,24}", name) for name in OPERATIONS)


def test_every_link_names_an_operation_and_fills_its_path():
    links = [link for node in nodes(DOCUMENT["paths"]) for link in node.get("links", {}).values()]
    assert links
    for link in links:
        path = OPERATIONS[link["operationId"]]["path"]
        assert isinstance(link.get("requestBody", ""), str)  # openapi-generator 7 refuses an object.
        assert list(link.get("parameters", ())) == re.findall(r"{(\w+)}", path)


@pytest.mark.parametrize("union", ["Event", "Game", "Ruling"])
def test_a_later_kind_fits_but_a_broken_known_one_does_not(union):
    known, tag = SCHEMAS[union]["examples"][0], SCHEMAS[union]["discriminator"]["propertyName"]
    assert fits(ref(union), known | {"new_field": 1}, exact=False)
    assert fits(ref(union), known | {tag: "new_kind"}, exact=False)
    assert not fits(ref(union), known | {tag: "new_kind"})
    assert not fits(ref(union), known | {"seat": "x", "seq": "x"}, exact=False)


def test_a_reply_may_gain_a_value_of_any_enumeration_but_a_card_games_own():
    def is_enumeration(node):
        return "enum" in resolved(node)

    fixed = set()
    for name, schema in SCHEMAS.items():
        if "properties" in schema and schema.get("additionalProperties") is not False:
            found = list(nodes(list(schema["properties"].values())))
            exempt = [
                each for node in found if ref("OtherValue") in node.get("anyOf", ()) for each in node["anyOf"]
            ]
            exempt += [node[key] for node in found for key in ("propertyNames", "not") if key in node]
            closed = (
                node for node in found if is_enumeration(node) and not any(node is each for each in exempt)
            )
            fixed |= {node.get("$ref", name).rpartition("/")[2] for node in closed}
    assert [name for name in fixed if not name.startswith(("Manni", "MammaMia"))] == []
    assert not fits(ref("BotsRequest"), {"level": "grandmaster"}, exact=False)


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from("\0\t\n\x1c\x1f \x85\xa0\u180e\u200a\u200b\u3000\ufeffa😀"), max_size=3))
@example("\ufeff")
@example("a\n\0")
def test_the_pattern_of_a_claim_says_what_the_service_accepts(claim):
    try:
        accepted = checked_text(claim, "claim") == claim
    except Malformed:
        accepted = False
    assert fits(ref("NewDispute"), {"claim": claim}) == accepted


def test_a_new_game_and_a_new_tool_show_up_by_themselves(monkeypatch):
    monkeypatch.setattr(Manni, "tools", ManniWithTool.tools)
    with third_game.registered() as ruleset:
        grown = json.loads(json.dumps(document()))
    schemas, tool = grown["components"]["schemas"], grown["paths"]["/v1/rulesets/manni/scores"]["post"]

    def added(union):
        return schemas[union]["discriminator"]["mapping"].keys() - SCHEMAS[union]["discriminator"]["mapping"]

    def tags(kinds):
        return {kind.__struct_config__.tag for kind in kinds}

    assert added("Game") == added("SeatedGame") == added("NewGame") == added("View") == {ruleset.id}
    assert added("Action") == tags(ruleset.action_types)
    assert added("Event") == added("LoggedEvent") == tags(ruleset.notice_types)
    assert added("Ruling") == tags(ruleset.ruling_types)
    assert SCHEMAS.keys() < schemas.keys()
    assert all("examples" in schema for schema in schemas.values())

    assert (tool["operationId"], tool["summary"]) == ("score_tricks", "Score a deal")
    assert tool["requestBody"]["content"]["application/json"]["example"] == {"taken": 6}
    assert tool["responses"]["200"]["content"]["application/json"]["example"] == {"points": 2}
