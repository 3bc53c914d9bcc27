"""An app, its players, and what the operator does to them."""

import uuid

import pytest

from tests.accounts.listening import assert_closes
from tests.api.helpers import together
from tests.apps.helpers import ME, PLAYERS, game_of, refused_with, requests_about
from tests.disputes.house import audit, dispute, operate
from tests.support.api import App, Caller, add_app, ok, problem, register
from tests.support.database import sql
from tests.support.routes import operations
from tests.support.servers import wait_until


@pytest.fixture
def name():
    return f"Club {uuid.uuid4().hex[:8]}"


@pytest.fixture
def app(node, name):
    return add_app(node, name)


def test_the_command_adds_an_app_once_and_lists_it(node):
    app = App(node, operate(node, "app", "add", "Þjóðbot").stdout.strip())
    app.player("ada")

    assert ok(app.get(ME)).items() >= {"name": "Þjóðbot", "role": "app"}.items()
    [line] = [line for line in operate(node, "app", "list").stdout.splitlines() if "Þjóðbot" in line]
    assert line.startswith("active") and "players: 1" in line
    assert "already an app" in operate(node, "app", "add", "Þjóðbot").stderr
    assert "No app is called" in operate(node, "app", "revoke", "Nobody").stderr
    assert operate(node, "app", "add", " ").exit_code == 2
    assert "Þjóðbot" not in operate(node, "player", "list").stdout


def test_any_text_is_an_external_id_and_no_two_are_confused(app):
    texts = ["a", "A", "a/", "/a", "/", "a//b", "a/b", "a%2Fb", "%", " a ", "?#&+", "a\n", "é", "e\u0301"]
    texts += ["🍕" * 200, "../stream", str(uuid.UUID(int=0xAB)).upper(), "'; --"]

    ids = {text: app.player(text).id for text in texts}

    assert {one["external_id"]: one["id"] for one in app.all(PLAYERS, limit=5)} == ids
    assert len(set(ids.values())) == len(texts)
    for bad in ("x" * 201, "%00", "%ff"):
        problem(app.put(f"{PLAYERS}/{bad}", {"name": "Ada"}), 400, "bad_external_id")
    problem(app.put(f"{PLAYERS}/a", {"name": "\u200b"}), 400, "invalid_body")
    problem(app.get(PLAYERS, cursor="a"), 400, "bad_cursor")


def test_asking_again_finds_and_renames_the_player_even_at_the_same_moment(app):
    [player_id] = {player.id for player in together([lambda: app.player("ada", "Ada")] * 6)}

    renamed = ok(app.put(f"{PLAYERS}/ada", {"name": "Ada L."}))

    assert renamed == {"id": player_id, "name": "Ada L.", "external_id": "ada"}
    assert ok(app.player("ada", "Ada L.").get(ME))["name"] == "Ada L."


def test_an_apps_player_is_an_ordinary_player_whose_seat_names_the_app(node, app, name):
    ada = app.player("secret-handle", "Ada")
    table = game_of(ada, register(node), label="Club night")

    with Caller(node).stream(table.id) as messages:
        shown = [next(filter(None, messages))["game"], table.move()["game"], table.game(1)]
        shown.append(next(filter(None, messages))["game"])
    table.play()
    opened = ok(dispute(table, 2), 201)
    export = ok(ada.get(f"{table.path}/export"))
    shown += [*ada.all("/v1/games", mine=True), ok(ada.get(f"/v1/events/{opened['id']}/replay"))["game"]]

    assert all([seat["app"] for seat in game["seats"]] == [name, None] for game in shown)
    assert export["names"].keys() == {player.id for player in table.players}
    assert audit(node, export, table.receipts)["valid"]
    wait_until(lambda: ada.id in [row["player_id"] for row in ada.all("/v1/standings", game=table.id)])
    for caller in (ada, table.players[1], Caller(node)):
        reads = [request for request in requests_about(table).values() if request.method == "GET"]
        assert not [read.path for read in reads if "secret-handle" in caller.request(*read).text]


def test_an_app_acts_for_its_own_players_and_nobody_else(node, app, auditor):
    rival = add_app(node, "Rival")
    ours, theirs, person = app.player("ada"), rival.player("ada"), register(node)
    table = game_of(theirs, person, private=True)
    requests = requests_about(table)
    checked = {each.id for each in operations() if each.access != "unchecked"} & requests.keys()

    def acting(holder, player_id):
        return Caller(node, holder.token, headers={"On-Behalf-Of": player_id})

    assert refused_with("not_your_player", acting(app, theirs.id), requests) == checked
    for other in (person.id, auditor.id, app.id, rival.id, str(uuid.uuid4()), "ada", ""):
        problem(acting(app, other).get(ME), 403, "not_your_player")
    for holder in (person, auditor):
        for other in (ours.id, holder.id):
            problem(acting(holder, other).get(ME), 403, "not_your_player")
    problem(acting(Caller(node), ours.id).get(table.path), 401, "token_required")
    problem(acting(Caller(node, "wrong"), ours.id).get(ME), 401, "invalid_token")
    assert ok(acting(app, ours.id.upper()).get(ME))["id"] == ours.id
    assert [one["id"] for one in app.all(PLAYERS)] == [ours.id]
    for stranger in (app, ours, rival):  # Even its own app sees a private game only as its player.
        problem(stranger.get(table.path), 404, "game_not_found")


