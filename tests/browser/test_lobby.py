from playwright.sync_api import expect

from tests.browser.visitors import LAN_HOST, PHONE

MARKUP = "<img src=x onerror=alert(1)><b>Eve</b>'\"&amp;" + "W" * 50


def test_a_name_made_of_markup_stays_text_and_fits_a_phone(visit):
    eve = visit(viewport=PHONE)
    eve.field("Your name").fill(MARKUP)
    eve.page.get_by_role("region", name="Manni").get_by_text("Play against bots").click()
    eve.await_turn()
    for tab, place in (("Table", ".plate"), ("Replay", ".plate"), ("Croupier", ".games"), (MARKUP, "h1")):
        eve.link(tab).click()
        eve.sees(MARKUP, within=place)
        assert eve.find("main img").count() == 0
        assert eve.overflow() == 0


def test_my_games_shows_my_turn_and_a_player_can_resign(visit, world):
    player = world.player()
    game_id = world.table("manni", player, options={"target_score": 1})
    ada = visit(player=player)
    ada.page.get_by_role("region", name="My games").get_by_text("Your turn").click()
    ada.button("Resign").click()
    ada.button("Resign now").click()
    ada.sees("Ada (resigned)", within=".result")
    assert world.game(game_id)["result"]["ranks"][0] == 3


def test_a_table_is_joined_from_the_lobby_left_and_cancelled(visit, world):
    host = world.player("Hildur")
    game_id = world.table("manni", host, bots=None)
    bo = visit(player=world.player("Bo"))
    bo.find(f".games a[href$='{game_id}']").click()
    bo.button("Sit here, at seat 2").click()
    bo.sees("Waiting for 1 more player")
    expect(bo.button("Cancel table")).to_have_count(0)
    bo.button("Stand up").click()
    bo.sees("Waiting for 2 more players")

    hildur = visit(f"/#/games/{game_id}", host)
    hildur.button("Cancel table").click()
    hildur.button("Cancel the table").click()
    bo.sees("The game is cancelled.", within=".status")


def test_a_token_signs_in_is_copied_without_the_clipboard_api_and_is_erased(visit, world, server):
    player = world.player("Ada")
    ada = visit("/#/account", url=f"http://{LAN_HOST}:{server.port}")
    ada.tolerate("status of 401")
    refusal = world.http.get("/v1/players/me", headers={"Authorization": "Bearer wrong"}).json()["detail"]
    ada.field("Token").fill("wrong")
    ada.button("Sign in").click()
    ada.sees(refusal.replace("`", ""))
    ada.field("Token").fill(f" {player['token']} ")
    ada.button("Sign in").click()
    ada.link("Ada").click()

    ada.button("Copy my token").click()
    ada.sees("Token copied.")
    ada.field("Token").press("ControlOrMeta+v")
    expect(ada.field("Token")).to_have_value(player["token"])

    ada.button("Erase me").click()
    ada.button("Erase me for good").click()
    expect(ada.field("Your name")).to_be_visible()
    assert (
        world.http.get("/v1/players/me", headers={"Authorization": f"Bearer {player['token']}"}).status_code
        == 401
    )
