"""A player who leaves and comes back loses no game, no account and no invite."""

import json

from tests.browser.expecting import expect
from tests.browser.visitors import BLANK, secret_of

SEAL = "Seal my seed"
NOTE_CONNECTIONS = """window.connections = [];
const open = IDBFactory.prototype.open;
IDBFactory.prototype.open = function (...what) {
  if (window.isBroken) throw new DOMException("Broken.", "UnknownError");
  const request = open.apply(this, what);
  request.addEventListener("success", () => connections.push(request.result));
  return request;
};"""
CLOSE_CONNECTIONS = "connections.splice(0).map((one) => one.close()).length"
NOTE_OFFERS = """window.offers = [];
navigator.storage.persist = async () => offers.push("persist");
navigator.credentials.store = async ({ id, password }) => offers.push([id, password]);"""


def test_a_slow_table_starts_without_the_player_who_left_unless_they_chose_to_seal(visit, world):
    player, host = world.player("Ada"), world.player("Bo")
    left, chosen = (world.empty_table(host, move_seconds=3600) for _ in range(2))
    ada = visit(f"/#/games/{left}", player)
    expect(ada.field(SEAL)).not_to_be_checked()
    ada.sit()
    ada.sees("You can close this page")
    ada.go(f"/#/games/{chosen}").sees("or the game is cancelled for everybody")
    ada.field(SEAL).check()
    ada.sit()
    ada.sees("Your seed is sealed, so you must")
    ada.page.close()

    for game_id in (left, chosen):
        world.call("POST", f"/v1/games/{game_id}/bots", host, {})
    started = world.game(left)
    assert (started["status"], bool(started["seats"][0]["public_key"])) == ("playing", True)
    bo = visit(f"/#/games/{chosen}", host)
    bo.sees("Waiting for 1 sealed seed")
    bo.button("Cancel table").click()
    bo.button("Cancel the table").click()
    bo.sees("cancelled by its creator")


def test_the_page_seals_unasked_where_it_will_be_there_to_reveal(visit, world):
    player, host = world.player("Ada"), world.player("Bo")
    quick, own = world.empty_table(host, move_seconds=3599), world.empty_table(player)
    last_seat, deserted = (world.table("manni", host, world.player("Cy"), bots=None) for _ in range(2))
    ada = visit(f"/#/games/{quick}", player)
    ada.sit()
    ada.go(f"/#/games/{last_seat}").button("Sit here, at seat 2").click()
    ada.sees("are trumps")
    ada.go(f"/#/games/{own}").sit()
    ada.button("Fill with bots").click()
    ada.await_turn()

    def stand_up_first(route):
        world.call("DELETE", f"/v1/games/{deserted}/seats/me", host)
        route.continue_()

    ada.page.route(f"**/{deserted}/seats", stand_up_first, times=1)
    ada.go(f"/#/games/{deserted}").button("Sit here, at seat 2").click()
    ada.sees("You can close this page")
    seals = [world.seals(game_id) for game_id in (quick, last_seat, own, deserted)]
    assert seals == [[True], [True], [False, True], [True, False]]


def test_a_host_who_may_not_stand_up_to_seal_still_gets_the_bots(visit, world):
    player = world.player("Ada")
    game_id = world.empty_table(player)
    ada = visit(f"/#/games/{game_id}", player)
    ada.tolerate("status of 409")
    ada.sit()
    ada.page.route(
        "**/seats/me", lambda route: route.fulfill(status=409, json={"code": "too_many_seat_changes"})
    )
    ada.button("Fill with bots").click()
    ada.await_turn()
    assert world.seals(game_id) == [False]


def test_a_newcomer_is_asked_once_to_save_the_token_and_can_give_it_to_a_password_manager(visit, world):
    first, second = (world.empty_table(world.player("Bo")) for _ in range(2))
    ada = visit(BLANK)
    ada.context.add_init_script(NOTE_OFFERS)
    ada.go(f"/#/games/{first}").button("Sit here, at seat 0").click()
    ada.field("Your name").fill("Ada")
    ada.button("Continue").click()
    ada.sees("Save your token first")
    assert ("persist" in ada.page.evaluate("offers"), world.game(first)["seats"]) == (True, [])
    ada.button("Go on").click()
    expect(ada.button("Stand up")).to_be_visible()
    ada.go(f"/#/games/{second}").sit()

    reminder = ada.find("#reminder .reminder")  # A slow table's offer of notifications has the same class.
    expect(reminder).to_contain_text("the only way back")
    ada.link("Save it now").click()
    ada.button("Save it in my password manager").click()
    name, password = (
        ada.find(f"dialog form [autocomplete={kind}]").input_value() for kind in ("username", "new-password")
    )
    ada.button("Save").click()
    ada.button("Yes, it is saved").click()
    assert [name, password] in ada.page.evaluate("offers")
    me = world.call("GET", "/v1/players/me", {"token": password.split("~")[0]})
    assert (name, len(password.split("~")[1])) == (f"Ada ({me['id'][:8]})", 64)
    ada.link("Croupier").click()
    ada.sees("Take a seat")
    expect(reminder).to_have_count(0)


