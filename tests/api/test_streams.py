import random
import socket
from contextlib import ExitStack

import pytest

from tests.api.helpers import bots_only, events_of, first, log_of, meanwhile, raw_request, together, watchers
from tests.support.api import HTTP, Caller, HttpTable, ok, problem
from tests.support.database import sql
from tests.support.servers import PATIENCE, wait_until


def resume(caller, table, last_event_id):
    return caller.request("GET", f"{table.path}/stream", headers={"Last-Event-ID": last_event_id})


def test_a_stream_starts_with_the_present_state_and_then_gives_each_move(server):
    table = HttpTable(server)
    player, path, legal = table.turn()
    with player.stream(table.id) as messages:
        game = ok(player.get(table.path))
        assert next(messages) == {"id": game["event_id"], "events": [], "game": game}
        reply = ok(player.put(path, legal[0]))
        game = reply["game"]
        assert first(messages) == {"id": game["event_id"], "events": reply["events"], "game": game}


@pytest.mark.parametrize("ruleset", ["manni", "mamma_mia"])
def test_watchers_who_are_sent_a_move_together_each_get_their_own_view(server, ruleset):
    table = HttpTable(server, ruleset, private=True)
    viewers = [*table.players, Caller(table.players[0].server, headers={"Invite": table.invite})]
    with ExitStack() as held:
        streams = [held.enter_context(viewer.stream(table.id)) for viewer in viewers]
        [before] = {first(messages)["id"] for messages in streams}
        for _ in range(12):
            table.move()
            for viewer, messages in zip(viewers, streams, strict=True):
                game, events = ok(viewer.get(table.path)), viewer.all(f"{table.path}/events", after=before)
                assert first(messages) == {"id": game["event_id"], "events": events, "game": game}
            before = game["event_id"]


def test_a_spectator_who_sits_down_then_sees_their_own_hand(server):
    table = HttpTable(server, seated=2)
    with table.players[2].stream(table.id) as messages:
        assert next(messages)["game"]["you"] is None
        table.sit(2)
        assert first(messages)["game"] == table.game(2)


@pytest.mark.parametrize(("ruleset", "seats"), [("manni", 3), ("mamma_mia", 2)])
def test_streams_cut_at_random_points_add_up_to_the_log(server, ruleset, seats):
    table = HttpTable(server, ruleset, seats)

    def follow(caller, rng):
        received, last_id = [], f"{table.id}.1"
        while True:
            with caller.stream(table.id, last_id) as messages:
                for _ in range(rng.randint(1, 4)):
                    message = first(messages)
                    assert message["id"] == message["events"][-1]["id"] == message["game"]["event_id"]
                    received += message["events"]
                    last_id = message["id"]
                    if message["game"]["status"] == "finished":
                        return received

    def play():
        table.play(10)
        for player in table.players:  # Bots move much faster than a client reconnects.
            ok(player.post(f"{table.path}/resignation"))

    viewers = [*table.players, Caller(server)]
    followers = [lambda v=viewer, s=seed: follow(v, random.Random(s)) for seed, viewer in enumerate(viewers)]
    *followed, _ = together([*followers, play])
    assert followed == [log_of(table, viewer)[1:] for viewer in viewers]


def test_no_event_falls_between_catching_up_and_going_live(server):
    table, start = bots_only(server, options={"target_score": 3})
    anyone = Caller(server)

    def join(after_seq):
        ok(anyone.get(table.path, after=f"{table.id}.{after_seq}", wait=30))
        with anyone.stream(table.id, f"{table.id}.1") as messages:
            return events_of(messages)

    *followed, _ = together([*(lambda seq=seq: join(seq) for seq in range(1, 50, 6)), start])
    assert followed == [log_of(table, anyone)[1:]] * len(followed)


def test_the_last_message_shows_the_ended_game_and_resuming_there_is_204(server):
    table, start = bots_only(server)
    anyone = Caller(server)
    with anyone.stream(table.id) as messages:
        start()
        *_, last = filter(None, messages)
    assert last["game"] == ok(anyone.get(table.path)) and last["game"]["result"]
    assert last["events"][-1]["type"] == "game_finished"
    assert ok(resume(anyone, table, last["id"]), 204) is None
    with anyone.stream(table.id) as messages:
        assert list(messages) == [last | {"events": []}]


def test_a_cancellation_ends_the_stream_and_a_later_dispute_can_be_fetched(server):
    table = HttpTable(server, seated=1)
    host = table.players[0]
    with host.stream(table.id) as messages:
        next(messages)
        last_id = ok(host.post(f"{table.path}/cancellation"))["event_id"]
        assert [event["type"] for event in events_of(messages)] == ["game_cancelled"]
    dispute = ok(host.post(f"/v1/events/{last_id}/disputes", {"claim": "Why?"}), 201)
    with host.stream(table.id, last_id) as messages:
        assert [event["id"] for event in events_of(messages)] == [dispute["id"]]


def test_a_stream_cannot_resume_from_an_event_that_is_not_in_the_log(server):
    table, other = HttpTable(server, seated=0), HttpTable(server, seated=0)
    problem(resume(table.players[0], table, f"{table.id}.2"), 409, "event_not_reached")
    problem(resume(table.players[0], table, f"{other.id}.1"), 400, "bad_cursor")


