"""Playing again."""

from functools import partial

from service.settings import Limits
from tests.api.helpers import new_auditor, new_game, players, together
from tests.support.api import ok, problem
from tests.tables.helpers import finished, ids, invite, path, sit, verified


def test_all_who_ask_on_any_node_get_one_game_with_the_seats_moved_on(serve):
    nodes = serve(), serve()
    host, ann, bo, cy = players(nodes[0], 4)
    game = finished(host, ann, bo, cy, label="Cup", rated=True, move_seconds=77)
    asks = [partial(one.at(node).post, path(game, "/rematch")) for one in (ann, bo, cy) for node in nodes]
    rematch, *others = map(ok, together(asks))
    assert all(other == rematch for other in others)
    for field in ("created_by", "label", "rated", "move_seconds", "options", "private", "ruleset"):
        assert rematch[field] == game[field]
    assert (rematch["rematch_of"], rematch["seats"]) == (game["id"], [])
    assert rematch["reserved"] == [cy.id, ann.id, bo.id]
    assert sorted(ids(host, label="Cup", created_by=host.id)) == sorted([game["id"], rematch["id"]])
    for player in (ann, bo, cy):
        sit(player, rematch)
    assert ok(bo.post(path(game, "/rematch")))["status"] == "playing"
    problem(host.post(path(game, "/rematch")), 403, "not_seated")
    problem(ann.post(path(rematch, "/rematch")), 409, "game_not_finished")
    auditor = new_auditor(nodes[0])
    problem(auditor.post(path(game, "/cancellation")), 409, "game_finished")
    ok(auditor.post(path(rematch, "/cancellation")))
    assert [text["text"] for text in verified(ann, rematch)[0]["texts"]] == ["Cup"]


def test_a_rematch_is_charged_to_whoever_opens_it_and_its_bots_need_no_call(serve):
    host, ann, bo = players(serve(limits=Limits(open_games=1)), 3)
    game = finished(host, ann, None, bo)
    own = new_game(bo)
    problem(bo.post(path(game, "/rematch")), 429, "too_many_open_games")
    rematch = ok(ann.post(path(game, "/rematch")))
    assert [(seat["seat"], seat["bot"]) for seat in rematch["seats"]] == [(2, "random")]
    assert ok(bo.post(path(game, "/rematch"))) == rematch
    assert rematch["id"] not in ids(host, mine=True)
    new_game(host)
    problem(ann.post("/v1/games", {"ruleset": "manni"}), 429, "too_many_open_games")
    ok(bo.post(path(own, "/cancellation")))
    sit(ann, rematch)
    assert sit(bo, rematch)["status"] == "playing"


def test_a_private_rematch_is_for_those_who_are_still_there(server):
    host, ann, bo, cy = players(server, 4)
    game, other = finished(host, ann, bo, cy, private=True), finished(host, ann, None, None)
    ok(cy.delete("/v1/players/me"), 204)
    rematch = ok(ann.post(path(game, "/rematch")))
    assert (rematch["private"], rematch["invite"], rematch["reserved"]) == (True, None, [None, ann.id, bo.id])
    assert ok(host.get(path(rematch)))["invite"] not in (None, game["invite"])
    ok(ann.delete(path(rematch, "/seats/me")))
    problem(ann.post(path(game, "/rematch")), 403, "no_longer_invited")
    assert ids(ann, created_by=host.id, status="waiting") == []
    problem(ann.post(path(invite(host, bo, None, None, private=True), "/rematch")), 404, "game_not_found")
    ok(host.delete("/v1/players/me"), 204)
    assert ok(bo.post(path(game, "/rematch")))["status"] == "cancelled"
    problem(ann.post(path(other, "/rematch")), 409, "creator_gone")
