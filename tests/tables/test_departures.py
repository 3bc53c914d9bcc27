"""What becomes of an erased or a banned player's games."""

import asyncio

from service.db.database import Database
from service.features.accounts.queries import add_departure, drop_departure
from service.settings import Settings
from tests.api.helpers import new_game, players
from tests.support.api import HttpTable, ok, problem
from tests.support.database import sql
from tests.support.servers import InThread, wait_until
from tests.support.signing import SigningHttpTable
from tests.tables.helpers import ids, invite, path, sit, types, verified


def erase(player):
    ok(player.delete("/v1/players/me"), 204)


def test_an_erased_hosts_table_is_cancelled_and_its_label_is_nowhere(server):
    host, ann = players(server, 2)
    label = "Zebra 🍕 league's %_"
    game = invite(host, ann, None, None, label=label)
    assert (game["label"], ids(ann, label=label)) == (label, [game["id"]])
    assert label in ann.get(path(game, "/transcript")).text
    assert ann.all(path(game, "/replay"))[0]["game"]["label"] == label
    erase(host)
    now = ok(ann.get(path(game)))
    assert (now["status"], now["label"], ids(ann, label=label), ids(ann, invited=True)) == (
        "cancelled",
        None,
        [],
        [],
    )
    export, report = verified(ann, game)
    assert (export["texts"], types(ann, game)[-1]) == ([], "table_abandoned")
    assert "by the service" in report["summary"]
    for (table,) in sql(server, "SELECT tablename FROM pg_tables WHERE schemaname = current_schema"):
        found = f"SELECT 1 FROM {table} t WHERE t::text ~ 'Zebra|{b'Zebra'.hex()}'"
        assert not sql(server, found), table


def test_an_erased_guest_loses_seats_and_reservations(server):
    host, ann = players(server, 2)
    reserved, seated = invite(host, ann, None, None), new_game(host)
    receipt = sit(ann, seated)["receipt"]
    erase(ann)
    for game in (reserved, seated):
        now = ok(host.get(path(game)))
        assert (now["status"], now["seats"], now["reserved"]) == ("waiting", [], [None] * 3)
        assert now["held_for"] == [ann.id if game is reserved else None, None, None]
        assert sit(host, game, seat=0)["you"] == 0
    ok(host.post(path(seated, "/cancellation")))
    report = verified(host, seated, receipt)[1]
    assert any(f"{ann.id} lost seat 0 by an act of the service" in note for note in report["notes"])
    assert report["seats"][0]["service_acts"] == []


def test_a_bot_takes_over_a_plain_seat_without_resigning_it(server):
    table = HttpTable(server)
    watcher, game = players(server, 1)[0], table.game()
    for player in table.players:
        erase(player)
    over = wait_until(lambda: (now := ok(watcher.get(table.path)))["result"] and now)
    assert [(seat["taken_over"], seat["resigned"]) for seat in over["seats"]] == [(True, False)] * 3
    assert over["result"]["winners"]
    assert all(len(seat["service_acts"]) == 1 for seat in verified(watcher, game)[1]["seats"])


def test_a_closed_table_and_a_signing_seat_are_left_to_the_clock(server):
    table = SigningHttpTable(server, signing=(0, 1))
    host, signer, plain = table.players
    closed = table.game()
    erase(plain)
    assert table.game()["head"] == closed["head"]
    table.reveal()
    wait_until(lambda: table.game()["seats"][2]["taken_over"])
    erase(signer)
    assert [seat["taken_over"] for seat in ok(host.get(table.path))["seats"]] == [False, False, True]


def test_a_ban_with_no_node_running_is_carried_out_by_the_next(database_url, tmp_path, clock, serve):
    async def in_transaction(work):
        async with Database(database_url, size=1) as database:
            await database.transact(lambda cursor: work(cursor, ann.id))

    with InThread(Settings(database_url=database_url, data_dir=tmp_path, limits=None), clock) as before:
        host, ann = players(before, 2)
        hosted, visited = new_game(ann), invite(host, ann, None, None)
    asyncio.run(in_transaction(add_departure))
    server = serve()
    host, ann = host.at(server), ann.at(server)
    wait_until(
        lambda: types(host, hosted)[-1] == "table_abandoned" and types(host, visited)[-1] == "seat_vacated"
    )
    problem(
        host.post("/v1/games", {"ruleset": "manni", "players": [ann.id, None, None]}), 422, "unknown_player"
    )

    sit(ann, visited)  # As a request would that was under way at the time.
    wait_until(lambda: types(host, visited).count("seat_vacated") == 2)
    sql(server, "UPDATE departures SET left_at = left_at - interval '1 minute', due_at = now()")
    wait_until(lambda: sql(server, "SELECT 1 FROM departures WHERE due_at IS NULL"))
    asyncio.run(in_transaction(drop_departure))
    invite(host, ann, None, None)
