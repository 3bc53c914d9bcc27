"""What the pages of releases 1.0.0 and 1.1 saved, laid out as they left it in a real browser's profile."""

import json

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from tests.browser.visitors import BLANK, secret_of
from tests.second_verifier.verifiers import both
from tests.support.api import Caller, ok
from tests.support.servers import wait_until
from tests.support.signing import Key, SigningCaller

SAVE = """async ({ local, receipts, sittings }) => {
  const fill = (name, store, create, entries) => new Promise((resolve) => {
    const opening = indexedDB.open(name, 1);
    opening.onupgradeneeded = () => create(opening.result);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(store, "readwrite");
      for (const entry of entries) transaction.objectStore(store).put(...entry);
      transaction.oncomplete = resolve;
    };
  });
  const byGame = (db) =>
    db.createObjectStore("receipts", { keyPath: "signature" }).createIndex("game", "game_id");
  await fill("croupier", "receipts", byGame, receipts.map((one) => [one]));
  if (sittings) await fill("croupier-sittings", "games", (db) => db.createObjectStore("games"), [sittings]);
  for (const [name, value] of Object.entries(local)) localStorage[`croupier.${name}`] = JSON.stringify(value);
}"""


class PageKey(Key):
    """The key that release 1.1 derived from a saved secret."""

    def __init__(self, secret):
        derived = HKDF(SHA256(), 32, None, b"croupier/1/player-key").derive(bytes.fromhex(secret))
        self._private = Ed25519PrivateKey.from_private_bytes(derived)
        self.public_key = self._private.public_key().public_bytes_raw().hex()


def played_with_1_0_0(caller, game):
    """The receipts, the last write, and the sittings, which that release did not keep."""
    path = f"/v1/games/{game['id']}"
    receipts = [ok(caller.post(f"{path}/seats"))["receipt"]]
    ok(caller.post(f"{path}/bots"))
    game = own_turn(caller, path)
    return receipts, ["PUT", f"{path}/moves/{game['turn']['move']}", game["legal"][0]], None


def played_with_1_1(caller, game):
    path, signer = f"/v1/games/{game['id']}", SigningCaller(caller, PageKey(secret_of({"id": caller.id})))

    def write(game, route, body, request):
        return ["PUT", f"{path}/{route}", body, signer.signature(game, request), request]

    seated = ok(signer.sit(game))
    closed = ok(signer.seat_bots(seated))
    reveal = write(
        closed, "seats/me/seed", {"seed": signer.seed}, {"type": "reveal_seed", "seed": signer.seed}
    )
    receipts = [each["receipt"] for each in (seated, closed, send(caller, *reveal))]
    sitting = {"seed": signer.seed, "playerId": caller.id, "publicKey": signer.key.public_key}
    game = own_turn(caller, path)
    move = {"type": "make_move", "move": game["turn"]["move"], "action": game["legal"][0]}
    last = write(game, f"moves/{move['move']}", move["action"], move)
    return receipts, last, [[sitting | {"seq": seated["receipt"]["seq"], "reveal": reveal}], game["id"]]


def own_turn(caller, path):
    return wait_until(lambda: (game := ok(caller.get(path)))["legal"] and game)


def send(caller, method, path, body, headers=None, _request=None):
    return ok(caller.request(method, path, body, headers=headers))


@pytest.mark.parametrize("played", [played_with_1_0_0, played_with_1_1])
def test_a_game_goes_on_and_every_receipt_is_in_its_case(played, visit, world, tmp_path):
    player = world.player("Ada")
    caller = Caller(world.server, player["token"], player["id"])
    game = world.game(world.empty_table(player, options={"target_score": 1}))
    private = world.call("POST", "/v1/games", world.player("Bo"), {"ruleset": "manni", "private": True})
    receipts, unanswered, sittings = played(caller, game)
    lost = send(caller, *unanswered)["receipt"]
    local = {
        "player": {name: player[name] for name in ("id", "name", "role", "token")},
        f"invite.{private['id']}": private["invite"],
        f"unanswered.{game['id']}": unanswered,
        f"receipts.{game['id']}": receipts[:1],  # Where a receipt went if IndexedDB failed.
    }
    if sittings:
        local[f"secrets.{player['id']}"] = [secret_of(player)]
    ada = visit(BLANK)
    ada.page.evaluate(SAVE, {"local": local, "receipts": receipts[1:], "sittings": sittings})

    ada.go(f"/#/games/{private['id']}").sees("Bo")
    ada.go(f"/#/games/{game['id']}").await_turn()
    ada.button("Resign").click()
    ada.button("Resign now").click()
    ada.link("Check the record").click()
    case = ada.download("Download the case", tmp_path)

    assert json.loads(case.read_text())["receipts"][:-1] == [*receipts, lost]
    assert ada.find("#warnings").inner_text() == ""
    keys = ada.download("Download keys", tmp_path)
    assert [done.returncode for done in both(case, "--keys", keys)] == [0, 0]
