import json
import shutil
import subprocess

from service.private_postgres.account import Account
from service.private_postgres.binaries import find_binaries
from tests.nodes.together import assert_verifies, move_to
from tests.support.api import Caller, HttpTable, ok
from tests.support.database import with_parameters
from tests.support.own_postgres import OwnPostgres, sql
from tests.support.servers import Process, croupier


def test_a_backup_restored_into_a_new_database_verifies_and_plays_on(tmp_path):
    programs, dump = find_binaries(Account.for_cluster(None)), tmp_path / "croupier.dump"
    # A server of the test's own, because pg_dump must be as new as the server.
    with OwnPostgres(tmp_path / "server") as postgres:
        with Process(postgres.url) as node:
            ended, going = HttpTable(node).play(), HttpTable(node).play(5)
            keys = ok(Caller(node).get("/v1/keys"))
            subprocess.run(
                [programs / "pg_dump", "--format=custom", "--file", dump, postgres.url], check=True
            )
            shutil.copytree(node.data_dir / "keys", tmp_path / "restored" / "keys")
            too_late = going.move()["receipt"]
            going.receipts.remove(too_late)

        sql(postgres.url, "CREATE DATABASE restored")
        url = with_parameters(postgres.url, dbname="restored")
        restore = [programs / "pg_restore", "--single-transaction", "--no-owner", "--dbname", url, dump]
        subprocess.run(restore, check=True)

        rebuilt = croupier("rebuild", "--database-url", url)
        assert rebuilt.returncode == 0, rebuilt.stderr
        assert sql(url, "SELECT count(*) FROM pg_trigger WHERE tgrelid = 'events'::regclass") == [(2,)]
        with Process(url, tmp_path / "restored") as node:
            assert ok(Caller(node).get("/v1/keys")) == keys
            assert_verifies(move_to(ended, node))
            assert_verifies(move_to(going, node).play())
            export = ok(Caller(node).get(f"{going.path}/export"))

    # The move that came after the backup is gone, and its receipt shows that the log has forked.
    for name, document in {"export": export, "keys": keys, "receipt": too_late}.items():
        (tmp_path / name).write_text(json.dumps(document))
    verify = ["verify", tmp_path / "export", "--keys", tmp_path / "keys"]
    assert croupier(*verify).returncode == 0
    assert croupier(*verify, "--receipt", tmp_path / "receipt").returncode == 1
