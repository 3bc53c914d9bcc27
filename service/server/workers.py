"""Several serving processes on one socket. Each is a whole node, and shares only the database."""

import logging
import multiprocessing
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from service import logs
from service.server.signals import on_stop_signal
from service.settings import Settings
from service.startup_error import StartupError

METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
STOP_SECONDS = 20
"""Longer than a worker's own bound on its shutdown."""
REPLACE_SECONDS = 0.5
"""The pause before a replacement, so that a worker which cannot start does not spin."""

log = logging.getLogger("croupier.workers")
_spawn = multiprocessing.get_context("spawn")  # a fork would inherit the private PostgreSQL's locks


def serve_in_workers(
    count: int, settings: Settings, listener: socket.socket, log_level: str, on_ready: Callable[[], object]
) -> None:
    """Keeps `count` workers serving until a signal asks them to stop."""
    stop_signals: list[int] = []
    readiness, report_ready = _spawn.Pipe(duplex=False)
    workers: list[BaseProcess] = []

    def start_worker() -> None:
        worker = _spawn.Process(target=_work, args=(settings, listener, log_level, report_ready))
        worker.start()
        workers.append(worker)

    with (
        tempfile.TemporaryDirectory(prefix="croupier-metrics-") as metrics,
        on_stop_signal(stop_signals.append),
    ):
        os.environ[METRICS_FOLDER] = metrics
        from prometheus_client.multiprocess import mark_process_dead  # it reads the variable on import

        ready = 0
        try:
            while not stop_signals:
                while len(workers) < count:
                    start_worker()
                if readiness in wait([readiness, *(worker.sentinel for worker in workers)], timeout=0.1):
                    log.info("Worker %d is serving.", readiness.recv())
                    ready += 1
                    if ready == count:
                        on_ready()
                for worker in [worker for worker in workers if not (worker.is_alive() or stop_signals)]:
                    if ready < count:
                        raise StartupError("A worker could not start. The log above says why.")
                    log.warning("Worker %s ended with status %s. Replacing it.", worker.pid, worker.exitcode)
                    workers.remove(worker)
                    mark_process_dead(worker.pid, metrics)  # type: ignore[no-untyped-call]
                    time.sleep(REPLACE_SECONDS)
        finally:
            listener.close()
            _stop(workers)


def _stop(workers: list[BaseProcess]) -> None:
    for worker in workers:
        worker.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for worker in workers:
        worker.join(max(0, deadline - time.monotonic()))
        worker.kill()
        worker.join()


def _work(settings: Settings, listener: socket.socket, log_level: str, report_ready: Connection) -> None:
    logs.configure(log_level)
    orphaned = threading.Event()
    with on_stop_signal(lambda _: sys.exit()):
        threading.Thread(target=_end_with_parent, args=[orphaned], daemon=True).start()
        from service.server.single import serve_here  # the parent has no use for the application

        try:
            serve_here(settings, listener, lambda: report_ready.send(os.getpid()))
        except StartupError:
            sys.exit(1)
        finally:
            if orphaned.is_set():
                shutil.rmtree(os.environ[METRICS_FOLDER], ignore_errors=True)


def _end_with_parent(orphaned: threading.Event) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    orphaned.set()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_SECONDS)
    os._exit(1)
