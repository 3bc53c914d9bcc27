"""A node on which every game in `tests.kits` can be played, and what an operator can do to it."""

from contextlib import contextmanager

import psycopg
import pytest
from click.testing import CliRunner

from service.cli import main
from service.settings import Settings
from tests import third_game
from tests.kits import RULESETS, SETUPS
from tests.support.api import Caller, HttpTable, ok
from tests.support.servers import InThread

FIRST_SETUPS = [next(setup for setup in SETUPS if setup.ruleset is ruleset) for ruleset in RULESETS]
every_game = pytest.mark.parametrize("setup", FIRST_SETUPS, ids=lambda setup: setup.ruleset.id)


def node_on(database_url, data_dir, clock=None):
    return InThread(Settings(database_url=database_url, data_dir=data_dir, limits=None, pool_size=4), clock)


@pytest.fixture(scope="module")
def node(databases, tmp_path_factory):
    """Each module has a database of its own."""
    url = databases.create()
    with third_game.registered(), node_on(url, tmp_path_factory.mktemp("data")) as running:
        yield running
    databases.drop(url)


@pytest.fixture(scope="module")
def auditor(node):
    return new_auditor(node)


def table_for(node, setup, **more):
    return HttpTable(node, setup.ruleset.id, setup.seat_count, options=setup.options, **more)


def short_game(node, **more):
    """Four moves long, for tests to which the cards do not matter."""
    return HttpTable(node, "sealed_bids", 2, options={"rounds": 2}, **more)


def run(*arguments):
    """A command of `croupier`, in this process, where the third game is known."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def operate(node, *arguments):
    return run(*arguments, "--data-dir", node.data_dir, "--database-url", node.database_url)


def new_auditor(node, name="Auditor"):
    caller = Caller(node, operate(node, "auditor", "add", name).stdout.strip())
    caller.id = ok(caller.get("/v1/players/me"))["id"]
    return caller


def dispute(table, seq, seat=0, claim="That is wrong."):
    return table.players[seat].post(f"/v1/events/{table.id}.{seq}/disputes", {"claim": claim})


def resolve(auditor, opened, outcome="dismissed", note="It is right."):
    return auditor.put(f"/v1/disputes/{opened['id']}/resolution", {"outcome": outcome, "note": note})


def comment(caller, opened, text="Five what?", key=None):
    headers = {"Idempotency-Key": key} if key else None
    return caller.post(f"/v1/disputes/{opened['id']}/comments", {"text": text}, headers=headers)


def withdraw(caller, opened):
    return caller.post(f"/v1/disputes/{opened['id']}/withdrawal")


def events_of(table):
    return table.players[0].all(f"{table.path}/events", limit=1000)


def audit(node, export, receipts=()):
    return ok(Caller(node).post("/v1/audits", {"export": export, "receipts": list(receipts)}))


@contextmanager
def unguarded(node):
    """A connection on which events can be changed, as the database's owner could."""
    with psycopg.connect(node.database_url) as connection:
        connection.execute("ALTER TABLE events DISABLE TRIGGER USER")
        yield connection
        connection.execute("ALTER TABLE events ENABLE TRIGGER USER")


def tamper(node, game_id, seq, change):
    """Stores `change(body)` in place of an event's body, or removes the event if that is None."""
    where = "WHERE game_id = %s AND seq = %s"
    with unguarded(node) as connection:
        [(body,)] = connection.execute(f"SELECT body FROM events {where}", [game_id, seq])
        changed = change(body)
        assert changed != body
        if changed is None:
            connection.execute(f"DELETE FROM events {where}", [game_id, seq])
        else:
            connection.execute(f"UPDATE events SET body = %s {where}", [changed, game_id, seq])
