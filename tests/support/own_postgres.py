"""A PostgreSQL of a test's own, to stop, freeze, crash and starve."""

import os
import resource
import signal
from contextlib import contextmanager, suppress

import psutil

from service.db.private_postgres import PrivatePostgres
from tests.support.database import sql
from tests.support.servers import wait_until


def stop_wal_writer(url):
    """From now on, only a commit that waits for the disk gets there."""
    query = "SELECT pid, wait_event FROM pg_stat_activity WHERE backend_type = 'walwriter'"
    [(pid, _)] = sql(url, query)

    def stopped_while_idle():  # One that is stopped in mid-write holds a lock that every commit needs.
        os.kill(pid, signal.SIGSTOP)
        if not (idle := sql(url, query) == [(pid, "WalWriterMain")]):
            os.kill(pid, signal.SIGCONT)
        return idle

    wait_until(stopped_while_idle)


class OwnPostgres(PrivatePostgres):
    _limited = False

    def stop(self):
        self._cluster.stop()

    def crash(self):
        """Kills every process at once, so that whatever lay only in memory is lost."""
        _signal(self._freeze(), signal.SIGKILL)

    @contextmanager
    def frozen(self):
        processes = self._freeze()
        try:
            yield
        finally:
            _signal(processes, signal.SIGCONT)

    def restart(self, largest_file=None):
        """With `largest_file`, no file can be written past so many bytes, as on a full disk."""
        if self._limited and self._cluster.is_running() and (pid := self.pid):
            _signal([pid], signal.SIGQUIT)  # With no room for a checkpoint, a clean stop may never end.
        self.stop()
        self._limited = largest_file is not None
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file or usual[0], usual[1]))
        try:
            self.ensure_running()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    def _freeze(self):
        postmaster = psutil.Process(self.pid)
        postmaster.suspend()  # first, so that it starts no more
        wait_until(lambda: postmaster.status() == psutil.STATUS_STOPPED)
        processes = [postmaster.pid, *(child.pid for child in postmaster.children())]
        _signal(processes, signal.SIGSTOP)
        return processes


def _signal(processes, number):
    for pid in processes:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
