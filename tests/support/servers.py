"""Real servers on free loopback ports: in a process of their own, or in a thread of the test's."""

import asyncio
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from service.db.private_postgres import PrivatePostgres
from tests.support.forking import Fork, can_fork

ROOT = Path(__file__).resolve().parents[2]
CROUPIER = (sys.executable, "-m", "service")
PATIENCE = 60
METRICS_TOKEN = "the-tests-metrics-token"
"""Opens /metrics on every server here."""


def wait_until(condition, seconds=PATIENCE):
    """Returns the first true value of `condition()`."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"still not so after {seconds} seconds"
        time.sleep(min(0.02 + waited / 10, 0.2))  # Each look takes CPU from whatever is awaited.
    return value


def croupier(*arguments, env=None, cwd=ROOT, input="", **options):
    """Runs a command to its end, and returns it with its output as text."""
    arguments, env = list(map(str, arguments)), env or {}
    if options or not can_fork(arguments, env):
        options = {"capture_output": True, "text": True, "timeout": PATIENCE * 2} | options
        return subprocess.run([*CROUPIER, *arguments], env=os.environ | env, cwd=cwd, input=input, **options)
    with tempfile.TemporaryDirectory() as folder:
        stdin, stdout, stderr = (Path(folder, name) for name in ("stdin", "stdout", "stderr"))
        stdin.write_text(input)
        fork = Fork(arguments, stdin, stdout, stderr, cwd, os.environ | env)
        try:
            status = fork.wait(PATIENCE * 2)
        finally:
            fork.send_signal(signal.SIGKILL)
        return subprocess.CompletedProcess(arguments, status, stdout.read_text(), stderr.read_text())


class Process:
    """`croupier serve`. Use it in `with`, or call `start` and `close`.

    Without `database_url` it runs its private PostgreSQL. Without `data_dir` it gets a temporary one.
    `flags` are further arguments. After `stop` or `kill`, `start` serves on the same port again.
    """

    def __init__(
        self,
        database_url=None,
        data_dir=None,
        *,
        flags=(),
        rate_limit=False,
        env=None,
        command=CROUPIER,
        cwd=ROOT,
    ):
        self._scratch = Path(tempfile.mkdtemp(prefix="croupier-test-"))
        self.database_url = database_url
        self.data_dir = Path(data_dir or self._scratch / "data")
        self.port = 0
        self._command = tuple(command)
        self._arguments = ["serve", "--data-dir", str(self.data_dir), *map(str, flags)]
        self._arguments += [] if rate_limit else ["--no-rate-limit"]
        self._arguments += ["--database-url", database_url] if database_url else []
        self._env = {"CROUPIER_METRICS_TOKEN": METRICS_TOKEN} | (env or {})
        self._cwd = cwd
        self._process = None
        self._log = self._scratch / "output"
        self._log.touch()
        self._last_output = None
        self._left_postgres = False

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def pid(self):
        return self._process.pid

    @property
    def output(self):
        """Standard output and error, of every start so far."""
        return self._log.read_text(errors="replace") if self._last_output is None else self._last_output

    @property
    def running(self):
        return self._process is not None and self._process.poll() is None

    def start(self, *, wait=True):
        assert not self.running
        self._earlier_output = len(self.output)
        arguments, env = [*self._arguments, "--port", str(self.port)], os.environ | self._env
        if self._command == CROUPIER and can_fork(arguments, self._env):
            self._process = Fork(arguments, os.devnull, self._log, self._log, self._cwd, env)
        else:
            with self._log.open("ab") as log:
                streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                self._process = subprocess.Popen(
                    [*self._command, *arguments], cwd=self._cwd, env=env, **streams
                )
        return self.wait_until_serving() if wait else self

    def wait_until_serving(self):
        def announced():
            assert self.running, f"the server ended:\n{self.output}"
            return re.search(r"serving at http://127\.0\.0\.1:(\d+)/", self.output[self._earlier_output :])

        self.port = int(wait_until(announced)[1])
        return self

    def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        if self.running:
            self._process.send_signal(how)
            self._process.send_signal(signal.SIGCONT)  # in case a test paused it
        try:
            status = self._process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self.kill()
            raise
        self._left_postgres = status < 0 and not self.database_url
        return status

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self):
        self.stop()
        return self.start()

    def close(self):
        if self._process is not None:
            self.stop()
        if self._left_postgres and self.data_dir.exists():
            with PrivatePostgres(self.data_dir):  # adopts it, and stops it
                pass
        self._last_output = self.output
        shutil.rmtree(self._scratch, ignore_errors=True)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close()
            raise

    def __exit__(self, *_):
        self.close()


class InThread:
    """The same server inside the test's process, for tests that set the time or register a game.

    `clock` gives Unix milliseconds. `app` is the Litestar application, and `loop` its event loop.
    """

    def __init__(self, settings, clock=None):
        self.settings = replace(settings, metrics_token=METRICS_TOKEN)
        self.database_url = settings.database_url
        self.data_dir = settings.data_dir
        self.port = 0
        self._clock = clock

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        from service.app import create_app
        from service.server.http import HttpServer
        from service.server.listener import listen

        ready = threading.Event()

        def on_ready():
            self.loop = asyncio.get_running_loop()
            ready.set()

        def run():
            with listener, suppress(SystemExit):
                self._server.run([listener])

        self.app = create_app(self.settings, **({"clock": self._clock} if self._clock else {}))
        self._server = HttpServer(self.app, self.settings, on_ready)
        listener = listen("127.0.0.1", self.port)
        self.port = listener.getsockname()[1]
        self._thread = threading.Thread(target=run, daemon=True)
        self._thread.start()
        wait_until(lambda: ready.is_set() or not self._thread.is_alive())
        assert ready.is_set(), "the server did not start: see the captured log"
        return self

    def stop(self):
        self._server.stop()
        self._thread.join(PATIENCE)
        assert not self._thread.is_alive(), "the server did not stop"

    def restart(self):
        self.stop()
        return self.start()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
