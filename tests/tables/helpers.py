"""What the tests of tables share."""

from tests.api.helpers import new_game
from tests.support.api import ok
from tests.support.servers import wait_until


def path(game, rest=""):
    return f"/v1/games/{game['id']}{rest}"


def invite(host, *guests, **body):
    """A short game of Manni with seats reserved for the guests, where None is nobody."""
    return new_game(
        host, players=[guest and guest.id for guest in guests], options={"target_score": 1}, **body
    )


def sit(player, game, **body):
    return ok(player.post(path(game, "/seats"), body))


def ids(caller, **filters):
    return [game["id"] for game in caller.all("/v1/games", **filters)]


def types(caller, game):
    return [event["type"] for event in caller.all(path(game, "/events"))]


def finished(host, *guests, **body):
    """Its people resign at once, and bots play it out."""
    game = invite(host, *guests, **body)
    people = list(filter(None, guests))
    for guest in people:
        sit(guest, game)
    if None in guests:
        ok(host.post(path(game, "/bots"), {"level": "random"}))
    for guest in people:
        ok(guest.post(path(game, "/resignation")))
    return wait_until(lambda: (now := ok(host.get(path(game))))["result"] and now)


def verified(caller, game, *replies):
    """The export, and its report."""
    export = ok(caller.get(path(game, "/export")))
    report = ok(caller.post("/v1/audits", {"export": export, "receipts": list(replies)}))
    assert report["valid"], report
    return export, report
