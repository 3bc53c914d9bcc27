"""The backup's file, earlier releases' dumps, and restores that fail."""

import shutil
import signal
import stat
import subprocess
import zipfile
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from service.db.schema import REVISION
from service.features.backups import dump
from service.features.backups.dump import find_program
from service.features.backups.file import Backup
from service.startup_error import StartupError
from tests.backup.installation import Installation, empty_database
from tests.disputes.house import run, short_game
from tests.nodes.test_pgbouncer import pgbouncer_for
from tests.promises.frozen import RELEASES, players_of, read
from tests.support.api import Caller, HttpTable, ok
from tests.support.database import sql
from tests.support.old_release import load_dump
from tests.support.servers import CROUPIER, PATIENCE, ROOT, Process, wait_until


def pg_dump(url, file, *options):
    """As release 1.1 told operators to."""
    subprocess.run([find_program("pg_dump"), "--format=custom", "--file", file, *options, url], check=True)
    return file


@pytest.fixture(scope="module")
def here(backed_up, tmp_path_factory):
    """It has a game that its backup lacks."""
    folder = tmp_path_factory.mktemp("files")
    here = Installation(backed_up.create(), folder / "data")
    here.file = folder / "croupier.backup"
    with here.node as node:
        short_game(node).play()
        here.said = here.command("backup", here.file)
        short_game(node).play(1)
    return here


def assert_refused(here, words, *arguments):
    before = here.everything()
    done = here.attempt("restore", *arguments)
    assert done.exit_code == 1 and words in done.stderr, done.output
    assert here.everything() == before


def test_no_secret_of_the_url_is_on_a_command_line(here, tmp_path, monkeypatch):
    commands, files, running = [], {}, dump.running

    def recorded(program, arguments, variables=None):
        commands.append(" ".join(arguments))
        if variables:
            services = Path(variables["PGSERVICEFILE"])
            files[services] = stat.S_IMODE(services.stat().st_mode), services.read_text()
        return running(program, arguments, variables)

    monkeypatch.setattr(dump, "running", recorded)
    Installation(make_conninfo(here.url, sslpassword="open sesame"), here.data_dir).command(
        "backup", tmp_path / "backup"
    )
    assert commands and not [command for command in commands if "sesame" in command]
    [(services, written)] = files.items()
    assert written == (0o600, "[croupier]\nsslpassword=open sesame\n") and not services.exists()


def test_a_backup_is_one_private_file_with_the_dump_and_the_key(here):
    assert stat.S_IMODE(here.file.stat().st_mode) == 0o600
    assert sorted(path.name for path in here.file.parent.iterdir()) == ["croupier.backup", "data"]
    assert "Games: 1. Accounts: 2." in here.said
    with zipfile.ZipFile(here.file) as archive:
        assert archive.read("keys/signing.pem") == (here.data_dir / "keys" / "signing.pem").read_bytes()


def test_a_key_that_is_not_this_databases_is_left_out(here, tmp_path):
    (tmp_path / "keys").mkdir()
    shutil.copy(RELEASES / "1.0.0" / "test-signing-key.pem", tmp_path / "keys" / "signing.pem")

    done = Installation(here.url, tmp_path).attempt("backup", tmp_path / "backup")

    assert done.exit_code == 0 and "no signing key" in done.stderr
    assert zipfile.ZipFile(tmp_path / "backup").namelist() == ["database.dump"]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ('echo "pg_dump (PostgreSQL) 99.1"', "only that of 99"),
        ('[ "$1" = --version ] && exec {real} "$@"; echo "No space left" >&2; exit 1', "No space left"),
        ('[ "$1" = --version ] && exec {real} "$@"; {real} "$@" | head -c -200', "pg_restore failed"),
    ],
    ids=["newer", "failing", "cut_short"],
)
def test_a_bad_pg_dump_leaves_the_earlier_backup(here, tmp_path, monkeypatch, script, words):
    real, fake = find_program("pg_dump"), tmp_path / "pg_dump"
    fake.write_text(f"#!/bin/sh\n{script.format(real=real)}\n")
    fake.chmod(0o700)
    (tmp_path / "pg_restore").symlink_to(find_program("pg_restore"))
    monkeypatch.setenv("CROUPIER_POSTGRES_BIN", str(tmp_path))
    before = here.file.read_bytes()

    done = here.attempt("backup", here.file)

    assert done.exit_code == 1 and words in done.stderr, done.output
    assert here.file.read_bytes() == before and not list(here.file.parent.glob("*.partial"))


def test_a_backup_is_in_utf8_whatever_the_client_encoding(here, tmp_path, monkeypatch):
    sql(here.url, "UPDATE players SET name = 'João'")
    monkeypatch.setenv("PGCLIENTENCODING", "LATIN1")

    here.command("backup", tmp_path / "backup")

    parts = Backup(tmp_path / "backup").contents("public")
    [players] = [b"".join(part.rows) for part in parts if part.name == "players"]
    assert "João".encode() in players


def test_any_damage_to_the_archives_directory_is_refused_or_harmless(here, tmp_path):
    whole = here.file.read_bytes()
    for place in range(whole.index(b"PK\1\2", len(whole) - 300), len(whole)):
        (tmp_path / "bad").write_bytes(whole[:place] + bytes([whole[place] ^ 8]) + whole[place + 1 :])
        with suppress(StartupError):
            assert Backup(tmp_path / "bad").key


