"""A replay is what that viewer saw at the time."""

from itertools import groupby

import pytest

from tests.disputes.house import FIRST_SETUPS, dispute, new_auditor, resolve, short_game, table_for
from tests.support.api import Caller, ok, register


class Watched:
    """A whole game, with what each viewer saw live after every command, by event id."""

    def __init__(self, node, setup):
        self.table = table = table_for(node, setup, seated=0)
        auditor = new_auditor(node)
        self.viewers = {f"seat:{seat}": (player, {}) for seat, player in enumerate(table.players)}
        self.viewers |= {"spectator": (Caller(node), {}), "all": (auditor, {"as_": "all"})}
        self.games = {eyes: {} for eyes in self.viewers}
        self.events = {eyes: [] for eyes in self.viewers}

        self.look()
        passer_by = register(node, "Passer-by")
        ok(passer_by.post(f"{table.path}/seats"))
        self.look()
        ok(passer_by.delete(f"{table.path}/seats/me"))
        for seat in range(setup.seat_count):
            self.look()
            table.sit(seat)
        self.look()
        opened = ok(dispute(table, 1), 201)
        while (turn := (seen := self.look())["spectator"]["turn"]) is not None:
            action = table.rng.choice(seen[f"seat:{turn['seat']}"]["legal"])
            ok(table.players[turn["seat"]].put(f"{table.path}/moves/{turn['move']}", action))
        ok(resolve(auditor, opened, "voided"))
        self.look()
        self.replayed = {eyes: self.replays(eyes, limit=120) for eyes in self.viewers}

    def look(self):
        seen = {}
        for eyes, (caller, query) in self.viewers.items():
            seen[eyes] = game = ok(caller.get(self.table.path, **query))
            self.games[eyes][game["event_id"]] = game
            if game["seq"] % 7 == 0 or game["status"] != "playing":
                after = len(self.events[eyes])
                self.events[eyes] += caller.all(f"{self.table.path}/events", after=after, **query)
        return seen

    def replays(self, eyes, **paging):
        caller, query = self.viewers[eyes]
        return caller.all(f"{self.table.path}/replay", **query, **paging)


@pytest.fixture(scope="module", params=FIRST_SETUPS, ids=lambda setup: setup.ruleset.id)
def watched(node, request):
    return Watched(node, request.param)


@pytest.mark.parametrize("restart", [False, True], ids=["at once", "after a restart"])
def test_the_replay_is_what_each_viewer_saw_live(node, watched, restart):
    if restart:
        node.restart()
    for eyes, games in watched.games.items():
        replays = watched.replays(eyes, limit=1000) if restart else watched.replayed[eyes]
        assert [replay["event"] for replay in replays] == watched.events[eyes]
        by_id = {replay["event"]["id"]: replay["game"] for replay in replays}
        assert {event_id: by_id[event_id] for event_id in games} == games
        assert {game["status"] for game in games.values()} == {"waiting", "playing", "finished"}


def test_the_paged_replay_is_the_single_ones_in_a_row(watched):
    """The viewers share out the events: all of a short game's, and a sample of a long one's."""
    for start, (eyes, (caller, query)) in enumerate(watched.viewers.items()):
        replays = watched.replayed[eyes]
        assert [replay["event"]["seq"] for replay in replays] == list(range(1, len(replays) + 1))
        step = max(len(watched.viewers), len(replays) // 25)
        for replay in [*replays[start::step], replays[-1]]:
            assert ok(caller.get(f"/v1/events/{replay['event']['id']}/replay", **query)) == replay
        assert ok(caller.get(f"/v1/events/{replays[7]['event']['id']}", **query)) == replays[7]["event"]


def test_after_the_end_anyone_sees_through_any_eyes_what_they_saw(node, watched):
    after = 3  # Until then, seat 0's eyes were the passer-by's.
    for eyes, replays in watched.replayed.items():
        borrowed = Caller(node).all(f"{watched.table.path}/replay", as_=eyes, after=after, limit=1000)
        assert borrowed == replays[after:]


def test_between_the_events_of_one_move_nobody_is_to_move(watched):
    middles = [
        replay["game"]
        for move, of_move in groupby(watched.replayed["seat:0"], lambda replay: replay["event"]["move"])
        for replay in list(of_move)[:-1]
        if move is not None
    ]
    assert middles
    assert all((game["turn"], game["legal"]) == (None, []) and game["view"] for game in middles)


def test_a_replay_can_start_after_any_event(node):
    table = short_game(node).play()
    player, path = table.players[0], f"{table.path}/replay"
    whole = player.all(path)
    assert player.all(path, after=f"{table.id}.4", limit=2) == whole[4:]
    assert ok(player.get(path, after=whole[-1]["event"]["id"])) == {"items": [], "next": None}
