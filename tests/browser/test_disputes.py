"""A dispute from its question to its closing, and an auditor's voiding."""

from playwright.sync_api import expect


def say(visitor, text):
    visitor.field("Your comment").fill(text)
    visitor.button("Add the comment").click()
    visitor.sees(text, within=".remark")
    expect(visitor.field("Your comment")).to_have_value("")


def test_a_dispute_is_discussed_and_resolved_on_a_page_that_prints_whole(visit, world, pizza_game):
    game_id, player, robbed = pizza_game
    ruling = next(one for one in world.rulings(game_id) if one["type"] == "order" and one != robbed)
    path = f"/v1/events/{ruling['event_id']}/disputes"
    dispute_id = world.call("POST", path, player, {"claim": "There were five."})["id"]
    judge = visit(f"/#/disputes/{dispute_id}", world.auditor)
    say(judge, "<b>Five</b> what?")

    ada = visit("/#/", player)
    ada.link("My disputes").click()
    ada.find(f"a[href$='/disputes/{dispute_id}']").click()
    ada.sees("<b>Five</b> what?")
    say(ada, "Olives.")
    judge.button("Resolve").click()
    judge.field("Your reasons").fill("Count again.")
    judge.button("Give the ruling").click()
    judge.sees("The auditor's ruling: dismissed.")

    judge.page.emulate_media(media="print")
    printed = judge.find("body").inner_text()
    closed = world.call("GET", f"/v1/disputes/{dispute_id}")
    ids = [one["event_id"] for one in (closed, *closed["comments"], closed["resolution"])]
    words = ["There were five.", "Five</b> what?", "Olives.", "Count again.", "The referee's check holds."]
    assert [one for one in (dispute_id, *ids, *words, ruling["text"]) if one not in printed] == []
    expect(judge.find(".marked td").first).to_have_text(ruling["revealed_event_id"].split(".")[1])
    expect(judge.find("button:visible, nav:visible")).to_have_count(0)


def test_a_dispute_shows_on_its_game_until_it_is_withdrawn_and_the_game_voided(visit, world):
    player = world.player()
    game_id = world.resigned_game(player)
    dispute_id = world.call("POST", f"/v1/events/{game_id}.2/disputes", player, {"claim": "Not me."})["id"]
    ada = visit("/#/", player)

    def shows(words):
        ada.go("/#/").sees(words, within=f".games a[href$='{game_id}']")
        ada.go(f"/#/games/{game_id}").sees(words, within=".result")
        ada.sees(words, within="h1")

    shows("Dispute open")
    ada.go(f"/#/disputes/{dispute_id}").button("Withdraw").click()
    ada.button("Withdraw it").click()
    ada.sees("Its author withdrew it.")
    expect(ada.field("Your comment")).to_have_count(0)
    shows("Dispute withdrawn")

    judge = visit(f"/#/games/{game_id}/record", world.auditor)
    judge.button("Void the game").click()
    judge.field("Your reasons").fill("Two seats were one person.")
    judge.button("Void it").click()
    judge.sees("An auditor voided this game")
    ada.sees("Voided", within=".result")  # With no reload.
    shows("Voided")
    ada.link("Read why").click()
    ada.sees("Two seats were one person.")
