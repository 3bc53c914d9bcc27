"""The browser table signs, seals and checks its receipts, with no step of the player's."""

import json

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from domain.audit.receipt import key_id
from tests.browser.expecting import expect
from tests.browser.visitors import BLANK, LAN_HOST
from tests.support.signing import Key

IN_THE_PAGE = """async (path) => {
  const { get } = await import("/static/client/api.js");
  const { revealSeed, sitDown } = await import("/static/client/seating.js");
  const game = await get(path);
  return (%s).then(() => "done", (error) => error.message);
}"""


def public_key_of(secret):
    private = HKDF(SHA256(), 32, None, b"croupier/1/player-key").derive(bytes.fromhex(secret))
    return Ed25519PrivateKey.from_private_bytes(private).public_key().public_bytes_raw()


def credential(visitor):
    visitor.go("/#/account").button("Copy my token").click()
    visitor.sees("Token copied.")
    return visitor.copied()


def sent(visitor, ending):
    return [
        request for request in visitor.requests if request.url.endswith(ending) and request.method != "GET"
    ]


def test_a_player_with_a_bare_token_signs_every_command_and_gets_the_proof(visit, world):
    player = world.player("Ada")
    game_id = world.empty_table(player, options={"target_score": 1}, move_seconds=600)
    ada = visit(f"/#/games/{game_id}", player, bare=True, traced=True)
    ada.sit()
    ada.sees("the only way back", within=".reminder")  # The saved token lacks the new secret.
    ada.button("Stand up").click()
    ada.sit(1)
    ada.button("Fill with bots").click()
    ada.await_turn()
    shown = ada.find(".fingerprint code").inner_text()
    ada.move()
    ada.await_turn()
    ada.button("Resign").click()
    ada.button("Resign now").click()
    ada.link("Watch the replay").click()
    ada.button("Dispute this").click()
    ada.field("What do you hold to be wrong?").fill("Ça ne va pas 🃏")
    ada.button("Open the dispute").click()
    ada.sees("Your dispute is open.")
    ada.link("Record").click()
    ada.button("Verify now").click()
    ada.sees(f"your key {shown}). Proved: the key signed every command", within=".proofs")
    ada.sees("nobody chose the shuffle, if", within=".proofs")
    ada.sees("8 receipts agree with the log.")
    expect(ada.find(".banner, .toast.bad")).to_have_count(0)

    token, secret = credential(ada).split("~")
    assert (token, key_id(public_key_of(secret))) == (player["token"], shown)
    assert len({one.post_data_json["seed_hash"] for one in sent(ada, "/seats")}) == 2
    assert not any(secret in f"{one.url} {one.headers} {one.post_data}" for one in ada.requests)

    export = json.dumps(world.call("GET", f"/v1/games/{game_id}/export"))
    ada.go("/#/verify").sees("Drop an export here")
    ada.drop({"game.json": export.replace(public_key_of(secret).hex(), Key("operator").public_key).encode()})
    ada.sees("a key that holds no seat in this log")


def test_the_moves_of_a_whole_game_of_mamma_mia_are_signed_and_their_receipts_hold(visit, world):
    player = world.player()
    game_id = world.empty_table(player, ruleset="mamma_mia", seats=2)
    warning = visit(BLANK, player).page.evaluate(
        """async (path) => {
          const load = (name) => import(`/static/client/${name}.js`);
          const modules = await Promise.all(["api", "commands", "seating", "receipt-checks"].map(load));
          const { get, makeMove, seatBots, sitDown, receiptWarning } = Object.assign({}, ...modules);
          let game = await seatBots(await sitDown(await get(path)));
          while (game.status === "playing") {
            const action = game.legal[game.seq % game.legal.length];
            if (action) ({ game } = await makeMove(game, action));
            else game = await get(`${path}?after=${game.event_id}&wait=10`);
          }
          return receiptWarning(game.id);
        }""",
        f"/v1/games/{game_id}",
    )
    game = world.game(game_id)
    assert (warning, game["status"], bool(game["seats"][0]["public_key"])) == (None, "finished", True)


def test_a_second_device_is_told_what_it_lacks_and_which_device_must_reveal(visit, world):
    player, host = world.player("Ada"), world.player("Bo")
    game_id = world.empty_table(host, move_seconds=600)
    table = f"/#/games/{game_id}"
    first = visit(table, player)
    first.sit()
    whole = credential(first)
    first.go(BLANK)
    world.call("POST", f"/v1/games/{game_id}/bots", host, {})

    second = visit(table, player, bare=True, traced=True)
    second.tolerate("That token is damaged")
    second.sees("this device has your token without that key's secret")
    second.go("/#/account").field("Token").fill(whole.replace("~", ""))
    second.button("Sign in").click()
    second.sees("That token is damaged")
    second.sign_in(whole)
    second.go(table).sees("Your sealed seed is on the device that sat down")
    second.sees("Waiting for 1 sealed seed")

    first.go("/#/verify")  # Any screen reveals.
    second.await_turn()
    second.move()
    second.sees("Ada keeps their hand.", within=".log")
    assert sent(second, "/seed") == []
    assert not any(whole[-64:] in str(one.headers) for one in second.requests)


