"""Renaming, and a token for each device."""

import hashlib
import json

from service.db.schema import migrate
from service.identity.tokens import MOST_TOKENS
from service.settings import Settings
from tests.accounts.listening import all_so_far, assert_closes, until
from tests.api.helpers import together
from tests.support.api import Caller, HttpTable, ok, problem, register
from tests.support.database import sql
from tests.support.old_release import load_dump
from tests.support.servers import InThread, wait_until

ME, TOKENS = "/v1/players/me", "/v1/players/me/tokens"


def device(player, label=None):
    """Another device of this player's, and the path of its token."""
    added = ok(player.post(TOKENS, {"label": label}), 201)
    return Caller(player.server, added["token"], player.id), f"{TOKENS}/{added['id']}"


def own_path(player):
    [own] = [one for one in player.all(TOKENS) if one["current"]]
    return f"{TOKENS}/{own['id']}"


def test_a_new_name_shows_on_every_node(node, other_node):
    table = HttpTable(node).play(1)
    me, name = table.players[1], "Þóra <b>"

    def streamed_from(server):
        with Caller(server).stream(table.id) as messages:
            return next(messages)["game"]["seats"][1]["name"]

    assert streamed_from(node) == streamed_from(other_node) == "Player 1"
    assert ok(me.request("PATCH", ME, {"name": name})) == ok(me.get(ME)) | {"id": me.id, "name": name}
    assert ok(Caller(other_node).get(table.path))["seats"][1]["name"] == streamed_from(node) == name
    wait_until(lambda: streamed_from(other_node) == name)
    problem(me.request("PATCH", ME, {"name": "\u200d"}), 400, "invalid_body")


def test_a_repeated_move_shows_the_new_name(node):
    table = HttpTable(node).play(1)
    mover, path, legal = table.turn()
    first = ok(mover.put(path, legal[0]))["game"]
    ok(mover.request("PATCH", ME, {"name": "Ada"}))
    again = ok(mover.put(path, legal[0]))["game"]
    assert (again["seq"], again["seats"][first["you"]]["name"]) == (first["seq"], "Ada")


def test_the_list_says_which_token_asks_and_holds_no_secret(node):
    me = register(node)
    phone, _ = device(me, "Phone")

    def listed(asker):
        return [(one["label"], one["current"], one["used"]) for one in asker.all(TOKENS, limit=1)]

    assert listed(me) == [(None, True, True), ("Phone", False, False)]
    assert listed(phone) == [(None, False, True), ("Phone", True, True)]
    shown = {"id", "label", "created_at", "current", "used", "scope", "expires_at"}
    assert all(one.keys() == shown for one in me.all(TOKENS))


def test_the_limit_holds_when_many_ask_at_once(node, other_node):
    me = register(node)
    replies = together([lambda at=at: me.at(at).post(TOKENS) for at in [node, other_node] * 12])
    assert sum(reply.status_code == 201 for reply in replies) == MOST_TOKENS - 1
    problem(me.post(TOKENS), 409, "too_many_tokens")
    ok(me.post(f"{ME}/token"))


def test_replacing_touches_only_the_token_that_asks(node):
    me = register(node)
    phone, _ = device(me, "Phone")
    before = phone.all(TOKENS)
    mine, theirs = (Caller(node, ok(one.post(f"{ME}/token"))["token"]) for one in (me, phone))
    assert phone.all(TOKENS) == theirs.all(TOKENS) == before
    problem(phone.get(ME), 401)
    ok(me.get(ME))
    ok(mine.get(ME))


def test_deleting_ends_that_token_its_replacement_and_its_streams(node, other_node, no_sweep):
    me = register(node)
    phone, path = device(me)
    offered = Caller(node, ok(phone.post(f"{ME}/token"))["token"])
    ok(register(node).delete(path), 204)
    with phone.at(other_node).own_stream() as ended, me.at(other_node).own_stream() as kept:
        for _ in range(2):
            ok(me.delete(path), 204)
        assert_closes(ended)
        assert all_so_far(me, kept) == []
    for gone in (phone, offered):
        problem(gone.get(ME), 401, "invalid_token")
    assert me.token not in problem(me.delete(f"{TOKENS}/{me.token}"), 404, "token_not_found")["detail"]


def test_a_token_ends_itself_only_once_another_has_been_used(node):
    me = register(node)
    ok(me.post(f"{ME}/token"))
    phone, _ = device(me)
    problem(me.delete(own_path(me)), 409, "last_token")
    ok(phone.get(ME))
    ok(me.delete(own_path(me)), 204)
    problem(me.get(ME), 401)


def test_two_devices_cannot_sign_each_other_out(node, other_node):
    for _ in range(10):
        one = register(node)
        other, other_path = device(one.at(other_node))
        ok(other.get(ME))
        path = own_path(one)
        together([lambda a=one, b=other_path: a.delete(b), lambda a=other, b=path: a.delete(b)])
        assert sorted(each.get(ME).status_code for each in (one, other)) == [200, 401]


def test_erasure_ends_every_token_and_removes_the_labels(node):
    me = register(node)
    phone, _ = device(me, "Ada's phone")
    ok(phone.post(f"{ME}/token"))
    with phone.own_stream() as messages:
        ok(me.delete(ME), 204)
        assert_closes(messages)
    problem(phone.post(TOKENS), 401)
    problem(phone.request("PATCH", ME, {"name": "Back"}), 401)
    assert sql(node, "SELECT DISTINCT label, name FROM tokens WHERE player_id = %s", me.id) == [(None, None)]


def test_the_last_releases_tokens_replacements_and_turns_are_carried_over(new_database, tmp_path):
    url = load_dump(new_database(migrated=False))
    [(game_id, seq, player_id), *_] = sql(
        url, "SELECT game_id::text, seq, turn_player::text FROM games WHERE turn_player IS NOT NULL"
    )
    hashes = [hashlib.sha256(token).digest() for token in (b"old", b"new")]
    sql(url, "UPDATE players SET token_hash = %s, next_token_hash = %s WHERE id = %s", *hashes, player_id)
    held = """SELECT id, hash FROM players, unnest(ARRAY[token_hash, next_token_hash]) hash
              WHERE hash IS NOT NULL"""
    before = set(sql(url, held))
    [(body,)] = sql(url, "SELECT body FROM events WHERE game_id = %s AND seq = %s", game_id, seq)
    at = json.loads(body)["at"]

    migrate(url)

    assert set(sql(url, "SELECT player_id, hash FROM tokens")) == before
    with InThread(Settings(database_url=url, data_dir=tmp_path, limits=None), lambda: at) as server:
        old, new = Caller(server, "old"), Caller(server, "new")
        [listed] = old.all(TOKENS)
        with old.own_stream() as messages:
            turn = until(messages, "your_turn", game_id)[-1]
            assert (turn["event_id"], turn["at"]) == (
                f"{game_id}.{seq}",
                ok(old.get(f"/v1/events/{game_id}.{seq}"))["at"],
            )
            assert new.all(TOKENS) == [listed]
            assert_closes(messages)
        problem(old.get(ME), 401)