def test_a_quiet_stream_has_heartbeats_and_is_neither_buffered_nor_compressed(serve):
    server = serve(heartbeat_seconds=0.02)
    table = HttpTable(server, seated=0)
    with HTTP.stream("GET", f"{server.url}{table.path}/stream", headers={"Accept-Encoding": "gzip"}) as reply:
        assert reply.headers["content-type"] == "text/event-stream; charset=utf-8"
        assert reply.headers["cache-control"] == "no-store, no-transform"
        assert reply.headers["x-accel-buffering"] == "no"
        assert "content-encoding" not in reply.headers
    with Caller(server).stream(table.id) as messages:
        assert next(messages)
        assert [next(messages) for _ in range(3)] == [None] * 3


def test_shutdown_ends_streams_and_long_polls_properly(serve, caplog):
    server = serve()
    table = HttpTable(server)
    player, game = table.players[0], table.game()
    with (
        player.stream(table.id) as messages,
        meanwhile(player.get, table.path, after=game["event_id"], wait=30) as poll,
    ):
        next(messages)
        wait_until(lambda: watchers(server) == 2)
        server.stop()
        assert not any(messages)  # A stream that was cut off would raise.
        assert ok(poll.result(PATIENCE)) == game
    assert [record.message for record in caplog.records if record.levelname == "ERROR"] == []


def test_a_reader_that_never_reads_is_cut_off_and_holds_nobody_up(serve):
    server = serve(slow_reader_seconds=0.2)
    table, start = bots_only(server, options={"target_score": 20})
    anyone = Caller(server)
    with anyone.stream(table.id) as messages:
        # Left alone, the kernel would take megabytes on the reader's behalf.
        [listener] = server._server.servers[0].sockets
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        idle = raw_request(anyone, f"GET {table.path}/stream", receive_buffer=1024)
        wait_until(lambda: watchers(server) == 2)
        start()
        seqs = []
        for message in messages:
            seqs += [event["seq"] for event in events_of([message])]
            if watchers(server) < 2:
                break
    assert len(seqs) > 40 and seqs == list(range(2, len(seqs) + 2))
    wait_until(lambda: watchers(server) == 0)
    with idle, pytest.raises(ConnectionResetError):
        while idle.recv(65536):
            pass


@pytest.mark.parametrize("ending", ["replaced", "erased"])
def test_a_token_that_ends_takes_its_streams_and_long_polls_with_it(serve, ending):
    server = serve()
    table = HttpTable(server)
    other, player = table.players[:2]
    with (
        player.stream(table.id) as messages,
        other.stream(table.id) as others,
        meanwhile(player.get, table.path, after=table.game()["event_id"], wait=30) as poll,
    ):
        next(messages), next(others)
        wait_until(lambda: watchers(server) == 3)
        if ending == "replaced":
            ok(Caller(server, ok(player.post("/v1/players/me/token"))["token"]).get("/v1/players/me"))
        else:
            ok(player.delete("/v1/players/me"), 204)
        resigned = ok(other.post(f"{table.path}/resignation"))
        assert not any(messages)
        problem(poll.result(PATIENCE), 401, "invalid_token")
        while resigned["event_id"] not in [event["id"] for event in first(others)["events"]]:
            assert ending == "erased"  # A bot takes the seat over, which is an event too.


def test_standing_up_from_a_private_game_ends_a_stream_that_has_no_invite(server):
    table = HttpTable(server, private=True, seated=2)
    guest = table.players[1]
    with guest.stream(table.id) as messages:
        next(messages)
        ok(guest.delete(f"{table.path}/seats/me"))
        ok(table.players[0].post(f"{table.path}/cancellation"))
        assert not any(messages)


def test_waiting_holds_no_database_connection(serve):
    server = serve(pool_size=1)
    table = HttpTable(server)
    player = table.players[0]
    with ExitStack() as held:
        streams = [held.enter_context(player.stream(table.id)) for _ in range(10)]
        [last_id] = {next(messages)["id"] for messages in streams}
        poll = held.enter_context(meanwhile(player.get, table.path, after=last_id, wait=30))
        wait_until(lambda: watchers(server) == 11)
        others = (
            "datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        assert sql(server, f"SELECT count(*) FROM pg_stat_activity WHERE {others}") == [(2,)]  # With LISTEN.
        moved = table.move()["game"]["event_id"]
        assert {first(messages)["id"] for messages in streams} == {moved}
        assert ok(poll.result(PATIENCE))["event_id"] == moved


def test_a_long_poll_answers_at_once_or_at_the_next_event_or_when_time_is_up(serve):
    server = serve()
    table = HttpTable(server)
    player, game = table.players[0], table.game()
    assert ok(player.get(table.path, after=f"{table.id}.1", wait=30)) == game
    assert ok(player.get(table.path, after=game["event_id"], wait=0.05)) == game
    with meanwhile(player.get, table.path, after=game["event_id"], wait=9999) as poll:
        wait_until(lambda: watchers(server) == 1)
        assert not poll.done()
        table.move()
        assert ok(poll.result(20)) == table.game() != game
    assert watchers(server) == 0
