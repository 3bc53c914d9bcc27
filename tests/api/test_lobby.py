from tests.api.helpers import ended, new_auditor, new_game, players
from tests.support.api import Caller, HttpTable, ok, problem, register


def listed(caller, **query):
    return [game["id"] for game in caller.all("/v1/games", **query)]


def test_a_new_game_waits_with_the_defaults_and_nobody_seated(server):
    creator = register(server)
    game = new_game(creator)
    expected = {
        "status": "waiting",
        "event_id": f"{game['id']}.1",
        "seat_count": 3,
        "options": {"target_score": 10},
        "private": False,
        "move_seconds": 86_400,
        "created_by": creator.id,
        "seats": [],
        "legal": [],
    } | dict.fromkeys(("invite", "server_seed", "you", "turn", "view", "result"))
    assert {name: game[name] for name in expected} == expected
    assert ok(creator.get(f"/v1/games/{game['id']}")) == game


def test_the_lobby_is_newest_first_and_each_filter_narrows_it(serve, clock):
    server = serve()
    anyone, me = Caller(server), register(server)

    def later(game):
        clock.advance(1)
        return game

    waiting = later(new_game(me, ruleset="mamma_mia"))["id"]
    cancelled = later(new_game(me))["id"]
    ok(me.post(f"/v1/games/{cancelled}/cancellation"))
    playing = later(HttpTable(server, seated=2))
    playing.players[2] = me
    playing.sit(2)
    finished = HttpTable(server, seated=0)
    ok(finished.players[0].post(f"{finished.path}/bots", {"level": "random"}))
    ended(finished)

    assert listed(anyone) == [finished.id, playing.id, cancelled, waiting]
    by_status = {"waiting": waiting, "cancelled": cancelled, "playing": playing.id, "finished": finished.id}
    for status, game_id in by_status.items():
        assert listed(anyone, status=status) == [game_id]
        assert listed(me, status=status, mine=True) == ([] if status == "finished" else [game_id])
    assert listed(anyone, ruleset="mamma_mia") == [waiting]
    assert listed(me, mine=True) == [playing.id, cancelled, waiting]
    assert listed(me, mine=True, ruleset="manni", limit=1) == [playing.id, cancelled]
    for _ in range(4):
        mover = playing.turn()[0]
        for player in playing.players:
            assert listed(player, my_turn=True) == ([playing.id] if player is mover else [])
        playing.move()
    for needs_token in ("mine", "my_turn"):
        problem(anyone.get("/v1/games", **{needs_token: True}), 401, "token_required")


def test_paging_gives_each_game_once_even_among_equal_times_and_new_games(serve, clock):
    me = register(serve())
    created = {new_game(me)["id"] for _ in range(6)}
    whole = listed(me)
    page = ok(me.get("/v1/games", limit=2))
    clock.advance(1)
    new_game(me)
    for query in ({}, {"mine": True}):
        assert listed(me, limit=2, cursor=page["next"], **query) == whole[2:]
    assert [game["id"] for game in page["items"]] == whole[:2] and set(whole) == created
    assert ok(me.get("/v1/games", limit=7))["next"] is None


def test_a_private_game_is_listed_only_for_its_members_and_auditors(serve, clock):
    server = serve()
    public = new_game(register(server))["id"]
    clock.advance(1)
    table = HttpTable(server, private=True, seated=2)
    creator, guest, stranger = table.players
    for member in (creator, guest, new_auditor(server)):
        assert listed(member) == [table.id, public]
    ok(guest.delete(f"{table.path}/seats/me"))
    assert listed(guest, mine=True) == []
    for outsider in (Caller(server), stranger, guest):
        page = ok(outsider.get("/v1/games", limit=1))
        assert ([game["id"] for game in page["items"]], page["next"]) == ([public], None)


def test_players_take_the_lowest_free_seat_and_the_last_one_starts_the_game(server):
    one, two, three, late = players(server, 4)
    seats = f"/v1/games/{new_game(one)['id']}/seats"
    assert ok(one.post(seats, {"seat": 1}))["you"] == 1
    problem(two.post(seats, {"seat": 1}), 409, "seat_taken")
    assert problem(two.post(seats, {"seat": 3}), 422, "no_such_seat")["rule"] == "MA-1"
    second, last = ok(two.post(seats)), ok(three.post(seats))
    assert (second["you"], second["status"], second["view"]) == (0, "waiting", None)
    assert (last["you"], last["status"], last["turn"]["move"]) == (2, "playing", 1)
    problem(late.post(seats), 409, "game_not_waiting")


def test_a_player_may_stand_up_only_before_the_start(server):
    table = HttpTable(server, seated=2)
    left = ok(table.players[0].delete(f"{table.path}/seats/me"))
    assert (left["you"], [seat["seat"] for seat in left["seats"]]) == (None, [1])
    table.sit(0)
    table.sit(2)
    problem(table.players[0].delete(f"{table.path}/seats/me"), 409, "game_not_waiting")


def test_only_the_creator_cancels_and_only_a_waiting_game(server):
    table, started = HttpTable(server, seated=2), HttpTable(server)
    problem(table.players[1].post(f"{table.path}/cancellation"), 403, "not_creator")
    game = ok(table.players[0].post(f"{table.path}/cancellation"))
    assert game["status"] == "cancelled" and game["server_seed"]
    problem(table.players[2].post(f"{table.path}/seats"), 409, "game_not_waiting")
    problem(table.players[0].post(f"{table.path}/bots"), 409, "game_not_waiting")
    problem(started.players[0].post(f"{started.path}/cancellation"), 409, "game_not_waiting")
