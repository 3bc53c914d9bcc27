"""Reading the feed, and what a log says it should hold."""

from tests.support.api import ok
from tests.support.servers import wait_until

_AS_THEY_ARE = ("game_created", "game_started", "game_finished", "game_cancelled", "game_voided")


def present(caller):
    """A cursor at the present. By then, all that has been committed has its place."""
    return ok(caller.get("/v1/feed", cursor="now"))["next"]


def read_on(caller, cursor="", **query):
    """Every item after the cursor, and the cursor after those."""
    items = []
    while (page := ok(caller.get("/v1/feed", cursor=cursor, **query)))["items"]:
        items, cursor = items + page["items"], page["next"]
    return items, page["next"]


def feed_of(caller, cursor="", **query):
    present(caller)
    return read_on(caller, cursor, **query)[0]


def told(items, game_id):
    """The type and the event id of each item of one game."""
    return [(item["type"], item["event_id"]) for item in items if item["game_id"] == game_id]


def milestones_in(events):
    """The same, from a game's events as the API lists them."""
    found = []
    for event in events:
        if event["type"] in _AS_THEY_ARE or event["type"].startswith("dispute_"):
            found.append((event["type"], event["id"]))
        if event["type"] in ("table_abandoned", "game_stopped"):
            found.append(("game_cancelled", event["id"]))
        if event.get("outcome") == "voided" and "game_voided" not in dict(found):
            found.append(("game_voided", event["id"]))
    return found


def assert_feed_matches_logs(caller, game_ids):
    """It waits, since another node may be placing the last of them."""
    logs = {game_id: milestones_in(caller.all(f"/v1/games/{game_id}/events")) for game_id in game_ids}

    def whole_feed():
        items = feed_of(caller)
        return items if all(len(told(items, id_)) >= len(log) for id_, log in logs.items()) else None

    items = wait_until(whole_feed, 10)
    assert {game_id: told(items, game_id) for game_id in logs} == logs
    return items
