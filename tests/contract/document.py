"""The committed OpenAPI document, and checks of values and replies against it."""

import copy
import json
import re
from functools import cache

import jsonschema_rs

from tests.support.servers import ROOT

FILE = ROOT / "openapi" / "openapi.json"
DOCUMENT = json.loads(FILE.read_bytes())
SCHEMAS = DOCUMENT["components"]["schemas"]
OPERATIONS = {
    operation["operationId"]: operation | {"method": method.upper(), "path": path}
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}
RULESETS = list(SCHEMAS["Game"]["discriminator"]["mapping"])


def resolved(node):
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return DOCUMENT["components"][section][name]


def tags_of(union):
    return set(SCHEMAS[union]["discriminator"]["mapping"])


def nodes(value):
    """Every object within a JSON value."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from nodes(each)


@cache
def _schemas(exact):
    schemas = copy.deepcopy(SCHEMAS)
    for name, each in schemas.items():
        if exact and name.startswith("Other"):
            schemas[name] = False
        elif exact and "properties" in each:
            each["additionalProperties"] = False
    return schemas


@cache
def _validator(schema, exact):
    whole = json.loads(schema) | {"components": {"schemas": _schemas(exact)}}
    return jsonschema_rs.Draft202012Validator(whole, validate_formats=True)


def fits(schema, value, exact=True):
    """With `exact`, the room that the document leaves for later additions may not be used."""
    return _validator(json.dumps(schema), exact).is_valid(value)


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def check_reply(response):
    """Asserts that a reply is one that the document describes, and gives its operation's id."""
    request = response.request
    matching = (
        each
        for each in OPERATIONS.values()
        if each["method"] == request.method
        and re.fullmatch(
            re.sub(r"{\w+}", "[^/]+", each["path"]), request.url.raw_path.decode().partition("?")[0]
        )
    )
    operation = min(matching, key=lambda each: each["path"].count("{"))  # `seats/me` before `seats/{seat}`.
    promised = resolved(operation["responses"][str(response.status_code)])
    assert all(name in response.headers for name in promised["headers"])
    if "content" not in promised:
        assert not response.content
    else:
        kind = response.headers["content-type"].partition(";")[0]
        media = promised["content"][kind]
        if kind == "text/event-stream":
            values = [json.loads(data) for data in re.findall(r"^data: (.*)$", response.text, re.MULTILINE)]
        else:
            values = [response.json() if kind.endswith("json") else response.text]
        assert values
        for value in values:
            _validator(json.dumps(media.get("x-message-schema", media["schema"])), True).validate(value)
    return operation["operationId"]