def test_as_itself_an_app_is_a_spectator(node, app):
    table = game_of(app.player("ada"), app.player("bo"))
    requests = requests_about(table)
    of_people = {each.id for each in operations() if each.access in ("player", "token")} & requests.keys()
    refused = refused_with("on_behalf_required", app, requests) | refused_with(
        "insufficient_scope", app, requests
    )

    assert refused == of_people - {"get_me"}
    assert ok(app.get(table.path)) == ok(Caller(node).get(table.path))
    problem(app.get(table.path, as_="all"), 403, "eyes_not_allowed")
    problem(app.post("/v1/games", {"ruleset": "manni"}), 403, "on_behalf_required")
    problem(register(node).post("/v1/games", {"ruleset": "manni", "players": [app.id, None, None]}), 422)
    for caller in (table.players[0], register(node)):
        problem(caller.get(PLAYERS), 403, "apps_only")


def test_an_apps_player_never_gets_a_token_of_their_own(node, app):
    ada = app.player("ada")

    for method, path in (("POST", f"{ME}/tokens"), ("POST", f"{ME}/token"), ("PATCH", ME)):
        problem(ada.request(method, path), 403, "insufficient_scope")
    assert "Only the app" in operate(node, "player", "issue-token", ada.id).stderr
    for command in ("issue-token", "ban", "erase"):
        assert "No player has the id" in operate(node, "player", command, app.id).stderr


def test_erasure_removes_the_external_id_and_frees_it(node, app):
    ada = app.player("ada@chat.example", "Ada")
    table = game_of(ada, app.player("bo"))

    for _ in range(2):
        ok(ada.delete(ME), 204)

    problem(ada.get(ME), 403, "not_your_player")
    assert sql(node, "SELECT id FROM players p WHERE p::text LIKE '%%chat.example%%' OR id IS NULL") == []
    assert [one["external_id"] for one in app.all(PLAYERS)] == ["bo"]
    assert table.game(1)["seats"][0].items() >= {"name": None, "taken_over": True}.items()
    assert app.player("ada@chat.example").id != ada.id


def test_a_ban_holds_against_the_app(node, app):
    ada = app.player("ada", "Ada")
    operate(node, "player", "ban", ada.id)

    problem(ada.get(ME), 403, "banned")
    problem(app.put(f"{PLAYERS}/ada", {"name": "Rude"}), 403, "banned")

    operate(node, "player", "unban", ada.id)
    assert ok(ada.get(ME))["name"] == "Ada"


def test_revoking_ends_everything_on_every_node_but_finished_games(node, other_node, app, name):
    ada, person = app.player("ada", "Ada"), register(node)
    finished, playing, waiting = game_of(ada, person).play(), game_of(ada, person), game_of(ada)
    result = finished.game(1)["result"]
    _, move, legal = playing.turn()

    with ada.at(other_node).own_stream() as own, app.at(other_node).stream(waiting.id) as watching:
        for _ in range(2):
            assert operate(node, "app", "revoke", name).exit_code == 0
        problem(ada.put(move, legal[0]), 401, "invalid_token")  # This node has the token in its cache.
        assert_closes(own)
        assert_closes(watching)

    problem(app.at(other_node).put(f"{PLAYERS}/bo", {"name": "Bo"}), 401, "invalid_token")
    problem(ada.delete(ME), 401, "invalid_token")
    wait_until(lambda: playing.game(1)["seats"][0]["taken_over"])
    wait_until(lambda: ok(person.get(waiting.path))["status"] == "cancelled")
    game = finished.game(1)
    assert (game["result"], game["seats"][0]["name"], game["seats"][0]["app"]) == (result, "Ada", name)
    assert sql(node, "SELECT external_id FROM players WHERE id = %s", ada.id) == [(None,)]

    operate(node, "player", "erase", ada.id)
    assert finished.game(1)["seats"][0]["name"] is None
    namesake = Caller(node, add_app(node, name).token, headers=ada.headers)
    problem(namesake.get(ME), 403, "not_your_player")


def test_a_replaced_token_ends_and_the_app_keeps_its_players(node, other_node, app, name):
    table = game_of(app.player("ada"), app.player("bo"))
    mover, move, legal = table.turn()

    with mover.at(other_node).own_stream() as messages:
        token = operate(node, "app", "replace-token", name).stdout.strip()
        assert_closes(messages)

    problem(mover.put(move, legal[0]), 401, "invalid_token")
    problem(app.get(PLAYERS), 401, "invalid_token")
    ok(Caller(node, token, headers=mover.headers).put(move, legal[0]))
    assert App(node, token).player("ada").id == table.players[0].id
