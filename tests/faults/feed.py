"""The feed's clients in a run, and the checks on what they were told."""

import itertools
import time

from tests.support.feed import milestones_in, told


class Host:
    """Creates private games and calls them off, so that faults and races meet milestones in plenty."""

    def __init__(self, network):
        self._network = network
        self._keys = itertools.count()
        self.token = network.ask("POST", "/v1/players", body={"name": "Host"})["token"]
        self.game_ids = []

    def churn(self, finishing):
        while not finishing.wait(0.1):
            setup, key = {"ruleset": "manni", "private": True}, {"Idempotency-Key": str(next(self._keys))}
            game_id = self._network.ask("POST", "/v1/games", self.token, setup, key)["id"]
            self.game_ids.append(game_id)
            self._network.ask("POST", f"/v1/games/{game_id}/cancellation", self.token)


class FeedReader:
    """Follows the feed from its beginning, each page from any node."""

    def __init__(self, network, token, wait):
        self.token = token
        self.items = []
        self._network, self._wait, self._cursor = network, wait, ""

    def follow(self, finishing):
        while not finishing.wait(0.05):
            self._read(self._wait)

    def catch_up(self):
        while self._read(0):
            pass
        return self

    def _read(self, wait):
        page = self._network.ask("GET", f"/v1/feed?limit=50&wait={wait}&cursor={self._cursor}", self.token)
        self.items += page["items"]
        self._cursor = page["next"]
        return page["items"]


def findings(network, readers, host, events_of):
    """`events_of` has the log of each public game."""
    public = {game_id: milestones_in(events) for game_id, events in events_of.items()}
    private = {id_: [("game_created", f"{id_}.1"), ("game_cancelled", f"{id_}.2")] for id_ in host.game_ids}
    time.sleep(1)  # By then every milestone is promised to be readable.
    for reader in readers:
        expected = public | private if reader.token == host.token else public
        items = reader.catch_up().items
        if items != FeedReader(network, reader.token, 0).catch_up().items:
            yield f"the feed was told as {len(items)} items, and now reads otherwise"
        for game_id in expected.keys() | {item["game_id"] for item in items}:
            if (heard := told(items, game_id)) != expected.get(game_id):
                yield f"{game_id}: the feed told {[kind for kind, _ in heard]}, which is not its log's"
