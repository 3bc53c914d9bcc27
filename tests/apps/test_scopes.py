"""Tokens' scopes and expiry. The requests come from the document, so a new route is tested unasked."""

from datetime import UTC, datetime, timedelta

from service.identity.accounts import token_hash
from service.identity.tokens import MOST_TOKENS
from tests.accounts.listening import assert_closes
from tests.apps.helpers import ME, game_of, refused_with, requests_about
from tests.disputes.house import dispute
from tests.support.api import Caller, ok, problem, register
from tests.support.database import sql
from tests.support.routes import operations

TOKENS = f"{ME}/tokens"
OF_THE_ACCOUNT = {
    each.id
    for each in operations()
    if each.path.startswith((f"{ME}/token", f"{ME}/push")) or each.id in ("rename_me", "erase_me")
}


def lend(player, **asked):
    """A caller with a new token of this player's, which has been used."""
    added = ok(player.post(TOKENS, asked), 201)
    caller = Caller(player.server, added["token"], player.id)
    me = ok(caller.get(ME))
    assert (me["scope"], me["expires_at"]) == (asked.get("scope", "account"), added["expires_at"])
    caller.added = added
    return caller


def expire(caller):
    statement = "UPDATE tokens SET expires_at = now() WHERE hash = %s"
    sql(caller.server, statement, token_hash(caller.token.encode()))


def test_a_read_token_sees_the_hand_and_changes_nothing(node):
    table = game_of(register(node), register(node), private=True)
    reader, requests, before = lend(table.players[0], scope="read"), requests_about(table), table.game()
    writes = {each.id for each in operations() if each.method != "GET" and each.access != "anyone"}

    assert refused_with("insufficient_scope", reader, requests) == writes | OF_THE_ACCOUNT
    assert ok(reader.get(table.path)) == before == table.game()


def test_a_play_token_can_do_all_but_manage_the_account(node):
    table = game_of(*(lend(register(node), scope="play") for _ in range(2))).play()
    ok(dispute(table, 2), 201)

    assert refused_with("insufficient_scope", table.players[0], requests_about(table)) == OF_THE_ACCOUNT


def test_an_auditors_token_has_a_scope_too(node, auditor):
    table = game_of(register(node), register(node))
    reader = lend(auditor, scope="read")

    ok(reader.get("/v1/disputes"))
    problem(reader.post(f"{table.path}/cancellation"), 403, "insufficient_scope")
    ok(lend(auditor, scope="play").post(f"{table.path}/cancellation"))


def test_no_token_makes_one_that_lasts_longer(node):
    me = register(node)
    hour = lend(me, expires_in=3600)
    ends = hour.added["expires_at"]
    assert abs(datetime.fromisoformat(ends) - datetime.now(UTC) - timedelta(hours=1)) < timedelta(minutes=5)

    assert lend(hour).added["expires_at"] == lend(hour, expires_in=7200).added["expires_at"] == ends
    assert lend(hour, expires_in=600).added["expires_at"] < ends
    replacement = Caller(node, ok(hour.post(f"{ME}/token"))["token"])
    assert ok(replacement.get(ME))["expires_at"] == ends
    for wrong in ({"expires_in": 0}, {"expires_in": 10**12}, {"expires_in": "60"}, {"scope": "admin"}):
        problem(me.post(TOKENS, wrong), 400, "invalid_body")


def test_only_a_lasting_account_token_can_be_the_one_that_remains(node):
    me = register(node)
    [first] = me.all(TOKENS)
    lend(me, scope="play")
    hour = lend(me, expires_in=3600)

    for caller in (me, hour):
        problem(caller.delete(f"{TOKENS}/{first['id']}"), 409, "last_token")

    lend(me)
    ok(me.delete(f"{TOKENS}/{first['id']}"), 204)


def test_an_expired_token_cannot_move_and_its_streams_end(node, other_node):
    table = game_of(*(lend(register(node), scope="play", expires_in=3600) for _ in range(2))).play(2)
    mover, move, legal = table.turn()
    seq = table.game()["seq"]

    with mover.at(other_node).own_stream() as own, mover.at(other_node).stream(table.id) as watching:
        expire(mover)
        problem(mover.put(move, legal[0]), 401, "invalid_token")  # This node has the token in its cache.
        assert_closes(own)
        assert_closes(watching)

    problem(mover.get(ME), 401, "invalid_token")
    assert ok(Caller(node).get(table.path))["seq"] == seq


def test_expired_tokens_are_neither_listed_nor_counted(node):
    me = register(node)
    last = [lend(me, expires_in=3600) for _ in range(MOST_TOKENS - 1)][-1]
    problem(me.post(TOKENS), 409, "too_many_tokens")

    expire(last)

    assert last.added["id"] not in [one["id"] for one in me.all(TOKENS)]
    ok(me.post(TOKENS), 201)
