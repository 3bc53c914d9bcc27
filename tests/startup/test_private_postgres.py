"""The private PostgreSQL, as the tests' own user and, when that is root, as an ordinary one too."""

import os
import pwd
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import conninfo_to_dict

from service.db.private_postgres import PrivatePostgres
from service.db.private_postgres.programs import Account, find_binaries
from service.startup_error import StartupError
from tests.startup.processes import is_alive, postmaster
from tests.support.servers import ROOT, wait_until

ME = pwd.getpwuid(os.geteuid()).pw_name
USERS = [ME, "nobody"] if os.geteuid() == 0 else [ME]


@pytest.fixture(scope="module", params=USERS)
def user(request):
    return pwd.getpwnam(request.param)


@pytest.fixture(scope="module")
def home(user):
    """A folder that only its owner can enter, as root's home is."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chown(folder, user.pw_uid, -1)
        yield Path(folder)


@pytest.fixture(scope="module")
def data_dir(home):
    return home / "my games"


@contextmanager
def held(data_dir, user):
    command = [sys.executable, "-m", "tests.startup.holder", data_dir, user.pw_name]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=ROOT
    ) as holder:
        holder.url = holder.stdout.readline().strip()
        assert holder.url, "see the captured error output"
        yield holder


def ask(url, query):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query)
        return cursor.fetchone()[0] if cursor.description else None


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_it_is_durable_and_closed_to_other_users(home, data_dir, user):
    with held(data_dir, user) as holder:
        names = ["fsync", "synchronous_commit", "server_encoding", "listen_addresses"]
        assert [ask(holder.url, f"SHOW {name}") for name in names] == ["on", "on", "UTF8", ""]
        assert int(ask(holder.url, "SHOW max_connections")) >= 200
        socket = data_dir / "postgres" / ".s.PGSQL.5432"
        assert socket.is_socket()
        assert socket.stat().st_uid != 0
        assert [mode(path) for path in (socket, socket.parent, data_dir, home)] == [0o700] * 4
        assert {home.stat().st_uid, data_dir.stat().st_uid} == {user.pw_uid}


def test_one_left_by_a_killed_command_is_adopted_and_the_last_command_out_stops_it(data_dir, user):
    with held(data_dir, user) as killed:
        pid = postmaster(data_dir)
        killed.kill()
    with held(data_dir, user) as first, held(data_dir, user) as second:
        first.stdin.close()
        assert first.wait() == 0
        assert ask(second.url, "SELECT 1") == 1
        assert postmaster(data_dir) == pid
    wait_until(lambda: not is_alive(pid), 5)


def test_it_recovers_from_a_crash_though_its_pid_has_gone_to_another_process(data_dir, user):
    with held(data_dir, user) as holder:
        ask(holder.url, "CREATE TABLE kept AS SELECT 'before the crash' AS note")
        holder.kill()
        os.kill(postmaster(data_dir), signal.SIGKILL)
    with Account.for_cluster(data_dir / "postgres").spawn(["sleep", "60"]) as bystander:
        try:
            for name in ("postmaster.pid", ".s.PGSQL.5432.lock"):
                file = data_dir / "postgres" / name
                file.write_text(f"{bystander.pid}\n" + file.read_text().partition("\n")[2])
            with held(data_dir, user) as holder:
                assert ask(holder.url, "SELECT note FROM kept") == "before the crash"
            assert bystander.poll() is None
        finally:
            bystander.kill()


def test_a_copy_works_in_a_path_too_long_for_a_socket(home, data_dir, user):
    with held(data_dir, user) as holder:
        ask(holder.url, "CREATE TABLE copied AS SELECT 7 AS number")
    copy = home / ("ø, 'long' 100% " * 8)
    shutil.copytree(data_dir, copy)
    (copy / "postgres").chmod(0o755)
    for path in [copy, *copy.rglob("*")]:
        os.chown(path, user.pw_uid, -1)
    with held(copy, user) as holder:
        assert ask(holder.url, "SELECT number FROM copied") == 7
        link = Path(conninfo_to_dict(holder.url)["host"])
        assert mode(link.parent) == mode(copy / "postgres") == 0o700
    assert not link.parent.exists()


def test_commands_that_start_together_after_an_interrupted_first_start_share_one(tmp_path):
    (tmp_path / "postgres.new" / "base").mkdir(parents=True)
    command = [sys.executable, "-m", "tests.startup.holder", tmp_path, ME]
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": ROOT}
    with subprocess.Popen(command, **options) as one, subprocess.Popen(command, **options) as other:
        urls = [holder.stdout.readline().strip() for holder in (one, other)]
        assert all(urls)
        assert len({ask(url, "SELECT pg_postmaster_start_time()") for url in urls}) == 1
    assert not (tmp_path / "postgres" / "postmaster.pid").exists()


def refusal(data_dir):
    with pytest.raises(StartupError) as caught, PrivatePostgres(data_dir):
        pass
    return str(caught.value)


def cluster_made_by(version, data_dir):
    (data_dir / "postgres").mkdir()
    (data_dir / "postgres" / "PG_VERSION").write_text(f"{version}\n")
    return data_dir / "postgres"


def major_version(binaries):
    return subprocess.check_output([binaries / "postgres", "--version"], text=True).split()[2].split(".")[0]


def test_another_major_version_is_named_and_left_alone(tmp_path):
    cluster = cluster_made_by(99, tmp_path)
    assert "Install PostgreSQL 99" in refusal(tmp_path)
    assert [path.name for path in cluster.iterdir()] == ["PG_VERSION"]


def test_the_version_that_made_the_database_is_preferred_to_a_newer_one(tmp_path, monkeypatch):
    me = Account(os.geteuid(), os.getegid())
    installed = find_binaries(me)
    version = major_version(installed)
    newer = tmp_path / "bin"
    newer.mkdir()
    for name in ("postgres", "initdb"):
        (newer / name).write_text("#!/bin/sh\necho 'postgres (PostgreSQL) 99.1'\n")
        (newer / name).chmod(0o755)
    monkeypatch.delenv("CROUPIER_POSTGRES_BIN", raising=False)
    monkeypatch.setenv("CONDA_PREFIX", str(tmp_path))
    monkeypatch.setenv("PATH", f"{installed}:{os.environ['PATH']}")
    assert find_binaries(me) == newer
    assert find_binaries(me, cluster_made_by(version, tmp_path)).resolve() == installed.resolve()


def test_missing_binaries_get_the_command_that_installs_them(tmp_path, monkeypatch):
    monkeypatch.setenv("CROUPIER_POSTGRES_BIN", str(tmp_path))
    assert f"CROUPIER_POSTGRES_BIN is {tmp_path}" in refusal(tmp_path)
    monkeypatch.delenv("CROUPIER_POSTGRES_BIN")
    monkeypatch.setattr("service.db.private_postgres.programs.candidate_folders", list)
    assert "Install it with `" in refusal(tmp_path)


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres" / "notes.txt").write_text("mine")
    assert "holds files, but no database" in refusal(tmp_path)
    assert (tmp_path / "postgres" / "notes.txt").read_text() == "mine"


def test_a_failure_to_start_quotes_postgres(tmp_path):
    cluster = cluster_made_by(major_version(find_binaries(Account.for_cluster(None))), tmp_path)
    (cluster / "postgresql.conf").write_text("no_such_setting = 1\n")
    assert "no_such_setting" in refusal(tmp_path)
