import json

import pytest

from tests.backup.installation import Installation
from tests.browser.expecting import expect
from tests.browser.visitors import BLANK, PHONE
from tests.browser.world import World
from tests.support.database import Databases
from tests.support.own_postgres import OwnPostgres
from tests.support.servers import wait_until

FILL_LOCAL_STORAGE = """() => {
  for (let size = 2 ** 20, key = 0; size >= 1; ) {
    try { localStorage.setItem(key++, "x".repeat(size)); } catch { size /= 2; }
  }
}"""
HIDE = """() => {
  Object.defineProperty(document, "hidden", { value: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_a_reload_resumes_with_the_hand_and_the_receipts_even_when_local_storage_is_full(
    visit, world, tmp_path
):
    player = world.player()
    ada = visit(f"/#/games/{world.table('manni', player)}", player)
    ada.page.evaluate(FILL_LOCAL_STORAGE)
    for _ in range(3):
        ada.await_turn()
        ada.move()
    ada.await_turn()
    hand = ada.hand()
    ada.page.reload()
    ada.sees("Resumed where you left off.")
    assert (ada.hand(), len(hand)) == (hand, 10)
    ada.link("Record").click()
    receipts = json.loads(ada.download("Download receipts", tmp_path).read_text())
    assert [receipt["action"]["type"] for receipt in receipts] == ["keep_hand", "play_card", "play_card"]


def test_a_game_that_the_page_does_not_know_is_played_through_a_restart(own_world, visit):
    player, rival = own_world.player("Ada"), own_world.player("Bo")
    game_id = own_world.table("sealed_bids", player, rival, seats=2, options={"rounds": 1}, bots=None)
    ada = visit(f"/#/games/{game_id}", player, url=own_world.server.url)
    ada.tolerate("net::ERR_", "status of 503")
    ada.button("Place bid: position 0").click()
    ada.sees("Ada bids", within=".log")
    own_world.server.stop()
    ada.sees("The connection is lost")
    own_world.server.start()
    own_world.move(game_id, rival)
    ada.sees("Reconnected")
    ada.sees("Bo bids face down.", within=".log")
    expect(ada.find(".result")).to_be_visible()
    expect(ada.find(".banner")).to_have_count(0)
    ada.context.close()


def test_a_silent_connection_is_given_up_and_resumed_from_the_last_event(visit, world, trio):
    game_id, players = trio
    cy = visit("/#/account", players[2])
    cy.page.clock.install()
    cy.go(f"/#/games/{game_id}").sees("Waiting for Ada")
    last = world.move(game_id, players[0])["game"]["event_id"]
    cy.sees("Waiting for Bo")
    with cy.page.expect_request("**/stream?*") as resumed:
        cy.page.clock.fast_forward(41_000)
    assert resumed.value.headers["last-event-id"] == last
    world.move(game_id, players[1])
    cy.sees("Your turn")


def test_a_hidden_tab_gives_up_its_connection_and_still_learns_of_its_turn(visit, world, trio):
    game_id, players = trio
    bo = visit("/#/account", players[1], traced=True)
    bo.page.clock.install()
    with bo.page.expect_response("**/stream?*"):
        bo.go(f"/#/games/{game_id}")
    with bo.page.expect_event("requestfailed", lambda request: request.url.endswith("/stream?text=true")):
        bo.page.evaluate(HIDE)
    world.move(game_id, players[0])
    wait_until(lambda: bo.page.clock.fast_forward(10_000) or bo.page.title().startswith("Your turn"))
    assert sum(request.url.endswith("/stream?text=true") for request in bo.requests) == 1


def test_a_stream_that_sends_another_game_is_refused(visit, world):
    player = world.player()
    game_id, other = world.table("manni", player, bots=None), world.table("manni", player)
    ada = visit("/#/verify", player)
    message = json.dumps({"events": [], "game": world.game(other, player)})
    ada.page.route(f"**/{game_id}/stream?*", lambda route: route.fulfill(body=f"data: {message}\n\n"))
    ada.go(f"/#/games/{game_id}").sees("This game no longer updates.")
    ada.sees("Waiting for 2 more players")


def test_writes_whose_replies_are_lost_are_repeated_and_take_effect_once(visit, world):
    player = world.player()
    ada = visit(player=player)
    ada.tolerate("net::ERR_")
    lost = set()

    def lose_each_first_reply(route):
        request = route.request
        if request.method == "GET" or request.url in lost:
            return route.continue_()
        lost.add(request.url)
        route.fetch()
        return route.abort()

    ada.page.route("**/v1/games**", lose_each_first_reply)
    ada.page.route("**/v1/games/**", lose_each_first_reply)
    ada.page.get_by_role("region", name="Manni").get_by_text("Play against bots").click()
    ada.await_turn()
    assert len(lost) == 4
    assert [game["id"] for game in world.call("GET", "/v1/games?mine=true", player)["items"]] == [ada.game_id]

    # A move whose reply is lost to a reload still yields its receipt.
    ada.page.route("**/moves/*", lambda route: (route.fetch(), route.abort()))
    ada.move()
    ada.sees("Ada keeps their hand.", within=".log")
    ada.go(BLANK).page.unroute_all(behavior="ignoreErrors")
    with ada.page.expect_response("**/moves/1?*"):
        ada.page.go_back()
    ada.link("Record").click()
    ada.sees("keeps 4 signed receipts")


def test_a_player_who_was_offline_for_three_deadlines_is_told_what_they_missed(own_world, visit):
    world = own_world
    players = [world.player(name) for name in ("Ada", "Bo")]
    game_id = world.table("mamma_mia", *players, seats=2, bots=None, move_seconds=30)
    ada = visit(f"/#/games/{game_id}", players[0], url=world.server.url, pace="normal", viewport=PHONE)
    ada.tolerate("net::ERR_")
    ada.await_turn()
    ada.context.set_offline(True)
    ada.sees("The connection is lost")
    for _ in range(3):
        world.server.ahead += 31
        wait_until(lambda: world.game(game_id, players[1])["legal"])
        last_move = world.move(game_id, players[1])["receipt"]["move"]
    assert last_move == 6
    wait_until(lambda: world.game(game_id, players[1])["legal"])  # A bot has made Ada's next move.
    ada.context.set_offline(False)

    ada.sees("Reconnected. You missed 7 moves.")
    ada.sees("you missed 7 moves, including 3 of your own. You ran out of time three times in a row")
    expect(ada.page.get_by_role("region", name="Seat 0")).to_contain_text("out of time")
    expect(ada.find(".felt")).not_to_contain_text("resigned")
    ada.button("Look back").click()
    expect(ada.find("dialog").get_by_text("Bo puts")).to_have_count(3)
    ada.context.close()


@pytest.fixture
def installation(tmp_path):
    """On a server of its own, since a backup needs the server's pg_dump."""
    with OwnPostgres(tmp_path / "postgres") as postgres:
        yield Installation(Databases(postgres.url).create(), tmp_path / "data")


