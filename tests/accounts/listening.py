"""Reading a person's stream, with a bound on every wait."""

from contextlib import ExitStack

_HEARTBEATS = 20


def heard(messages):
    """The next message that has data."""
    for silent, message in enumerate(messages):
        if message and "type" in message:
            return message
        assert silent < _HEARTBEATS, "the stream says nothing"
    raise AssertionError("the stream has closed")


def until(messages, kind, game_id=None):
    """The messages up to the first of this type, and of this game if one is given."""
    found = [heard(messages)]
    while found[-1]["type"] != kind or game_id not in (None, found[-1]["game_id"]):
        found.append(heard(messages))
    return found


def assert_closes(messages):
    assert all(count < _HEARTBEATS for count, _ in enumerate(messages))


def all_so_far(player, messages):
    """It creates a game, whose milestone marks the end."""
    marker = player.post("/v1/games", {"ruleset": "manni"}).json()["id"]
    return until(messages, "game_created", marker)[:-1]


def told(messages):
    return [(message["type"], message["game_id"]) for message in messages]


def play_by_stream(table, node, moves):
    """After each move, the next player hears of that turn once, and nobody hears of another."""
    with ExitStack() as stack:
        streams = [stack.enter_context(player.at(node).own_stream()) for player in table.players]
        game = table.game()
        for _ in range(moves):
            turn = heard(streams[game["turn"]["seat"]])
            assert (turn["type"], turn["event_id"]) == ("your_turn", game["event_id"])
            game = table.move()["game"]
        for seat, (player, stream) in enumerate(zip(table.players, streams, strict=True)):
            rest = [heard(stream)] if seat == game["turn"]["seat"] else []
            assert told(rest + all_so_far(player, stream)) == [("your_turn", table.id)] * len(rest)