def test_a_backup_does_not_go_through_a_pooler(here, tmp_path):
    with pgbouncer_for(here.url) as url:
        done = Installation(url, here.data_dir).attempt("backup", tmp_path / "backup")
    assert done.exit_code == 1 and "leads to a pooler" in done.stderr


def test_a_restore_needs_replace_and_stopped_nodes(here):
    assert_refused(here, "add --replace", here.file)
    with here.node:
        done = here.attempt("restore", here.file, "--replace")
    assert done.exit_code == 1 and "Stop every node" in done.stderr
    assert sql(here.url, "SELECT count(*) FROM games") == [(2,)]


def test_a_bad_file_changes_nothing(here, tmp_path):
    whole, dump = here.file.read_bytes(), pg_dump(here.url, tmp_path / "dump").read_bytes()
    flipped = bytearray(whole)
    flipped[len(whole) // 2] ^= 1
    for words, content in [
        ("not a backup", b""),
        ("not a backup", whole[:-100]),
        ("not a backup", flipped),
        ("pg_restore failed", dump[:-200]),
        ("lacks events", pg_dump(here.url, tmp_path / "dump", "--exclude-table-data=events").read_bytes()),
        ("no Croupier database", pg_dump(here.url, tmp_path / "dump", "--schema-only").read_bytes()),
    ]:
        (tmp_path / "bad").write_bytes(content)
        assert_refused(here, words, tmp_path / "bad", "--replace")


def test_a_newer_releases_backup_is_refused(here, tmp_path):
    sql(here.url, "UPDATE croupier_version SET version_num = '9999'")
    here.command("backup", tmp_path / "newer")
    sql(here.url, "UPDATE croupier_version SET version_num = %s", REVISION)
    assert_refused(here, "A newer release made this backup", tmp_path / "newer", "--replace")


def test_a_restore_that_fails_at_its_last_step_changes_nothing_not_even_the_key(here):
    sql(here.url, "CREATE VIEW the_operators_own AS TABLE players")
    assert_refused(here, "other objects depend", here.file, "--replace")
    sql(here.url, "DROP VIEW the_operators_own")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_restore_changes_nothing(here, how):
    before = here.everything()
    waiting = "SELECT 1 FROM pg_locks WHERE relation = 'croupier_version'::regclass AND NOT granted"
    command = [*CROUPIER, "restore", here.file, "--replace", "--data-dir", here.data_dir]
    with psycopg.connect(here.url) as gate:
        gate.execute("SELECT FROM croupier_version")  # The restore gets as far as setting this table aside.
        restore = subprocess.Popen([*command, "--database-url", here.url], cwd=ROOT)
        try:
            wait_until(lambda: gate.execute(waiting).rowcount)
        finally:
            restore.send_signal(how)
        assert restore.wait(PATIENCE) == (130 if how == signal.SIGINT else -how)
    assert here.everything() == before


def test_a_database_that_has_lost_a_table_is_restored(here, backed_up, tmp_path):
    there = Installation(backed_up.create(), tmp_path)
    sql(there.url, "DROP TABLE events, tokens")
    there.command("restore", here.file)
    assert sql(there.url, "SELECT count(DISTINCT game_id) FROM events") == [(1,)]


@pytest.mark.parametrize("release", ["1.0.0", "1.1.0"])
def test_an_earlier_releases_database_is_backed_up_as_it_is_and_restored(release, backed_up, tmp_path):
    old = Installation(load_dump(backed_up.create(migrated=False), release), tmp_path)
    columns = "SELECT count(*) FROM information_schema.columns"
    before = sql(old.url, columns)
    old.command("backup", tmp_path / "backup")
    assert sql(old.url, columns) == before
    events = sorted(sql(old.url, "TABLE events"))

    # One is restored over itself, and the other, as dumped by hand, into an empty database.
    if release == "1.0.0":
        there, file = old, tmp_path / "backup"
    else:
        there, file = Installation(empty_database(backed_up), tmp_path), pg_dump(old.url, tmp_path / "dump")
    assert "Logs that do not verify: 0." in there.command("restore", file, "--replace")

    assert sorted(sql(there.url, "TABLE events")) == events
    games = read(RELEASES / release / "games.json")["games"]
    with there.node as node:
        for name, status in (("manni-playing", "playing"), ("manni-waiting", "waiting")):
            game = ok(players_of(games[name], node)[0].get(f"/v1/games/{games[name]['id']}"))
            assert (game["status"], game["restores"]) == (status, 1)


def test_a_backup_is_restored_into_a_new_private_database_and_served_by_workers(backed_up, tmp_path):
    file, new = tmp_path / "backup", tmp_path / "new"
    assert "There is no database" in run("backup", file, "--data-dir", new).stderr
    old = Installation(backed_up.create(), tmp_path / "old")
    with old.node as node:
        table = HttpTable(node).play(2)
        old.command("backup", file)

    done = run("restore", file, "--data-dir", new)

    assert done.exit_code == 0, done.output
    with Process(data_dir=new, flags=["--workers", 2]) as node:
        game = ok(Caller(node).get(table.path))
        assert (game["restores"], game["turn"]["move"]) == (1, 3)
