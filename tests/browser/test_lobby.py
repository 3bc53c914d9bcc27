from tests.browser.expecting import expect
from tests.browser.visitors import PHONE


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

    world.call("POST", f"/v1/games/{game_id}/cancellation", host)
    bo.sees("The game is cancelled by its creator.", within=".status")


def test_the_lobby_orders_filters_and_dates_my_games_keeps_its_place_and_says_when_it_is_stale(visit, world):
    other = world.table("manni", world.player("Zoë"))
    player = world.player()
    running = [world.table("manni", player) for _ in range(9)]
    finished = world.resigned_game(player)
    ada = visit(player=player, viewport=PHONE)
    ada.tolerate("net::ERR_")
    mine = ada.page.get_by_role("region", name="My games")
    rows = mine.locator(".games a")
    expect(ada.page.get_by_role("region", name="Watch").locator(f"a[href$='{other}']")).to_be_visible()
    # By key, since a click on the row that takes its place could come soon enough to count as a double tap.
    mine.get_by_text("Show more").press("Enter")
    expect(rows.locator("time")).to_have_count(10)
    assert [row.get_attribute("href")[-36:] for row in rows.all()] == [*reversed(running), finished]
    ada.field("Which of my games").select_option("Finished")
    expect(rows).to_have_count(1)
    ada.field("Which card game").select_option("Mamma Mia!")
    ada.sees("None of your games fits.")
    ada.field("Which card game").select_option("Manni")
    ada.field("Which of my games").select_option("Running")
    expect(rows).to_have_count(9)

    rows.last.click()
    ada.await_turn()
    ada.page.go_back()
    expect(rows).to_have_count(9)
    expect(rows.last).to_be_in_viewport()
    expect(ada.field("Which of my games")).to_have_value("running")

    ada.context.set_offline(True)
    ada.sees("The connection is lost. This page is as it was at")
    ada.context.set_offline(False)
    expect(ada.find(".banner")).to_have_count(0)


def test_the_host_seats_an_expert_and_its_plate_says_so(visit, world):
    host = world.player()
    game_id = world.table("manni", host, bots=None, options={"target_score": 1})
    ada = visit(f"/#/games/{game_id}", host, viewport=PHONE)
    ada.field("The bots' level").select_option("Expert")
    ada.button("Seat a bot, at seat 1").click()
    ada.sees("expert", within="[aria-label='Seat 1']")
    ada.field("The bots' level").select_option("Standard")
    ada.button("Fill with bots").click()
    ada.await_turn()
    ada.sees("expert", within=".plate[aria-label='Seat 1']")
    assert [seat["bot"] for seat in world.game(game_id)["seats"]] == [None, "expert", "standard"]
