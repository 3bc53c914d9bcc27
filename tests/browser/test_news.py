"""The player's own stream: one for all tabs, and heeded on every screen."""

from tests.browser.expecting import expect
from tests.browser.visitors import BLANK

STREAM = "/v1/players/me/stream"
# No timer of a second or more ever fires, so whatever comes is from the stream, and not from polling.
NO_POLLING = """for (const name of ["setTimeout", "setInterval"]) {
  const real = window[name];
  window[name] = (work, delay) => (delay >= 1000 ? 0 : real(work, delay));
}"""


def test_turns_invitations_and_disputes_reach_every_tab_over_one_connection(visit, world):
    player, host = world.player("Ada"), world.player("Bo")
    ada = visit(BLANK, player, traced=True)
    ada.context.add_init_script(NO_POLLING)
    with ada.page.expect_response(f"**{STREAM}"):
        ada.go("/#/")
    ada.sees("You have not played yet.")
    with ada.page.expect_event("requestfailed", lambda request: request.url.endswith(STREAM)):
        other = ada.new_tab()
        with other.expect_response(f"**{STREAM}"):
            other.goto(f"{ada.url}/#/verify")

    game_id = world.table("manni", player, options={"target_score": 1})
    expect(ada.page.get_by_role("region", name="My games")).to_contain_text("Your turn")
    for tab in (ada.page, other):
        expect(tab).to_have_title("Your turn · Croupier")
    assert sum(request.url.endswith(STREAM) for request in ada.requests) == 2

    with ada.page.expect_response(f"**{STREAM}"):
        other.goto(f"{ada.url}{BLANK}")
    setup = {"ruleset": "manni", "players": [None, player["id"], None]}
    invited = world.call("POST", "/v1/games", host, setup)["id"]
    expect(ada.page).to_have_title("Your turn · 1 invitation · Croupier")
    ada.find(".toast").filter(has_text="is kept for you").get_by_role("link").click()
    expect(ada.page).to_have_title("Your turn elsewhere · 1 invitation · Manni · Croupier")
    assert ada.game_id == invited
    expect(ada.find(".toast")).to_have_count(0)

    dispute = world.call("POST", f"/v1/events/{game_id}.2/disputes", player, {"claim": "No."})
    link = ada.find(".toast").filter(has_text="A dispute at Manni is opened.").get_by_role("link")
    expect(link).to_have_attribute("href", f"#/disputes/{dispute['id']}")
    world.call("POST", f"/v1/games/{game_id}/resignation", player)
    ada.button("Accept").click()
    expect(ada.page).to_have_title("Manni · Croupier")


def test_each_invitation_to_a_table_is_told_once(visit, world):
    player, host, other = (world.player(name) for name in ("Ada", "Bo", "Cy"))
    game_id = world.empty_table(host, players=[None, player["id"], None])
    path = f"/v1/games/{game_id}"
    ada = visit("/#/verify", player)
    ada.sees("is kept for you", within=".toast")
    ada.find(".toast").get_by_role("link").click()
    ada.sees("Seat 1 is reserved for you")
    ada.go("/#/verify").sees("Verify a game")

    with ada.page.expect_response(f"**{path}/events?*") as read:
        world.call("PUT", f"{path}/reservations/2", host, {"player": other["id"]})
    read.value.finished()
    ada.page.evaluate("fetch('/healthz').then(() => {})")  # By now the page has dealt with those events.
    assert ada.find(".toast").count() == 0

    world.call("DELETE", f"{path}/seats/me", player)
    world.call("PUT", f"{path}/reservations/1", host, {"player": player["id"]})
    ada.sees("is kept for you", within=".toast")


def test_a_voiding_reaches_the_lists_of_those_who_did_not_play_at_once(visit, world):
    player = world.player()
    disputed, watched = (world.resigned_game(player) for _ in range(2))
    dispute = world.call("POST", f"/v1/events/{disputed}.2/disputes", player, {"claim": "No."})["id"]
    world.call("POST", f"/v1/disputes/{dispute}/withdrawal", player)
    judge = visit(BLANK, world.auditor)
    judge.context.add_init_script(NO_POLLING)
    for game_id, path, entry in (
        (disputed, "/#/disputes?status=resolved", f".panel:has([data-dispute='{dispute}'])"),
        (watched, f"/#/players/{player['id']}", f".games a[href$='{watched}']"),
    ):
        with judge.page.expect_request("**/v1/feed?*wait=*"):
            judge.go(path)
        expect(judge.show_more_until(judge.find(entry))).not_to_contain_text("Voided")
        world.call("POST", f"/v1/games/{game_id}/voiding", world.auditor, {"note": ""})
        judge.sees("Voided", within=entry)