def test_after_a_restore_a_tab_that_streams_and_one_that_polls_start_over(installation, visit, tmp_path):
    with installation.node as node, World(node) as world:
        players = [world.player(name) for name in ("Ada", "Bo", "Cy")]
        game_id = world.table("manni", *players, bots=None)
        world.operate("backup", tmp_path / "backup", "--data-dir", node.data_dir)
        world.move(game_id, players[0])  # The restore's event will have this one's number.
        ada, bo = (visit("/#/verify", player, url=node.url) for player in players[:2])
        for one in (ada, bo):
            one.tolerate("net::ERR_", "status of 503", "status of 409")
            one.page.clock.install()
            with one.page.expect_response("**/stream?*"):
                one.go(f"/#/games/{game_id}")
            one.sees("Ada keeps their hand.", within=".log")
        bo.page.evaluate(HIDE)
        # Ada's page then tries its stream again only once the service is back.
        ada.pause()

    world.operate("restore", tmp_path / "backup", "--replace", "--data-dir", node.data_dir)
    with installation.node:
        with ada.page.expect_response("**/stream?*") as lost:
            ada.page.clock.resume()
        assert lost.value.status == 409
        bo.page.clock.fast_forward(10_000)
        for one in (ada, bo):
            one.sees("This game was restored from a backup", within=".notice")
            one.sees("The service was restored from a backup.", within=".toast")
            expect(one.find(".log")).not_to_contain_text("Ada keeps their hand.")

        with ada.page.expect_response("**/stream?*") as resumed:
            ada.page.evaluate("dispatchEvent(new Event('online'))")
        assert resumed.value.status == 200
        ada.button("Take the Manni").click()
        ada.sees("Ada takes the Manni", within=".log")
        expect(ada.find(".notice")).to_have_count(0)
        for one in (ada, bo):
            one.context.close()
