"""A stranger's document is verified in a bounded process of its own, which never outlives the request."""

import json
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from unittest.mock import patch

import psutil
import pytest

from domain.audit import document
from service.compute import pool
from service.features.audits import queue
from service.settings import Limits
from tests.api.helpers import meanwhile, players, raw_request
from tests.disputes.house import node_on
from tests.support.api import Caller, HttpTable, ok, problem
from tests.support.servers import PATIENCE, ROOT, Process, wait_until


@pytest.fixture(scope="module")
def node(new_database, tmp_path_factory):
    """In this process, so that a test can patch it."""
    with node_on(new_database(), tmp_path_factory.mktemp("data")) as running:
        yield running


def short_export(server):
    table = HttpTable(server, seated=1)
    ok(table.players[0].post(f"{table.path}/cancellation"))
    return {"export": ok(table.players[0].get(f"{table.path}/export"))}


def audit_process(server):
    def found():
        below = psutil.Process(server.pid).children(recursive=True)
        return next((one for one in below if "job_runner" in " ".join(one.cmdline())), None)

    return wait_until(found)


def test_the_serving_process_parses_nothing(node, monkeypatch):
    monkeypatch.setattr(document, "_parsed", None)
    assert ok(Caller(node).post("/v1/audits", short_export(node)))["valid"]


@pytest.mark.parametrize(
    ("bound", "value", "cause"),
    [("_ADDRESS_SPACE", 64 * 2**20, "64 MiB of memory"), ("_CPU_SECONDS", 0.01, "0.01 seconds")],
)
def test_a_document_past_a_bound_is_refused_with_the_cause(node, bound, value, cause):
    anyone = Caller(node)
    large = json.dumps({"export": {"events": [[]] * 900_000}}).encode()
    with patch.object(queue, bound, value):
        refusal = problem(anyone.post("/v1/audits", content=large), 400, "unreadable_document")
    assert cause in refusal["detail"]
    assert ok(anyone.post("/v1/audits", short_export(node)))["valid"]


def test_unfinished_uploads_do_not_stop_the_audits_of_others(serve, monkeypatch):
    spooled, new_file = [], tempfile.TemporaryFile
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda **how: spooled.append(new_file(**how)) or spooled[-1]
    )
    server = serve(limits=Limits())
    *hogs, honest = players(server, 4)
    with ExitStack() as held:
        for hog in hogs * 2:
            held.enter_context(raw_request(hog, "POST /v1/audits", "Content-Length: 1000000")).sendall(b"{")
        wait_until(lambda: len(spooled) == 6)
        assert ok(honest.post("/v1/audits", short_export(server)))["valid"]
    wait_until(lambda: all(file.closed for file in spooled))


@pytest.mark.parametrize(("workers", "in_time"), [(1, True), (2, False)])
def test_sigterm_during_an_audit_gives_the_answer_or_503_and_leaves_nothing(
    database_url, tmp_path, workers, in_time
):
    with Process(database_url, flags=["--workers", workers], env={"TMPDIR": str(tmp_path)}) as server:
        with meanwhile(Caller(server).post, "/v1/audits", short_export(server)) as reply:
            child = audit_process(server)
            child.suspend()
            with meanwhile(server.stop) as status:
                if in_time:
                    wait_until(lambda: not listens(server))
                    child.resume()
                    assert ok(reply.result(PATIENCE))["valid"]
                else:
                    problem(reply.result(PATIENCE), 503, "shutting_down")
                assert status.result(PATIENCE) == 0
        assert not child.is_running()
        assert not list(tmp_path.iterdir())
        assert "Traceback" not in server.output


def test_an_audit_whose_process_is_ended_gives_503(server):
    """As when a service manager signals every process of the service."""
    with meanwhile(Caller(server).post, "/v1/audits", short_export(server)) as reply:
        audit_process(server).send_signal(signal.SIGTERM)
        problem(reply.result(PATIENCE), 503)


class Loads:
    """Stands in for a program's own ruleset. The child runs this code as it loads it."""

    def __init__(self, code):
        self.code = code

    def __reduce__(self):
        return exec, (self.code,)


@pytest.mark.parametrize(
    ("code", "seconds", "status", "logged"),
    [("1 / 0", PATIENCE, 500, "ZeroDivisionError"), ("import time; time.sleep(600)", 0.2, 503, "Timeout")],
)
def test_a_verifier_that_fails_or_hangs_is_logged_and_leaves_nothing(
    node, monkeypatch, caplog, code, seconds, status, logged
):
    monkeypatch.setattr(pool, "pickled_rulesets", lambda: [pickle.dumps(Loads(code))])
    monkeypatch.setattr(queue, "_WAIT_SECONDS", seconds)
    before = set(psutil.Process().children())
    problem(Caller(node).post("/v1/audits", {"export": {}}), status)
    assert logged in caplog.text
    wait_until(lambda: set(psutil.Process().children()) <= before)


def test_an_audit_ends_with_a_parent_that_is_killed(tmp_path):
    began = tmp_path / "began"
    hangs = pickle.dumps(Loads(f"import time; open({str(began)!r}, 'w'); time.sleep(600)"))
    program = f"""
import asyncio
from service.compute import pool
from service.features.audits.queue import AuditQueue

async def upload():
    yield b""

pool.pickled_rulesets = lambda: [{hangs!r}]
asyncio.run(AuditQueue(pool.ProcessPool(), None).verify("anyone", upload(), []))
"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=ROOT) as serving:
        try:
            wait_until(began.exists)
            [child] = psutil.Process(serving.pid).children()
        finally:
            serving.kill()
    try:
        wait_until(lambda: has_ended(child))
    finally:
        with suppress(psutil.NoSuchProcess):
            child.kill()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def listens(server):
    return any(one.status == psutil.CONN_LISTEN for one in psutil.Process(server.pid).net_connections())