def test_one_reveal_is_signed_for_a_game_whatever_the_service_says_and_in_any_tab(visit, world):
    player, host = world.player("Ada"), world.player("Bo")
    game_id = world.empty_table(host, move_seconds=600)
    path = f"/v1/games/{game_id}"
    ada = visit(BLANK, player, traced=True)  # Here nothing is revealed unasked.
    ada.tolerate("status of 409")
    assert ada.page.evaluate(IN_THE_PAGE % "sitDown(game)", path) == "done"
    other = ada.new_tab()
    other.goto(ada.url + BLANK)
    world.call("POST", f"{path}/bots", host, {})
    closed = world.game(game_id, player)

    # The operator takes each reveal and refuses it. It shows each tab another head, and then an empty table.
    ada.context.route("**/seed", lambda route: route.fulfill(status=409, json={"detail": "Not now."}))
    other.route(f"**{path}?*", lambda route: route.fulfill(json=closed | {"head": "ab" * 32}))
    for tab in (ada.page, other):
        tab.evaluate(f"(path) => void (window.outcome = ({IN_THE_PAGE % 'revealSeed(game)'})(path))", path)
    assert [tab.evaluate("window.outcome") for tab in (ada.page, other)] == ["Not now."] * 2
    rewound = closed | {"seq": 9, "seats": [], "you": None, "seeds_awaited": []}
    other.route(f"**{path}?*", lambda route: route.fulfill(json=rewound))
    assert "already revealed" in other.evaluate(IN_THE_PAGE % "sitDown(game)", path)

    whole = credential(ada)
    ada.button("Sign out").click()
    ada.button("Sign me out").click()
    ada.page.wait_for_url("**/#/")
    assert whole[-64:] not in ada.stored()
    ada.sign_in(whole)
    ada.go(f"/#/games/{game_id}").sees("Not now.")
    reveals = [(one.headers["command-signature"], one.post_data) for one in sent(ada, "/seed")]
    assert (len(reveals) >= 3, len(set(reveals))) == (True, 1)
    assert len(sent(ada, "/seats")) == 1


def test_a_receipt_that_is_forged_beside_the_point_or_forked_is_reported(visit, world):
    player = world.player()
    ada = visit("/#/verify", player)

    def forged(reply):
        return {"receipt": Key("forger").endorse(reply["receipt"])}

    def head_alone(reply):
        return {"receipt": world.call("GET", f"/v1/games/{reply['game']['id']}/receipt", player)}

    def forked(reply):
        return {"game": reply["game"] | {"head": "ab" * 32}}

    for falsify, fault in (
        (forged, "has a bad signature"),
        (head_alone, "does not cover what you asked for"),
        (forked, "contradicts what it said before"),
    ):
        game_id = world.table("manni", player)

        def tamper(route, _request, falsify=falsify):
            reply = route.fetch().json()
            route.fulfill(body=json.dumps(reply | falsify(reply)))

        ada.page.route(f"**/{game_id}/moves/*", tamper)
        ada.go(f"/#/games/{game_id}").await_turn()
        ada.move()
        ada.sees(f"A receipt from the service {fault}", within=".notice")
    ada.link("Record").click()
    ada.sees("Do not trust this game", within=".banner")


def test_a_forged_receipt_that_copies_a_signature_does_not_replace_the_true_one(visit, world):
    player = world.player()
    game_id = world.empty_table(player)
    true = world.call("POST", f"/v1/games/{game_id}/seats", player, {})["receipt"]
    forged, elsewhere = true | {"seq": true["seq"] + 1}, true | {"game_id": "another"}
    kept = visit(BLANK, player).page.evaluate(
        """async (receipts) => {
          const { client } = await import("/static/client/api.js");
          for (const receipt of receipts) await client.store.addReceipt(receipt.game_id, receipt);
          return client.receipts(receipts[0].game_id);
        }""",
        [true, true, forged, elsewhere],
    )
    assert kept == [true, forged]


def test_without_webcrypto_a_player_sits_without_a_key_and_is_told(visit, world, server):
    player = world.player()
    game_id = world.empty_table(player)
    ada = visit(f"/#/games/{game_id}", player, url=f"http://{LAN_HOST}:{server.port}", traced=True)
    ada.sees("This browser cannot sign here")
    ada.sit()
    ada.sees("no key", within=".plate")
    ada.button("Fill with bots").click()
    ada.await_turn()
    assert world.game(game_id)["seats"][0]["public_key"] is None
    assert sent(ada, "/seats")[0].post_data_json["seed"]


def test_another_services_export_verifies_with_its_keys_file(visit, world, pizza_game):
    export, operator = world.call("GET", f"/v1/games/{pizza_game[0]}/export"), Key("another operator")
    fingerprint = key_id(bytes.fromhex(operator.public_key))
    keys = [export["keys"][0] | {"id": fingerprint, "public_key": operator.public_key}]
    guest = visit("/#/verify")
    guest.sees("Drop an export here")
    head = operator.endorse(export["head"] | {"key_id": fingerprint})
    names = [operator.endorse(name) for name in export["signed_names"]]
    guest.drop({"game.json": export | {"head": head, "keys": keys, "signed_names": names}})
    expect(guest.find(".verdict")).to_contain_text("NO VERDICT")
    guest.drop({"keys.json": {"items": keys, "next": None}})
    expect(guest.find(".verdict.good")).to_contain_text("VALID")
    expect(guest.find(".report")).to_contain_text("The scores by seat are")
    expect(guest.find(".proofs li").first).to_contain_text("Not proved")
