"""One backup, a day's worth of events after it, and what a restore makes of each."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import psycopg
import pytest

from tests.backup.installation import Installation, empty_database
from tests.disputes.house import audit, new_auditor, short_game
from tests.nodes.together import assert_verifies
from tests.support.api import HTTP, App, Caller, HttpTable, add_app, ok, problem, register
from tests.support.database import sql
from tests.support.feed import assert_feed_matches_logs, present
from tests.support.servers import wait_until

ME = "/v1/players/me"


def types(table):
    return [event["type"] for event in table.players[0].all(f"{table.path}/events", limit=1000)]


def resume(table, last_id, node=None):
    """For a refusal. A stream that is not refused would not end."""
    server = node or table.players[0].server
    with HTTP.stream(
        "GET", f"{server.url}{table.path}/stream", headers={"Last-Event-ID": last_id}
    ) as response:
        assert response.status_code != 200
        response.read()
    return response


def first_id(table, node=None):
    with Caller(node or table.players[0].server).stream(table.id) as messages:
        return next(filter(None, messages))["id"]


@pytest.fixture(scope="module")
def day(backed_up, tmp_path_factory):
    folder = tmp_path_factory.mktemp("day")
    here = Installation(backed_up.create(), folder / "data")
    day = SimpleNamespace(here=here, file=folder / "croupier.backup", folder=folder)
    with here.node as node:
        day.auditor, day.revoked = new_auditor(node, "Stays"), new_auditor(node, "Goes")
        day.going = HttpTable(node, move_seconds=600).play(3)
        day.redealt = HttpTable(node, options={"target_score": 20}).play(30)
        day.ended, day.dealt = short_game(node).play(1), short_game(node, seated=1)
        day.called_off, day.waiting = short_game(node, seated=1), HttpTable(node, seated=1)
        day.voided, day.private = (
            short_game(node).play(),
            HttpTable(node, "mamma_mia", 4, seated=2, private=True),
        )
        day.written = short_game(node, label="Rude words").play()
        day.erased = day.written.players[0]
        ok(day.erased.post(f"/v1/events/{day.written.id}.3/disputes", {"claim": "More rude words"}), 201)
        day.banned, day.pardoned, day.robbed, day.renamed = (register(node, "Before") for _ in range(4))
        here.command("player", "ban", day.pardoned.id)
        day.app, day.revoked_app = add_app(node, "Chat bot"), add_app(node, "Goes")
        day.member, day.left = day.app.player("ada"), day.app.player("bo")
        day.orphan = day.revoked_app.player("ude words")
        day.shared_id = first_id(day.going)

        here.command("backup", day.file)

        day.lost_receipt = day.going.move()["receipt"]
        day.going.receipts.pop()
        day.lost_id = first_id(day.going)
        ok(day.auditor.get(day.going.path, as_="all"))
        while types(day.redealt).count("deal_started") < 2:
            day.redealt.play(4)
        day.ended.play()
        day.dealt.sit(1)
        ok(day.called_off.players[0].post(f"{day.called_off.path}/cancellation"))
        day.waiting.sit(1)
        day.newcomer, day.new_auditor = register(node), new_auditor(node, "New")
        ok(day.new_auditor.post(f"{day.voided.path}/voiding", {"note": "They colluded."}))
        ok(day.newcomer.post(f"{day.private.path}/seats", {}, headers={"Invite": day.private.invite}))
        day.new_invite = ok(day.private.players[0].delete(f"{day.private.path}/seats/1"))["invite"]
        day.new_game = short_game(node)
        assert day.erased.delete(ME).is_success
        here.command("auditor", "revoke", "Goes")
        here.command("player", "ban", day.banned.id, "--reason", "Cheating")
        here.command("player", "unban", day.pardoned.id)
        here.command("player", "rename", day.renamed.id, "After")
        day.new_token = here.command("player", "issue-token", day.robbed.id, "--end-others").strip()
        assert day.left.delete(ME).is_success
        here.command("player", "ban", day.app.player("bo").id)
        here.command("app", "revoke", "Goes")
        day.app_token = here.command("app", "replace-token", "Chat bot").strip()
        here.command("keys", "rotate")
        day.keys = ok(Caller(node).get("/v1/keys"))["items"]
        day.cursor = present(day.auditor)

    here.command("backup", folder / "evening.backup")
    day.said = here.command("restore", day.file, "--replace")
    here.days_later = 30
    with here.node:
        yield day


def test_an_open_game_logs_the_restore_and_gets_its_whole_time_however_late_a_node_starts(day):
    game = day.going.game()
    restored = next(e for e in day.auditor.all(f"{day.going.path}/events") if e["type"] == "game_restored")
    at, deadline = map(datetime.fromisoformat, (restored["at"], game["turn"]["deadline"]))

    assert (game["status"], game["restores"], game["turn"]["move"]) == ("playing", 1, 4)
    assert at > datetime.now(UTC) + timedelta(days=29) and deadline - at == timedelta(seconds=600)
    waiting = day.waiting.game()
    assert (waiting["status"], waiting["restores"], len(waiting["seats"])) == ("waiting", 1, 1)
    assert "fresh deadlines, once a node starts: 3." in day.said


def test_an_auditors_look_at_the_cards_stays_on_record(day):
    assert types(day.going)[-2:] == ["game_restored", "secrets_viewed"]


def test_a_stream_resumes_only_in_the_history_that_it_came_from(day):
    seq = day.going.game()["seq"]
    assert int(day.lost_id.split(".")[1]) <= seq  # The number alone would pass.

    problem(resume(day.going, day.lost_id), 409, "cursor_lost")
    problem(resume(day.going, f"{day.going.id}.{seq + 50}"), 409, "cursor_lost")
    problem(resume(day.going, f"{day.going.id}.{seq}~2"), 409, "cursor_lost")
    problem(resume(day.going, f"{day.going.id}.{seq}~"), 400, "bad_cursor")
    problem(day.auditor.get("/v1/feed", cursor=day.cursor), 409, "cursor_lost")
    with day.going.players[0].stream(day.going.id, day.shared_id) as messages:
        first = next(filter(None, messages))
    assert (first["events"][0]["type"], first["id"]) == ("game_restored", f"{day.going.id}.{seq}~1")
    with day.going.players[0].stream(day.going.id, first["id"]) as messages:
        moved = day.going.move()["game"]
        assert next(filter(None, messages))["id"] == f"{moved['event_id']}~1"


def test_a_restored_game_plays_on_and_verifies_but_a_lost_receipt_proves_the_fork(day):
    assert_verifies(day.going.play())
    export = ok(day.auditor.get(f"{day.going.path}/export"))
    assert not audit(day.here.node, export, [day.lost_receipt])["valid"]


@pytest.mark.parametrize("name", ["ended", "dealt", "redealt", "called_off"])
def test_a_game_whose_cards_or_seed_became_known_is_cancelled(day, name):
    table = getattr(day, name)
    last = day.auditor.all(f"{table.path}/events", limit=1000)[-1]
    assert (last["type"], last["reason"]) == ("game_cancelled", "restored")
    assert "since their cards are known: 4." in day.said


def test_a_removed_guest_and_their_invite_stay_out(day):
    host, removed, *_ = day.private.players
    problem(removed.get(day.private.path), 404)
    problem(Caller(day.here.node, headers={"Invite": day.private.invite}).get(day.private.path), 404)
    assert ok(host.get(day.private.path))["invite"] == day.new_invite
    wait_until(lambda: len(ok(host.get(day.private.path))["seats"]) == 1)  # The newcomer's account is gone.


def test_a_voiding_stands(day):
    assert ok(day.auditor.get(f"{day.voided.path}/voiding"))["note"] == "They colluded."
    assert_verifies(day.voided)
    assert_feed_matches_logs(day.auditor, [table.id for table in (day.voided, day.ended, day.private)])


def test_whoever_was_shut_out_stays_out(day):
    for caller in (day.revoked, day.erased, day.robbed, day.newcomer, day.new_auditor):
        problem(caller.get(ME), 401)
    for caller in (day.app, day.member, day.revoked_app, day.orphan):
        problem(caller.get(ME), 401)
    app = App(day.here.node, day.app_token)
    problem(app.put("/v1/apps/me/players/bo", {"name": "Bo"}), 403, "banned")
    assert "Cheating" in problem(day.banned.get(ME), 403, "banned")["detail"]
    problem(day.auditor.get(day.new_game.path), 404)
    assert "after the backup, and are gone: 4." in day.said and "undone" not in day.said


def test_nobody_else_is(day):
    assert ok(Caller(day.here.node, day.new_token).get(ME))["id"] == day.robbed.id
    assert ok(day.pardoned.get(ME))["name"] == "Before"
    assert ok(day.renamed.get(ME))["name"] == "After"
    assert ok(App(day.here.node, day.app_token).player("ada").get(ME))["id"] == day.member.id


def test_erased_words_stay_erased(day):
    rows, _ = day.here.everything()
    assert "ude words" not in repr(rows)
    assert sql(day.here.url, "SELECT name FROM players WHERE id = %s", day.erased.id) == [(None,)]
    assert sql(day.here.url, "SELECT 1 FROM pg_namespace WHERE nspname LIKE 'croupier%'") == []


def test_it_signs_with_a_new_endorsed_key_and_keeps_the_old_ones(day):
    new, *old = ok(day.auditor.get("/v1/keys"))["items"]
    assert [key["id"] for key in old] == [key["id"] for key in day.keys]
    assert all(key["retired_at"] for key in old) and old[1] == day.keys[1]
    assert (new["retired_at"], new["endorsed_by"]) == (None, old[0]["id"])
    assert short_game(day.here.node).receipts[0]["key_id"] == new["id"]


def test_the_log_is_still_append_only(day):
    with pytest.raises(psycopg.Error, match="append-only"):
        sql(day.here.url, "DELETE FROM events WHERE game_id = %s", day.going.id)


def test_without_the_old_database_it_ends_auditors_tokens_and_says_what_may_be_undone(
    day, backed_up, tmp_path
):
    there = Installation(empty_database(backed_up), tmp_path / "new")

    said = there.command("restore", day.file)

    assert said.count("may have been undone") == 2 and f"issue-token {day.auditor.id}" in said
    with there.node as node:
        for caller in (day.auditor, day.app, day.member):
            problem(caller.at(node).get(ME), 401)
        assert "app replace-token 'Chat bot'" in said
        app = App(node, there.command("app", "replace-token", "Chat bot").strip())
        assert ok(app.player("ada").get(ME))["id"] == day.member.id
        assert ok(day.erased.at(node).get(f"{day.ended.path}"))["status"] == "playing"
        ok(Caller(node, there.command("player", "issue-token", day.auditor.id).strip()).get(ME))
        new, backed_up_key = ok(Caller(node).get("/v1/keys"))["items"]
        assert new["endorsed_by"] == backed_up_key["id"] == day.keys[1]["id"]
        first_restored_id = first_id(day.waiting, node)

    # A newer backup turns up. The older database's tokens and standings must not win over its own.
    there.command("restore", day.folder / "evening.backup", "--replace")

    with there.node as node:
        for caller in (day.revoked, day.erased, day.robbed, day.member, day.revoked_app, day.orphan):
            problem(caller.at(node).get(ME), 401)
        problem(day.banned.at(node).get(ME), 403)
        ok(Caller(node, day.new_token).get(ME))
        assert ok(app.player("ada").get(ME))["id"] == day.member.id  # Its latest token is the one that holds.
        assert ok(Caller(node).get(day.waiting.path))["restores"] == 2
        problem(resume(day.waiting, first_restored_id, node), 409, "cursor_lost")
