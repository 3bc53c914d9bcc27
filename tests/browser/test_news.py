"""The player's own stream: one for all tabs, and heeded on every screen."""

from playwright.sync_api import expect

STREAM = "/v1/players/me/stream"
# No timer of a second or more ever fires, so whatever comes is from the stream, and not from polling.
NO_POLLING = """for (const name of ["setTimeout", "setInterval"]) {
  const real = window[name];
  window[name] = (work, delay) => (delay >= 1000 ? 0 : real(work, delay));
}"""


def test_turns_invitations_and_disputes_reach_every_tab_over_one_connection(visit, world):
    player, host = world.player("Ada"), world.player("Bo")
    ada = visit("/favicon.ico", player)
    ada.context.add_init_script(NO_POLLING)
    with ada.page.expect_response(f"**{STREAM}"):
        ada.go("/#/")
    ada.sees("You have not played yet.")
    with ada.page.expect_event("requestfailed", lambda request: request.url.endswith(STREAM)):
        other = ada.context.new_page()
        with other.expect_response(f"**{STREAM}"):
            other.goto(f"{ada.url}/#/verify")

    game_id = world.table("manni", player)
    expect(ada.page.get_by_role("region", name="My games")).to_contain_text("Your turn")
    for tab in (ada.page, other):
        expect(tab).to_have_title("Your turn · Croupier")
    assert sum(request.url.endswith(STREAM) for request in ada.requests) == 2

    with ada.page.expect_response(f"**{STREAM}"):
        other.goto(f"{ada.url}/favicon.ico")
    setup = {"ruleset": "manni", "players": [None, player["id"], None]}
    invited = world.call("POST", "/v1/games", host, setup)["id"]
    expect(ada.page).to_have_title("Your turn · 1 invitation · Croupier")
    ada.find(".toast").filter(has_text="is kept for you").get_by_role("link").click()
    expect(ada.page).to_have_title("Your turn elsewhere · 1 invitation · Manni · Croupier")
    assert ada.game_id == invited

    dispute = world.call("POST", f"/v1/events/{game_id}.2/disputes", player, {"claim": "No."})
    link = ada.find(".toast").filter(has_text="A dispute at Manni is opened.").get_by_role("link")
    expect(link).to_have_attribute("href", f"#/disputes/{dispute['id']}")
    world.call("POST", f"/v1/games/{game_id}/resignation", player)
    ada.button("Accept").click()
    expect(ada.page).to_have_title("Manni · Croupier")
