"""The browser table against an operator who cheats, and with what release 1.1 saved."""

import json

import pytest

from tests.browser.expecting import expect
from tests.browser.visitors import BLANK
from tests.support.api import Caller
from tests.support.cheating_operator import CheatingOperator, fewer_moves


@pytest.fixture
def operator(server):
    with CheatingOperator(server) as cheating:
        yield cheating


def play_against_bots(visitor):
    visitor.page.get_by_role("region", name="Manni").get_by_text("Play against bots").click()


def evidence(visitor, folder):
    return json.loads(visitor.download("Download the evidence", folder).read_text())


def test_a_false_view_gets_no_move_and_a_forged_key_is_kept_apart(operator, visit, world, tmp_path):
    player = world.player()
    game_id = world.empty_table(player, options={"target_score": 1}, move_seconds=600)
    ada = visit(f"/#/games/{game_id}", player, url=operator.url)
    ada.tolerate("status of 409")
    ada.sit()
    operator.show(fewer_moves)
    ada.button("Fill with bots").click()
    ada.await_turn()
    ada.move()
    ada.sees("were not the true ones", within="#warnings")
    saved = evidence(ada, tmp_path)
    [move] = operator.sent("PUT", "/moves/")
    assert (move.status, move.headers["seen"]) == (409, saved["evidence"]["sent"][3]["Seen"])
    assert (len(saved["evidence"]["shown"]["legal"]), len(saved["receipts"])) == (1, 3)

    forged = operator.forge_key(claims_endorsement=True)["id"]
    ada.button("Resign").click()
    ada.button("Resign now").click()
    ada.sees(f"a new signing key, {forged}", within="#warnings")
    assert [key["id"] for key in evidence(ada, tmp_path)["keys"]] == [key["id"] for key in saved["keys"]]
    ada.button("Accept the key").click()
    ada.button("Accept it").click()
    expect(ada.button("Accept the key")).to_have_count(0)
    assert evidence(ada, tmp_path)["keys"][-1]["id"] == forged
    ada.context.close()


def test_a_game_that_goes_away_after_the_reveal_leaves_a_lasting_warning(operator, visit, world, tmp_path):
    ada = visit(player=world.player(), url=operator.url)
    ada.tolerate("status of 404", "Distrusted")
    fates = {"vanishes": "A game vanished", "changes_id": "changed its id", "cancelled": "was cancelled"}
    for sittings, (fate, words) in enumerate(fates.items(), 1):
        operator.after_reveal(fate, auditor=Caller(world.server, world.auditor["token"]))
        play_against_bots(ada)
        ada.sees(words, within="#warnings")
        saved = evidence(ada, tmp_path)
        assert saved["game_id"] == operator.revealed[-1]
        assert saved["receipts"][0]["command"]["type"] == "take_seat"
        ada.page.wait_for_url("**/#/games/*")
        ada.link("Croupier").click()
        if sittings == 1:
            ada.page.reload()
            play_against_bots(ada)
            ada.sees("Clear the warning before you sit down", within=".toast.bad")
        assert len(operator.sent("POST", "/v1/games$|/seats")) == 2 * sittings
        ada.button("Clear the warning").click()
        ada.button("Clear it").click()
        expect(ada.find("#warnings .banner")).to_have_count(0)
    ada.context.close()


def test_a_host_under_a_warning_keeps_their_seat_when_they_ask_for_bots(visit, world):
    player = world.player()
    game_id = world.empty_table(player)  # It is slow, so the seed is open, and bots would need a new sitting.
    ada = visit(f"/#/games/{game_id}", player)
    ada.tolerate("Distrusted")
    ada.sit()
    warning = {"id": "1", "kind": "game_vanished", "game_id": "gone", "reasons": [{"code": "game_vanished"}]}
    ada.page.evaluate("(all) => (localStorage['croupier.warnings'] = all)", json.dumps([warning]))
    ada.button("Fill with bots").click()
    ada.sees("Clear the warning before you sit down", within=".toast.bad")
    assert world.game(game_id, player)["you"] == 0


SAVE_AS_RELEASE_1_1 = """async ({ warned, gameId, sitting, receipt }) => {
  const put = (name, store, create, ...entry) => new Promise((resolve) => {
    const opening = indexedDB.open(name, 1);
    opening.onupgradeneeded = () => create(opening.result);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(store, "readwrite");
      transaction.objectStore(store).put(...entry);
      transaction.oncomplete = resolve;
    };
  });
  await put("croupier-sittings", "games", (db) => db.createObjectStore("games"), [sitting], gameId);
  const receipts = (db) =>
    db.createObjectStore("receipts", { keyPath: "signature" }).createIndex("game", "game_id");
  await put("croupier", "receipts", receipts, receipt);
  localStorage[`croupier.warning.${warned}`] = '"A receipt from the service has a bad signature."';
}"""


def test_a_seed_a_receipt_and_a_warning_that_release_1_1_saved_still_open(visit, world):
    player, host = world.player("Ada"), world.player("Bo")
    game_id = world.empty_table(host, move_seconds=600)
    elsewhere = visit(BLANK, player)
    sitting, receipt = elsewhere.page.evaluate(
        """async (id) => {
          const { client } = await import("/static/client/api.js");
          const { receipt } = await client.takeSeat(id);
          const [{ playerId, publicKey, seed, seq }] = await client.store.get(`sittings.${id}`);
          return [{ playerId, publicKey, seed, seq }, receipt];
        }""",
        game_id,
    )
    world.call("POST", f"/v1/games/{game_id}/bots", host, {})
    ada = visit(BLANK, player)
    saved = {"warned": world.empty_table(host), "gameId": game_id, "sitting": sitting, "receipt": receipt}
    ada.page.evaluate(SAVE_AS_RELEASE_1_1, saved)
    ada.go(f"/#/games/{game_id}").await_turn()
    ada.sees("has a bad signature", within="#warnings")
    ada.link("Record").click()
    ada.sees("keeps 2 signed receipts")
