"""Until the export, a sealed seed is as secret as a plain one, before its reveal and after it."""

import re

from service.api.routes import operations
from tests.api.helpers import new_auditor
from tests.support.api import Caller, ok
from tests.support.signing import SigningHttpTable, seal


def all_that_is_shown(caller, table):
    """The reply of every read, at every event, as the caller and with every card shown."""
    texts = []
    for route in operations():
        if route.method == "GET" and route.path.startswith("/v1") and not route.path.endswith("/stream"):
            for seq in range(1, table.game()["seq"] + 1 if "{event_id}" in route.path else 2):
                ids = {"game_id": table.id, "event_id": f"{table.id}.{seq}"}
                path = re.sub(r"{(\w+)}", lambda name, ids=ids: ids.get(name[1], "1"), route.path)
                texts.append(caller.get(path).text)
    texts += [
        caller.get(f"{table.path}/{what}", as_="all").text for what in ("events", "replay", "transcript")
    ]
    with caller.stream(table.id, "0") as messages:
        return "".join(texts) + repr(next(messages))


def test_nobody_else_is_shown_a_seed_or_its_seal_until_the_export(server):
    table = SigningHttpTable(server, signing=[0, 1])
    ann, ben, plain = table.players
    hidden = ann.seed, seal(ann.seed)
    own = ann.reveal(table.game()).text
    assert ann.seed in own

    shown = ben.reveal(table.game(), ann.seed).text + all_that_is_shown(plain, table)
    shown += ben.reveal(table.game()).text
    assert table.game()["status"] == "playing"
    shown += "".join(all_that_is_shown(caller, table) for caller in (Caller(server), new_auditor(server)))
    assert "seed_revealed" in shown
    assert not [secret for secret in hidden if secret in shown]

    export = repr(ok(plain.get(f"{table.play().path}/export")))
    assert all(secret in export for secret in hidden)
