"""Names, devices, erasure, bans and recovery, as the account's holder meets them."""

from tests.browser.expecting import expect
from tests.browser.qr_reader import scan
from tests.browser.visitors import PHONE, secret_of


def test_an_added_device_signs_until_it_is_removed_and_erasing_resigns_first(visit, world):
    player = world.player("Ada")
    plain = world.table("manni", player)
    signed = world.empty_table(player, options={"target_score": 1})  # The bots will have to play it out.
    ada = visit(f"/#/games/{signed}", player)
    ada.sit()
    ada.button("Fill with bots").click()
    ada.await_turn()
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


def stakes(visitor):
    """The ids of the games that the open dialog names."""
    expect(visitor.find("dialog")).to_be_visible()
    return [link.get_attribute("href")[-36:] for link in visitor.find("dialog .stakes a").all()]


def test_no_key_is_made_and_no_device_is_signed_out_without_naming_the_games_at_stake(visit, world):
    player = world.player("Ada")
    first = visit("/", player)
    first.page.get_by_role("region", name="Manni").get_by_text("Play against bots").click()
    first.await_turn()
    running, sealed = first.game_id, world.empty_table(world.player("Bo"), move_seconds=600)
    first.go(f"/#/games/{sealed}").sit()
    first.go("/#/account").button("Sign out").click()
    first.sees("Only this device holds your sealed seed")
    assert stakes(first) == [sealed, running]

    token = world.call("POST", "/v1/players/me/tokens", player, {"label": "B"})["token"]
    second = visit("/#/", player | {"token": token}, bare=True, traced=True)
    for label, words in (
        ("Play against bots", "These games need that key"),
        ("Replace it", "This device lacks your key for these games"),
        ("Add a device", "These games need that key"),
    ):
        second.button(label).first.press("Enter")
        second.sees(words)
        assert stakes(second) == [sealed, running]
        second.page.keyboard.press("Escape")
        if label == "Play against bots":
            second.go("/#/account")
    assert "secrets" not in second.stored()
    assert [one.url for one in second.requests if one.method != "GET"] == []

    second.button("Add a device").press("Enter")
    second.field("Your whole token").fill(f"{player['token']}~{secret_of(player)}")
    second.button("Use my key").click()
    expect(second.field("What is it called?")).to_be_visible()
    second.page.keyboard.press("Escape")
    second.button("Remove Unnamed device").click()
    second.sees("Another device holds your sealed seed")
    assert stakes(second) == [sealed]


def test_a_bare_token_gets_a_new_key_only_by_choice(visit, world):
    ada = visit("/#/account")
    ada.sign_in(world.player("Ada")["token"])
    ada.button("Play against bots").last.click()
    ada.button("Make a new key instead").click()
    ada.await_turn()
    assert world.seals(ada.game_id) == [True]
    ada.sees("the only way back", within=".reminder")


def test_a_qr_code_signs_another_device_in_once_and_leaves_no_spare_token(visit, world):
    player = world.player("Ada")
    lent = world.call("POST", "/v1/players/me/tokens", player, {"label": "Phone", "scope": "read"})
    ada = visit("/#/account", player, viewport=PHONE, traced=True)
    links = []
    for label in ("Tablet", "Phone"):
        ada.page.keyboard.press("Escape")
        expect(ada.find("dialog")).to_have_count(0)  # Until it has gone, the button is still at work.
        ada.button("Add a device").press("Enter")
        ada.field("What is it called?").fill(label)
        ada.button("Make its token").press("Enter")
        links.append(scan(ada.find(".qr")))
    # A program's unused token is no spare, whatever its label.
    assert world.call("GET", "/v1/players/me", lent)["scope"] == "read"

    def devices():
        tokens = world.call("GET", "/v1/players/me/tokens", player)["items"]
        return [(one["label"], one["used"]) for one in tokens if one["id"] != lent["id"]]

    phone = visit("/#/verify", world.player("Bo"), traced=True)
    phone.tolerate("status of 401")
    phone.page.goto(links[1])
    phone.sees("That token belongs to Ada. You will no longer be Bo here.")
    assert phone.page.url == f"{phone.url}/#/"
    phone.button("Back").click()
    assert (devices(), secret_of(player) in phone.stored()) == ([(None, True), ("Phone", False)], False)

    phone.page.goto(links[1])
    phone.button("Change accounts").press("Enter")
    phone.sees("You are signed in as Ada.")
    ada.sees("Phone is signed in.")
    assert (devices(), secret_of(player) in phone.stored()) == ([(None, True), ("Phone", True)], True)
    for link in links:
        phone.page.goto(link)
        phone.button("Sign in on this device").press("Enter")
        phone.sees("This link has been used or replaced.")
    for one in ada.requests + phone.requests:
        assert secret_of(player) not in f"{one.url} {one.headers} {one.post_data}"


def test_a_renaming_from_another_device_reaches_the_masthead_and_the_table(visit, world):
    player = world.player("Ada")
    game_id = world.table("manni", player)
    ada = visit(f"/#/games/{game_id}", player)
    for name, notice in (
        ("Bea", ada.page.reload),
        ("Cat", lambda: ada.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")),
        ("Dot", lambda: world.move(game_id, player)),
    ):
        ada.await_turn()
        world.call("PATCH", "/v1/players/me", player, {"name": name})
        notice()
        expect(ada.find(".me")).to_have_text(name)
        ada.sees(name, within=".plate")
        ada.sees(f"{name} sits down", within=".log")
