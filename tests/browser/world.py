"""Players and games made through the API, for a browser to find."""

from functools import cached_property
from urllib.parse import urlencode

import httpx

from tests.support.servers import croupier, wait_until


class World:
    def __init__(self, server):
        self.server = server
        self.http = httpx.Client(base_url=server.url, timeout=60, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()

    def call(self, method, path, player=None, body=None):
        headers = {"Authorization": f"Bearer {player['token']}"} if player else {}
        return self.http.request(method, path, json=body, headers=headers).raise_for_status().json()

    def player(self, name="Ada"):
        return self.call("POST", "/v1/players", body={"name": name})

    def operate(self, *command):
        """What one of the operator's commands prints."""
        return croupier(*command, "--database-url", self.server.database_url).stdout.strip()

    @cached_property
    def auditor(self):
        return {"token": self.operate("auditor", "add", "Judge"), "role": "auditor", "name": "Judge"}

    def empty_table(self, host, **setup):
        return self.call("POST", "/v1/games", host, {"ruleset": "manni", **setup})["id"]

    def seals(self, game_id):
        """For each sitting with a key, whether it was sealed."""
        events = self.items(game_id, "events")
        return [one["sealed"] for one in events if one["type"] == "seat_taken" and one.get("public_key")]

    def table(self, ruleset, *players, bots="standard", **setup):
        """The id of a game that the first player created, with all of them seated."""
        game_id = self.call("POST", "/v1/games", players[0], {"ruleset": ruleset, **setup})["id"]
        for player in players:
            self.call("POST", f"/v1/games/{game_id}/seats", player, {})
        if bots:
            self.call("POST", f"/v1/games/{game_id}/bots", players[0], {"level": bots})
        return game_id

    def game(self, game_id, player=None):
        return self.call("GET", f"/v1/games/{game_id}", player)

    def items(self, game_id, what):
        return self.call("GET", f"/v1/games/{game_id}/{what}?limit=1000")["items"]

    def rulings(self, game_id):
        return self.call("GET", f"/v1/games/{game_id}/rulings?limit=1000&text=true")["items"]

    def move(self, game_id, player, place=0):
        game = self.game(game_id, player)
        path = f"/v1/games/{game_id}/moves/{game['turn']['move']}"
        return self.call("PUT", path, player, game["legal"][place])

    def play(self, game_id, player, until=lambda game: False):
        """Plays against the bots, to the end or to a turn of the player's at which `until` holds."""
        game = self.game(game_id, player)
        while game["status"] == "playing" and not (game["legal"] and until(game)):
            if game["legal"]:
                legal, move = game["legal"], game["turn"]["move"]
                action = legal[move * 7 % len(legal)]
                game = self.call("PUT", f"/v1/games/{game_id}/moves/{move}", player, action)["game"]
            else:
                game = self.call("GET", f"/v1/games/{game_id}?after={game['event_id']}&wait=10", player)
        return game

    def resigned_game(self, player, **setup):
        """A finished game of Manni, had quickly."""
        game_id = self.table("manni", player, **{"options": {"target_score": 1}} | setup)
        self.call("POST", f"/v1/games/{game_id}/resignation", player)
        self.play(game_id, player)
        return game_id

    @staticmethod
    def league(organiser, label):
        return urlencode({"created_by": organiser["id"], "label": label})

    def league_game(self, players, label):
        """A finished and rated game of Manni, once the standings count it."""
        game_id = self.table("manni", *players, options={"target_score": 1}, label=label, rated=True)
        for player in players[1:]:
            self.call("POST", f"/v1/games/{game_id}/resignation", player)
        self.play(game_id, players[0])
        history = f"/v1/players/{players[0]['id']}/ratings/manni"
        wait_until(lambda: game_id in [one["game_id"] for one in self.call("GET", history)["items"]])
        return game_id

    def about_to_verify(self, players, **setup):
        """Mamma Mia! for two, where the second player's next move turns the oven over."""
        game_id = self.table("mamma_mia", *players, seats=2, bots=None, **setup)
        for move in range(27):  # Each of these turns draws one of the supply's 28 ingredients.
            self.move(game_id, players[move % 2])
        return game_id

    def game_with_a_robbed_order(self, **setup):
        player = self.player()
        for _ in range(20):  # Nearly every game has one.
            game_id = self.table("mamma_mia", player, **setup)
            self.play(game_id, player)
            for ruling in self.rulings(game_id):
                if (
                    ruling.get("taken_by")
                    and ruling["supplied_by"]
                    and ruling["missing"]
                    and not ruling["baked"]
                ):
                    return game_id, player, ruling
        raise AssertionError("No order failed for want of cards that another had taken.")
