"""The demo's players, who sign their commands and seal their seeds as any client may."""

import secrets

from nacl.signing import SigningKey

from domain.fairness.chain import canonical
from domain.fairness.seeds import SEED_BYTES
from domain.game.signatures import COMMAND_FORMAT
from service.demo.venue import Api, Json


class Player:
    def __init__(self, api: Api, name: str) -> None:
        account = api("POST /v1/players", body={"name": name})
        self.name, self.id, self.token = name, account["id"], account["token"]
        self.seed = secrets.token_hex(SEED_BYTES)
        self._key = SigningKey.generate()
        self.public_key = bytes(self._key.verify_key).hex()

    def sign(self, game: Json, request: Json) -> str:
        """The Command-Signature of a request, over the game as the player last saw it."""
        signed = {"format": COMMAND_FORMAT, "game_id": game["id"], "player_id": self.id, "request": request}
        message = canonical(signed | {"seq": game["seq"], "head": game["head"]})
        return f"{game['seq']}.{self._key.sign(message).signature.hex()}"
