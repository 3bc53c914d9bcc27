from functools import partial

from tests.api.helpers import log_of, new_game, players, together
from tests.support.api import HttpTable, ok, problem, register


def test_many_copies_of_one_move_take_effect_once_and_get_one_reply(server):
    table = HttpTable(server)
    for _ in range(3):
        player, path, legal = table.turn()
        before = len(log_of(table))
        replies = together([partial(player.put, path, legal[0])] * 20)
        assert len({(reply.status_code, reply.content) for reply in replies}) == 1
        assert log_of(table, player)[before:] == ok(replies[0])["events"]


def test_of_rival_moves_one_wins_and_the_rest_get_409(server):
    table = HttpTable(server)
    while table.game()["view"]["phase"] == "exchange":
        table.move()
    player, path, legal = table.turn()
    replies = together([partial(player.put, path, action) for action in legal])
    [(action, winner)] = [pair for pair in zip(legal, replies, strict=True) if pair[1].is_success]
    assert len(legal) == 12
    for reply in replies:
        if reply is not winner:
            problem(reply, 409, "move_taken")
    assert [event["card"] for event in log_of(table) if event["type"] == "card_played"] == [action["card"]]


def test_of_many_players_one_gets_the_last_seat(server):
    table, rivals = HttpTable(server, seated=2), players(server, 12)
    replies = together([partial(rival.post, f"{table.path}/seats") for rival in rivals])
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 11
    [winner] = [rival for rival, reply in zip(rivals, replies, strict=True) if reply.is_success]
    assert table.game()["seats"][2]["player_id"] == winner.id
    assert [event["type"] for event in log_of(table)].count("game_started") == 1


def test_a_player_who_sits_down_many_times_at_once_gets_one_seat(server):
    player = register(server)
    path = f"/v1/games/{new_game(player)['id']}"
    bodies = [{}, {"seat": 0}, {"seat": 1}, {"seat": 2}] * 3
    replies = together([partial(player.post, f"{path}/seats", body) for body in bodies])
    [seat] = ok(player.get(path))["seats"]
    expected = [200 if body.get("seat") in (None, seat["seat"]) else 409 for body in bodies]
    assert [reply.status_code for reply in replies] == expected


def test_copies_of_one_creation_make_one_game(server):
    player = register(server)
    create = partial(player.post, "/v1/games", {"ruleset": "manni"}, headers={"Idempotency-Key": "k"})
    games = [ok(reply, 201) for reply in together([create] * 12)]
    assert games == player.all("/v1/games", mine=True) * 12


def test_a_cancellation_and_the_last_seat_never_both_succeed(server):
    for _ in range(3):
        table = HttpTable(server, seated=2)
        cancel = partial(table.players[0].post, f"{table.path}/cancellation")
        sit = partial(table.players[2].post, f"{table.path}/seats")
        statuses = [reply.status_code for reply in together([cancel, sit])]
        assert statuses == {"cancelled": [200, 409], "playing": [409, 200]}[table.game()["status"]]


def test_many_games_created_at_once_get_different_deals(server):
    host, *guests = players(server, 3)

    def deal():
        game = new_game(host)
        seats = f"/v1/games/{game['id']}/seats"
        hands = [ok(player.post(seats, {"seed": "00" * 32}))["view"] for player in (host, *guests)]
        return game["seed_commitment"], frozenset(hands[-1]["hand"])

    commitments, hands = zip(*together([deal] * 30), strict=True)
    assert len(set(commitments)) == len(set(hands)) == 30
