"""`croupier serve` from its start to its end, on its private PostgreSQL."""

import os
import re
import signal
import socket
import stat
import sys

import pytest

from service.settings import Settings
from tests.startup.processes import children, is_alive, postmaster
from tests.support.api import HTTP, ok, register
from tests.support.servers import ROOT, InThread, Process, croupier, wait_until


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("serve") / "my games"


def knows(server, player):
    return player.at(server).get("/v1/players/me").status_code == 200


def workers(server):
    return [int(pid) for pid in re.findall(r"Worker (\d+) is serving", server.output)]


def test_it_outlives_a_kill_of_itself_or_of_postgres_and_shares_the_database(data_dir):
    with Process(data_dir=data_dir) as server:
        player = register(server, "Åsa")
        assert stat.S_IMODE((data_dir / "keys").stat().st_mode) == 0o700
        assert (data_dir / "keys").stat().st_uid == os.geteuid()

        second = croupier("serve", "--data-dir", data_dir, "--port", server.port)
        assert second.returncode == 1
        assert second.stderr.startswith(f"Error: Another croupier (process {server.pid}) is already serving")
        assert croupier("migrate", env={"CROUPIER_DATA_DIR": str(data_dir)}).returncode == 0
        assert knows(server, player)

        server.kill()
        assert knows(server.start(), player)

        os.kill(postmaster(data_dir), signal.SIGKILL)
        wait_until(lambda: "PostgreSQL has stopped" in server.output)
        wait_until(lambda: knows(server, player))


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP], ids=lambda how: how.name)
def test_a_signal_ends_the_streams_the_server_and_postgres(data_dir, how):
    usual = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    with Process(data_dir=data_dir) as server:
        signal.signal(signal.SIGHUP, usual)
        pid = postmaster(data_dir)
        game = ok(register(server).post("/v1/games", {"ruleset": "manni"}), 201)
        with HTTP.stream("GET", f"{server.url}/v1/games/{game['id']}/stream") as stream:
            lines = stream.iter_lines()
            assert any(game["id"] in line for line in lines)
            assert server.stop(how) == 0
            list(lines)  # this fails on a stream that was cut, not ended
    assert "Traceback" not in server.output
    assert not is_alive(pid)


def test_a_busy_port_gets_a_plain_message_and_leaves_nothing_running(data_dir):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = croupier("serve", "--data-dir", data_dir, "--port", port)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: Port {port} on 127.0.0.1 is in use.")
    assert not (data_dir / "postgres" / "postmaster.pid").exists()


def test_workers_are_replaced_and_end_with_their_parent(database_url, tmp_path):
    (temporary := tmp_path / "tmp").mkdir()

    with Process(database_url, flags=["--workers", 2], env={"TMPDIR": str(temporary)}) as server:
        wait_until(lambda: len(workers(server)) == 2)  # the log is written a moment later
        player, first = register(server), workers(server)
        [metrics] = temporary.glob("croupier-metrics-*")
        assert any(metrics.iterdir())
        for pid in first:
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: len(workers(server)) == 4)
        assert knows(server, player)

        family = children(server.pid)
        assert set(workers(server)[2:]) <= family
        server.kill()
        wait_until(lambda: not any(map(is_alive, family)))
        assert not list(temporary.glob("croupier-*"))


IMPATIENT = """
import signal, time
from service.cli import main
from service.server import workers

workers.HANG_SECONDS = 3
signal.signal(signal.SIGUSR1, lambda *_: time.sleep(600))  # runs on the event loop's thread
if __name__ == "__main__":
    main()
"""


def test_a_worker_that_is_stopped_or_stuck_is_replaced_and_no_other_and_a_stop_ends_them_all(
    database_url, tmp_path
):
    (script := tmp_path / "impatient.py").write_text(IMPATIENT)
    (temporary := tmp_path / "tmp").mkdir()
    env = {"PYTHONPATH": str(ROOT), "TMPDIR": str(temporary)}

    with Process(database_url, flags=["--workers", 3], command=(sys.executable, script), env=env) as server:
        wait_until(lambda: len(workers(server)) == 3)
        stopped, stuck, sound = workers(server)
        os.kill(stopped, signal.SIGSTOP)
        os.kill(stuck, signal.SIGUSR1)
        wait_until(lambda: len(workers(server)) == 5)
        assert list(map(is_alive, (stopped, stuck, sound))) == [False, False, True]
        assert knows(server, register(server))

        family = children(server.pid)
        assert server.stop() == 0
        wait_until(lambda: not any(map(is_alive, family)), 5)
        assert not list(temporary.glob("croupier-*"))


def test_no_variable_of_libpq_reaches_the_private_database(data_dir):
    meant_for_others = {
        "PGCHANNELBINDING": "require",
        "PGTARGETSESSIONATTRS": "standby",
        "PGSERVICE": "no-such-service",
        "PGOPTIONS": "-c default_transaction_read_only=on",
    }
    with Process(data_dir=data_dir, flags=["--workers", 2], env=meant_for_others) as server:
        assert knows(server, register(server))


def test_a_node_in_a_thread_keeps_the_given_time_across_a_restart(database_url, tmp_path):
    new_year_2040 = 2_208_988_800_000
    with InThread(Settings(database_url=database_url, data_dir=tmp_path), lambda: new_year_2040) as server:
        game = ok(register(server).post("/v1/games", {"ruleset": "manni"}), 201)
        events = HTTP.get(f"{server.restart().url}/v1/games/{game['id']}/events").json()["items"]
    assert events[0]["at"].startswith("2040-01-01T00:00:00")
