"""`croupier player`"""

import asyncio
import uuid
from functools import partial

import pytest
from click.testing import CliRunner

from service.cli.accounts import player
from service.db.database import Database
from service.features.accounts import queries
from service.features.accounts import service as accounts
from service.identity.tokens import MOST_TOKENS
from tests.accounts.listening import assert_closes
from tests.api.helpers import meanwhile, new_auditor, together, watchers
from tests.support.api import Caller, HttpTable, ok, problem, register
from tests.support.database import sql
from tests.support.servers import croupier, wait_until

ME = "/v1/players/me"


@pytest.fixture
def run(node):
    """A command in this process, since starting one takes longer than the test."""

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(player, [*arguments, "--database-url", node.database_url])
        assert result.exit_code == status, result.output
        return result

    return invoke


def test_the_list_is_whole_across_pages_and_names_stay_text(node, run, monkeypatch):
    hostile, erased, banned = (register(node, name) for name in ("\x1b[2J\nfake\u202e", "Gone", "Rude"))
    auditor = new_auditor(node)
    ok(erased.delete(ME), 204)
    run("ban", banned.id)
    monkeypatch.setattr(queries, "_PAGE", 2)

    output = run("list").stdout

    rows = {line.split()[0]: line.split(maxsplit=3)[1:] for line in output.splitlines()}
    assert (
        len(output.splitlines()) == len(sql(node, "SELECT 1 FROM players WHERE role = 'player'")) == len(rows)
    )
    assert [rows[one.id][0] for one in (hostile, erased, banned)] == ["active", "erased", "banned"]
    assert auditor.id not in rows and "Gone" not in output
    assert all(line.isprintable() for line in (output + run("unban", hostile.id).stdout).split("\n"))
    assert croupier("player", "list", "--database-url", node.database_url).stdout == output


def test_renaming(node, run):
    me = register(node, "Rude")
    run("rename", me.id.upper(), "Þóra")
    for bad in ("", "\u200d", "a\nb", "x" * 101):
        assert "printable" in run("rename", me.id, bad, status=2).stderr
    assert ok(me.get(ME))["name"] == "Þóra"


@pytest.mark.parametrize("command", [["rename", "Back"], ["ban"], ["unban"], ["issue-token"]], ids=str)
def test_a_wrong_id_or_an_erased_account_is_refused(node, run, command):
    erased, (verb, *rest) = register(node), command
    ok(erased.delete(ME), 204)
    assert "UUID" in run(verb, "Ada", *rest, status=2).stderr
    assert "No player has the id" in str(run(verb, str(uuid.uuid4()), *rest, status=1).exception)
    assert "was erased" in str(run(verb, erased.id, *rest, status=1).exception)


def test_a_ban_holds_on_every_node_and_can_be_lifted(node, other_node, run, no_sweep):
    table, me = HttpTable(node), register(node)
    offered = Caller(node, ok(me.post(f"{ME}/token"))["token"])
    poll = f"{table.path}?after={table.game()['event_id']}&wait=30"
    with (
        me.own_stream() as own,
        me.at(other_node).stream(table.id) as game,
        meanwhile(me.get, poll) as polled,
    ):
        wait_until(lambda: watchers(node) == 2)
        run("ban", me.id, "--reason", "Abuse in claims.")
        for caller in (me, me.at(other_node), offered):
            assert "Abuse in claims." in problem(caller.get(table.path), 403, "banned")["detail"]
        assert_closes(own)
        assert_closes(game)
        problem(polled.result(), 403, "banned")
    run("unban", me.id)
    ok(me.at(other_node).get(ME))
    ok(offered.get(ME))


def test_a_ban_gives_up_seats_and_unbanning_lets_the_player_be_invited_again(node, run):
    waiting, playing = HttpTable(node, seated=2), HttpTable(node, seated=2)
    host, guest = waiting.players[:2]
    playing.players[2] = guest
    playing.sit(2)
    invitation = {"ruleset": "manni", "players": [guest.id, None, None]}

    run("ban", guest.id)

    wait_until(lambda: [seat["player_id"] for seat in waiting.game()["seats"]] == [host.id])
    wait_until(lambda: playing.game()["seats"][2]["taken_over"])
    problem(host.post("/v1/games", invitation), 422, "unknown_player")
    run("unban", guest.id)
    ok(host.post("/v1/games", invitation), 201)


def test_no_token_escapes_a_ban_by_being_made_at_the_same_moment(node):
    async def ban(player_id):
        async with Database(node.database_url) as database:
            await accounts.ban(database, player_id, "")

    for _ in range(5):
        me = register(node)
        _, *replies = together(
            [lambda me=me: asyncio.run(ban(me.id)), *[partial(me.post, f"{ME}/tokens")] * 8]
        )
        for added in (reply.json() for reply in replies if reply.is_success):
            problem(Caller(node, added["token"]).get(ME), 403, "banned")


def test_a_banned_player_gets_no_way_in_but_may_erase_themselves(node, run):
    me = register(node)
    run("ban", me.id, "--reason", "Ada was rude.")
    issued = run("issue-token", me.id)
    assert "banned" in issued.stderr
    problem(Caller(node, issued.stdout.strip()).get(ME), 403, "banned")
    for _ in range(2):
        ok(me.delete(ME), 204)
    assert sql(node, "SELECT name, ban_reason FROM players WHERE id = %s", me.id) == [(None, None)]


def test_an_issued_token_recovers_the_account_and_can_end_the_others(node, run):
    me = register(node)
    issued = run("issue-token", me.id)
    assert "never a signing key" in issued.stderr
    assert ok(Caller(node, issued.stdout.strip()).get(ME)) == ok(me.get(ME))
    for _ in range(MOST_TOKENS - 2):
        ok(me.post(f"{ME}/tokens"), 201)
    assert "--end-others" in str(run("issue-token", me.id, status=1).exception)
    with me.own_stream() as messages:
        only = Caller(node, run("issue-token", me.id, "--end-others").stdout.strip())
        assert_closes(messages)
    problem(me.get(ME), 401)
    assert [one["label"] for one in only.all(f"{ME}/tokens")] == ["Issued by the operator"]
