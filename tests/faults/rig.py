"""Two nodes on one PostgreSQL, with a proxy before and behind each node, and the faults that strike them."""

import os
import signal
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from service.db import schema
from tests.support.own_citus import OwnCitus, is_commit_of, killed, own_citus, table_on
from tests.support.own_postgres import OwnPostgres
from tests.support.proxy import DatabaseProxy, Proxy, is_placing
from tests.support.servers import PATIENCE, Process, wait_until


class Node(NamedTuple):
    process: Process
    front: Proxy
    back: DatabaseProxy
    postgres: OwnPostgres
    citus: OwnCitus | None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.front.port}"


@contextmanager
def two_nodes(command, on_citus=False):
    with ExitStack() as stack:
        if citus := stack.enter_context(own_citus()) if on_citus else None:
            postgres = citus.coordinator
            schema.migrate(citus.url)
            schema.distribute(citus.url)
        else:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="croupier-faults-")))
            postgres = stack.enter_context(OwnPostgres(folder))
        backs = [stack.enter_context(DatabaseProxy(postgres.url)) for _ in range(2)]
        flags = ["--heartbeat-seconds", 0.5, "--log-level", "warning"]
        processes = [
            stack.enter_context(closing(Process(back.url, flags=flags, command=command))).start(wait=False)
            for back in backs
        ]
        fronts = [stack.enter_context(Proxy(("127.0.0.1", p.wait_until_serving().port))) for p in processes]
        yield [Node(*parts, postgres, citus) for parts in zip(processes, fronts, backs, strict=True)]


# Each fault returns only once it has struck, and fails the run if it cannot.


def _await(trap):
    assert trap.sprung.wait(PATIENCE), "the fault found nothing to strike"


def kill_node(node, rng):
    assert node.process.running, f"a node ended by itself:\n{node.process.output}"
    node.process.kill()
    node.process.start()


def kill_node_in_mid_transaction(node, rng):
    _await(node.back.in_mid_transaction(node.process.kill))
    node.process.start()


def kill_node_while_placing(node, rng):
    _await(node.back.while_placing(node.process.kill))
    node.process.start()


def crash_postgres(node, rng):
    before = node.postgres.pid
    node.postgres.crash()
    node.postgres.ensure_running()
    assert node.postgres.pid != before


def cut_database_connections(node, rng):
    wait_until(node.back.cut)


def lose_commit_answer(node, rng):
    _await(node.back.lose_commit_answer())


def lose_commit_answer_while_placing(node, rng):
    _await(node.back.lose_commit_answer(after=is_placing))


def lose_listen(node, rng):
    _await(node.back.lose_listen(silently=rng.random() < 0.5))


def pause_node_in_mid_transaction(node, rng):
    pid = node.process.pid
    seconds = rng.uniform(0.5, 3.5)  # either side of the loss of its locks
    _await(node.back.in_mid_transaction(lambda: os.kill(pid, signal.SIGSTOP)))
    time.sleep(seconds)
    os.kill(pid, signal.SIGCONT)


def lose_reply(node, rng):
    def is_to_a_write(link, chunk):
        return chunk.startswith(b"HTTP/1.1 20") and link.request.startswith((b"PUT ", b"POST "))

    _await(node.front.on_answer(is_to_a_write))


def _with_worker_away(away, node, rng):
    """Meanwhile, a game on the other worker must have every request answered at the first try."""
    sick, healthy = rng.sample(node.citus.workers, 2)
    table = wait_until(lambda: _once_recovered(lambda: table_on(healthy, node.citus, node.process)))
    with away(sick):
        until = time.monotonic() + rng.uniform(1, 6)  # either side of the nodes' noticing
        while table.move() and time.monotonic() < until:
            time.sleep(0.2)


def _once_recovered(request):
    with suppress(AssertionError):  # A 503, left over from the fault before.
        return request()


def kill_worker(node, rng):
    _with_worker_away(lambda worker: killed(worker.postgres), node, rng)


def freeze_worker(node, rng):
    _with_worker_away(lambda worker: worker.postgres.frozen(), node, rng)


def kill_worker_in_mid_commit(node, rng):
    """The coordinator's COMMIT, or else the answer to it, is the last that passes."""
    worker = rng.choice(node.citus.workers)
    listen = rng.choice([worker.line.on_request, worker.line.on_answer])
    _await(listen(is_commit_of(b"INSERT INTO public.events"), lambda *_: worker.postgres.crash()))
    worker.postgres.ensure_running()


WORKER_FAULTS = (kill_worker, freeze_worker, kill_worker_in_mid_commit)
FAULTS = (
    kill_node,
    kill_node_in_mid_transaction,
    kill_node_while_placing,
    crash_postgres,
    cut_database_connections,
    lose_commit_answer,
    lose_commit_answer_while_placing,
    lose_listen,
    pause_node_in_mid_transaction,
    lose_reply,
)
