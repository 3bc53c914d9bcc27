import hashlib

from tests.api.helpers import ended, new_auditor, together
from tests.support.api import Caller, HttpTable, ok, problem, register
from tests.support.database import sql
from tests.support.servers import croupier

ME = "/v1/players/me"


def replacement(player):
    return Caller(player.server, ok(player.post(f"{ME}/token"))["token"], player.id)


def test_registering_twice_gives_two_players(server):
    one, other = register(server, "Þóra 🍕"), register(server, "Þóra 🍕")
    assert one.id != other.id and one.token != other.token
    assert ok(one.get(ME)) == {
        "id": one.id,
        "name": "Þóra 🍕",
        "role": "player",
        "scope": "account",
        "expires_at": None,
    }


def test_the_old_token_works_until_the_new_one_is_first_used(server):
    old = register(server)
    new = replacement(old)
    ok(old.get(ME))
    assert ok(new.get(ME))["id"] == old.id
    problem(old.get(ME), 401, "invalid_token")
    problem(old.post(f"{ME}/token"), 401, "invalid_token")
    problem(old.delete(ME), 401, "invalid_token")
    ok(new.get(ME))


def test_a_lost_replacement_locks_nobody_out_and_is_ended_by_the_next(server):
    old = register(server)
    lost, new = replacement(old), replacement(old)
    problem(lost.get(ME), 401)
    ok(old.get(ME))
    ok(new.get(ME))


def test_a_new_token_may_first_be_used_by_many_requests_at_once(server):
    new = replacement(register(server))
    assert {response.status_code for response in together([lambda: new.get(ME)] * 10)} == {200}


def test_tokens_are_stored_only_as_hashes(server):
    old = register(server)
    new = replacement(old)
    everything = """SELECT string_agg(p::text || t::text, '')
                    FROM players p JOIN tokens t ON player_id = p.id WHERE p.id = %s"""
    [(row,)] = sql(server, everything, old.id)
    for token in (old.token, new.token):
        assert hashlib.sha256(token.encode()).hexdigest() in row
        assert token.removeprefix("crp_") not in row and token.encode().hex() not in row


def test_erasure_ends_the_token_and_removes_the_name_and_texts_and_the_game_still_verifies(server):
    table = HttpTable(server).play(1)
    other, leaver = table.players[:2]
    dispute = ok(leaver.post(f"/v1/events/{table.id}.2/disputes", {"claim": "My own words."}), 201)
    for player in table.players:
        ok(player.post(f"{table.path}/resignation"))
    ended(table)
    unused = replacement(leaver)
    assert "My own words." in other.get(f"{table.path}/export").text

    ok(leaver.delete(ME), 204)
    ok(leaver.delete(ME), 204)

    for token in (leaver, unused):
        problem(token.get(ME), 401, "invalid_token")
    assert [seat["name"] for seat in table.game()["seats"]] == ["Player 0", None, "Player 2"]
    assert ok(other.get(f"/v1/disputes/{dispute['id']}"))["claim"] is None
    assert sql(server, "SELECT name FROM players WHERE id = %s", leaver.id) == [(None,)]
    assert sql(server, "SELECT words FROM texts WHERE author_id = %s", leaver.id) == []
    export = other.get(f"{table.path}/export")
    assert "My own words." not in export.text and "Player 1" not in export.text
    assert ok(other.post("/v1/audits", {"export": export.json(), "receipts": table.receipts}))["valid"]


def test_an_erased_name_is_gone_from_the_very_next_moves_reply(server):
    table = HttpTable(server).play(1)
    player, path, legal = table.turn()
    leaver = next(other for other in table.players if other is not player)
    ok(leaver.delete(ME), 204)
    seats = ok(player.put(path, legal[0]))["game"]["seats"]
    assert [seat["player_id"] for seat in seats if seat["name"] is None] == [leaver.id]


def test_a_revoked_auditor_loses_their_streams_and_cannot_erase_their_notes(server):
    table, auditor = HttpTable(server, private=True), new_auditor(server)
    dispute = ok(table.players[0].post(f"/v1/events/{table.id}.2/disputes", {"claim": "No."}), 201)
    ok(auditor.put(f"/v1/disputes/{dispute['id']}/resolution", {"outcome": "dismissed", "note": "Yes."}))
    with auditor.stream(table.id) as messages:
        next(messages)
        revoked = croupier("auditor", "revoke", auditor.id, "--database-url", server.database_url)
        assert revoked.returncode == 0, revoked.stderr
        assert not any(messages)
    problem(auditor.get(table.path), 401, "invalid_token")
    problem(auditor.delete(ME), 401, "invalid_token")
    assert sql(server, "SELECT words FROM texts WHERE author_id = %s", auditor.id) == [("Yes.",)]
