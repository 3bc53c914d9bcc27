"""A host invites, reserves and removes, and each guest is told."""

from tests.browser.expecting import expect
from tests.browser.visitors import BLANK


def test_a_new_host_reserves_by_link_hears_of_a_refusal_while_away_and_decides_the_seat(visit, world):
    host, bo, cy = (world.player(name) for name in ("Ada", "Bo", "Cy"))
    guest = visit("/#/account", bo)
    guest.button("Copy the link to my page").click()
    guest.sees("Link copied.")
    page_link = guest.copied()

    ada = visit("/#/", host)
    ada.page.get_by_role("region", name="Manni").get_by_text("Create a table").click()
    ada.find(".guests summary").click()
    ada.field("Friends' ids").fill("Bo")
    ada.button("Open the table").click()
    ada.sees("“Bo” is neither a player's id nor the link")
    ada.field("Friends' ids").fill(page_link)
    ada.button("Open the table").press("Enter")
    ada.sees("Seat 1 is reserved for Bo")
    game_id = ada.game_id
    expect(ada.field("Link to this table")).to_be_in_viewport()
    expect(ada.find(".toast")).to_have_count(0)  # Her own reservation is no invitation.

    ada.go(BLANK)
    guest.go(f"/#/games/{game_id}").button("Decline").click()
    guest.sees("Seat 1 is closed")
    ada.go("/#/").sees("Bo declined a seat at your Manni table.", within="#notices")
    ada.link("your Manni table").click()
    ada.sees("Bo declines", within=".plate.free")
    ada.button("Reserve, at seat 1").click()
    ada.field("A friend's id").fill(cy["id"].upper())
    ada.button("Reserve it").click()
    ada.sees("Seat 1 is reserved for Cy")
    expect(ada.find("#notices")).to_be_empty()
    expect(guest.find("#notices")).to_be_empty()

    world.call("DELETE", f"/v1/games/{game_id}/seats/me", cy)
    guest.sees("Cy declines", within=".plate.free")
    expect(guest.button("Sit here, at seat 1")).to_have_count(0)
    ada.button("Open to anybody, at seat 1").click()
    expect(guest.button("Sit here, at seat 1")).to_be_visible()

    world.call("POST", f"/v1/games/{game_id}/seats", bo, {})
    ada.button("Remove Bo").click()
    ada.button("Free the seat").click()
    guest.sees("The host removed you from this table.", within=".waiting")
    expect(guest.button("Sit here", exact=False)).to_have_count(0)
    expect(ada.find(".toast.bad")).to_have_count(0)


def test_removing_a_guest_from_a_private_table_tells_them_and_gives_the_host_a_new_link(visit, world):
    host = world.player("Ada")
    game_id = world.table("mamma_mia", host, bots=None, private=True, seats=4)
    old = world.game(game_id, host)["invite"]
    table = f"/#/games/{game_id}?invite="
    removed = world.player("Bo")
    bo, cy = (visit(table + old, player) for player in (removed, world.player("Cy")))
    for seat, guest in ((1, bo), (2, cy)):
        guest.tolerate("status of 404")
        guest.sit(seat)
    ada = visit(f"/#/games/{game_id}", host)
    ada.button("Remove Bo").click()
    ada.button("Free the seat").click()

    ada.sees("the old one no longer works. Share this new one.")
    new = world.game(game_id, host)["invite"]
    assert new != old
    expect(ada.field("Link to this table")).to_have_value(ada.url + table + new)
    expect(ada.page).to_have_url(ada.url + table + new)
    expect(cy.field("Link to this table")).to_have_value(f"{cy.url}/#/games/{game_id}")
    bo.sees("The host removed you from a Mamma Mia! table.")
    expect(bo.find(".waiting")).to_have_count(0)
    bo.page.reload()
    bo.find("#notices").get_by_role("button", name="Dismiss").click()
    expect(bo.find("#notices")).to_be_empty()
    bo.sees("This cannot be shown")
    world.call("PUT", f"/v1/games/{game_id}/reservations/1", host, {"player": removed["id"]})
    bo.sees("Seat 1 is reserved for you")


def test_a_guest_cancels_a_rematch_that_its_host_declined_and_asks_again(visit, world):
    host, player = world.player("Ada"), world.player("Bo")
    game_id = world.league_game([host, player], "Rematches")
    bo = visit(f"/#/games/{game_id}", player)
    bo.button("Play again").click()
    bo.sees("is reserved for Ada")
    rematch = bo.game_id
    expect(bo.button("Cancel table")).to_have_count(0)
    world.call("DELETE", f"/v1/games/{rematch}/seats/me", host)
    bo.button("Cancel table").click()
    bo.button("Cancel the table").click()
    bo.sees("is cancelled", within=".status")
    expect(bo.find("#notices")).to_be_empty()
    bo.button("Play again").click()
    bo.sees("is reserved for Ada", within=".waiting")
    assert bo.game_id != rematch