def test_a_closed_database_is_reopened_and_a_broken_one_is_reported(visit, world, tmp_path):
    player, host = world.player("Ada"), world.player("Bo")
    game_id = world.empty_table(host, move_seconds=600)
    ada = visit(BLANK, player)
    ada.context.add_init_script(NOTE_CONNECTIONS)
    ada.go(f"/#/games/{game_id}").sit()
    ada.sees("Your seed is sealed.")
    assert ada.page.evaluate(CLOSE_CONNECTIONS) == 2
    world.call("POST", f"/v1/games/{game_id}/bots", host, {})
    ada.await_turn()
    ada.page.wait_for_function("() => connections.length === 2")
    expect(ada.find(".toast.bad")).to_have_count(0)

    ada.page.evaluate(f"window.isBroken = true; {CLOSE_CONNECTIONS}")
    ada.move()
    ada.sees("This browser's storage failed (UnknownError). Your receipts are kept")
    ada.sees("Some of your receipts cannot be read")
    ada.page.reload()
    ada.link("Record").click()
    assert len(json.loads(ada.download("Download receipts", tmp_path).read_text())) == 3


def test_an_invite_is_kept_only_once_it_has_worked_and_survives_signing_in(visit, world):
    player, host = world.player("Ada"), world.player("Bo")
    game_id = world.table("manni", host, bots=None, private=True, move_seconds=600)
    invite = world.game(game_id, host)["invite"]
    link = f"{world.server.url}/#/games/{game_id}?invite={invite}"
    ada = visit("/#/verify")
    ada.tolerate("status of 404")
    ada.page.goto(link[:-3])
    ada.sees("its whole and latest invite")
    assert invite[:-3] not in ada.stored()

    ada.page.goto(link)
    ada.button("Sit here, at seat 2").click()
    ada.button("Sign in instead").click()
    ada.field("Token").fill(f"{player['token']}~{secret_of(player)}")
    ada.button("Sign in").click()
    expect(ada.button("Stand up")).to_be_visible()
    assert world.game(game_id, host)["seats"][1]["player_id"] == player["id"]

    # Her seat alone would open the table now, which says nothing for the invite.
    with ada.page.expect_response(lambda reply: reply.status == 404):
        ada.page.goto(link[:-3])
    expect(ada.field("Link to this table")).to_have_value(link)


def test_signing_in_from_a_table_that_cannot_be_shown_leads_back_to_it(visit, world):
    player = world.player("Ada")
    game_id = world.empty_table(world.player("Bo"), private=True, players=[player["id"], None, None])
    ada = visit("/#/verify")
    ada.tolerate("status of 404")
    ada.go(f"/#/games/{game_id}").find("main").get_by_role("link", name="Sign in").click()
    ada.field("Token").fill(player["token"])
    ada.button("Sign in").click()
    ada.sees("Seat 0 is reserved for you")


def test_a_reply_for_another_game_is_refused_and_nothing_is_signed_for_it(visit, world):
    player, host = world.player("Ada"), world.player("Bo")
    asked, other = world.empty_table(host, players=[player["id"], None, None]), world.empty_table(host)
    finished = world.resigned_game(player)
    ada = visit("/#/", player, traced=True)
    swap = world.game(other, player)
    for path in (f"/{asked}?*", f"/{finished}/rematch", ""):
        ada.page.route(f"**/v1/games{path}", lambda route: route.fulfill(json=swap))
    for path, label in (("/", "Accept"), ("/", "Play against bots"), (f"/games/{finished}", "Play again")):
        ada.go(f"/#{path}").button(label).first.click()
        ada.sees("The service answered with another game", within=".toast.bad")
        ada.button("Dismiss").click()
    ada.go(f"/#/games/{asked}").sees("The service answered with another game", within="main")
    assert not any("command-signature" in one.headers for one in ada.requests)
