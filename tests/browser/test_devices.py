"""Names, devices, erasure, bans and recovery, as the account's holder meets them."""

from playwright.sync_api import expect


def against_bots(visitor):
    visitor.page.get_by_role("region", name="Manni").get_by_text("Play against bots").click()
    visitor.await_turn()
    return visitor.game_id


def test_an_added_device_signs_until_it_is_removed_and_erasing_resigns_first(visit, world):
    player = world.player("Ada")
    plain = world.table("manni", player)
    ada = visit("/", player)
    signed = against_bots(ada)
    ada.go("/#/account").button("Rename me").click()
    ada.field("New name").fill("Ada L.")
    ada.button("Rename").click()
    expect(ada.find(".holder")).to_have_text("Ada L.")
    ada.button("Add a device").click()
    ada.field("What is it called?").fill("Phone")
    ada.button("Make its token").click()
    ada.button("Copy its token").click()
    ada.sees("Token copied.")
    credential = ada.copied()
    ada.button("Close").click()
    assert player["token"] not in credential

    phone = visit("/#/account")
    phone.tolerate("status of 401")
    phone.sign_in(credential)
    phone.sees("You are signed in as Ada L.")
    phone.go(f"/#/games/{signed}").await_turn()
    phone.move()
    phone.sees("Ada L. keeps their hand.", within=".log")
    ada.button("Remove Phone").click()
    ada.button("Remove it").click()
    expect(ada.find(".devices li")).to_have_count(1)
    phone.sees("You are signed out")

    ada.button("Erase me").click()
    ada.button("Erase me for good").click()
    ada.sees("You are erased.")
    assert [world.game(game_id)["seats"][0]["resigned"] for game_id in (signed, plain)] == [True, False]
    assert credential[-64:] not in ada.stored()


def test_a_banned_or_recovered_account_is_told_what_it_needs_to_know(visit, world):
    player = world.player("Ada")
    ada = visit("/#/account")
    ada.tolerate("status of 403")
    ada.sign_in(world.operate("player", "issue-token", player["id"]))
    ada.sees("A token recovers an account, never a key")

    world.operate("player", "ban", player["id"], "--reason", "Rude about `/v1/`")
    ada.sees("The operator has banned this account: Rude about `/v1/`", within=".ban")
    ada.sees("Keep your token", within=".ban")
    world.operate("player", "unban", player["id"])
    ada.go("/#/account")
    expect(ada.find(".ban")).to_have_count(0)
