"""One run: play, strike, let the games end, check."""

import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tests.faults import checker
from tests.faults.clients import GaveUp, Network, Table
from tests.faults.feed import FeedReader, Host
from tests.faults.rig import FAULTS, two_nodes
from tests.support.servers import CROUPIER, wait_until

_MOVES_BETWEEN_FAULTS = 5


@dataclass
class Outcome:
    struck: Counter
    tables: list
    milestones: int
    retries: int
    findings: list
    seconds: float

    def __str__(self):
        streams = [stream for table in self.tables for stream in table.streams]
        return "\n".join(
            [
                f"{self.struck.total()} faults struck in {self.seconds:.0f} s:",
                *(f"  {count:4} {name.replace('_', ' ')}" for name, count in sorted(self.struck.items())),
                f"{len(self.tables)} games, {sum(len(t.moves) for t in self.tables)} acknowledged moves, "
                f"{sum(len(t.receipts) for t in self.tables)} receipts, {len(streams)} streams with "
                f"{sum(len(s.events) for s in streams)} events, {self.milestones} milestones, "
                f"{self.retries} retries.",
                *self.findings,
                f"FAILED: {len(self.findings)} findings."
                if self.findings
                else "Every acknowledged move is in its log once, every stream adds up to its log, "
                "the feed told each milestone once, every export verifies against the receipts, "
                "and every game has ended.",
            ]
        )


class _Crowd:
    """Keeps `at_once` games going until it is told to finish."""

    def __init__(self, network, seed, at_once):
        self.tables = []
        self.failures = []
        self._network, self._seed = network, seed
        self._numbers = itertools.count()
        self._finishing = threading.Event()
        self.host = Host(network)
        self.feed_readers = [FeedReader(network, None, wait=1), FeedReader(network, self.host.token, wait=0)]
        others = [self.host.churn, self.host.churn, *(reader.follow for reader in self.feed_readers)]
        self._players = [threading.Thread(target=self._play, daemon=True) for _ in range(at_once)]
        self._threads = self._players + [
            threading.Thread(target=self._keep_up, args=[work], daemon=True) for work in others
        ]
        for thread in self._threads:
            thread.start()

    def await_moves(self, more):
        goal = self._moves() + more
        wait_until(lambda: self._moves() >= goal or not any(t.is_alive() for t in self._players))

    def finish(self):
        self._finishing.set()
        for thread in self._threads:
            thread.join()

    def _moves(self):
        return sum(len(table.moves) for table in self.tables)

    def _keep_up(self, work):
        try:
            work(self._finishing)
        except Exception as error:
            self.failures.append(f"a client of the feed gave up: {error!r}")

    def _play(self):
        while not self._finishing.is_set():
            try:
                table = Table(self._network, self._seed, next(self._numbers))
                self.tables.append(table)
                with ThreadPoolExecutor() as pool:
                    followers = [pool.submit(stream.follow) for stream in table.streams]
                    try:
                        table.play(self._finishing)
                    except BaseException:
                        self._network.abandoned.set()  # or its streams would wait for ever
                        raise
                    for follower in followers:
                        follower.result()
            except Exception as error:
                self.failures.append(
                    f"a client gave up: {error if isinstance(error, GaveUp) else repr(error)}"
                )
                if self._network.abandoned.is_set():
                    return


def run(faults, seed, tables, kinds=FAULTS, command=CROUPIER, progress=lambda line: None, on_citus=False):
    """The seed fixes the faults, their order and their targets. Where exactly each falls is up to timing."""
    began, rng, struck = time.monotonic(), random.Random(seed), Counter()
    plan = list(itertools.islice(itertools.cycle(kinds), faults))
    rng.shuffle(plan)
    with two_nodes(command, on_citus) as nodes:
        urls = [node.url for node in nodes]
        network, calm = Network(urls), Network(urls)
        with network.http, calm.http:
            crowd = _Crowd(network, seed, tables)
            try:
                for number, fault in enumerate(plan, 1):
                    crowd.await_moves(_MOVES_BETWEEN_FAULTS)
                    if network.abandoned.is_set():
                        break
                    time.sleep(rng.uniform(0, 0.1))
                    fault(rng.choice(nodes), rng)
                    struck[fault.__name__] += 1
                    progress(f"{number}/{faults} {fault.__name__.replace('_', ' ')}")
            except BaseException:
                network.abandoned.set()
                raise
            finally:
                crowd.finish()
            findings = [*crowd.failures]
            try:
                findings.extend(checker.findings(calm, crowd.tables, crowd.host, crowd.feed_readers))
            except GaveUp as error:  # What the clients met before is most likely its cause.
                findings.append(f"the checker gave up: {error}")
        findings += [
            f"a node logged an error: {line}"
            for node in nodes
            for line in node.process.output.splitlines()
            if '"level":"error"' in line
        ]
    milestones = len(crowd.feed_readers[-1].items)
    return Outcome(struck, crowd.tables, milestones, len(network.retries), findings, time.monotonic() - began)
