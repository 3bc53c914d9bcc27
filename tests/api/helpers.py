"""What the tests of the API's behaviour share."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Barrier
from unittest.mock import patch

import rfc8785
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from prometheus_client.parser import text_string_to_metric_families

from domain import registry
from service.db.database import Database
from service.features.accounts import service as accounts
from tests.support.api import Caller, HttpTable, ok, register, scrape
from tests.support.servers import PATIENCE, wait_until

DAY = 86_400


class Clock:
    """Stands still until it is moved."""

    def __init__(self):
        self.now = 1_800_000_000_000

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += round(seconds * 1000)


def together(calls):
    """The results of calls that all start at the same moment."""
    start = Barrier(len(calls))

    def run(call):
        start.wait(PATIENCE)
        return call()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


@contextmanager
def meanwhile(call, *arguments, **options):
    """Yields the future of a call in another thread."""
    threads = ThreadPoolExecutor(1)
    try:
        yield threads.submit(call, *arguments, **options)
    finally:
        threads.shutdown(wait=False)


@contextmanager
def playable(ruleset):
    """Register it before the node starts."""
    with patch.dict(registry._versions):
        registry.register(ruleset)
        yield


def new_auditor(server, name="Auditor"):
    """Like `croupier auditor add`, without the time that a process takes to start."""

    async def add():
        async with Database(server.database_url, size=1) as database:
            return await accounts.register(database, name, "auditor")

    auditor_id, token = asyncio.run(add())
    return Caller(server, token, auditor_id)


def new_game(player, **body):
    return ok(player.post("/v1/games", {"ruleset": "manni"} | body), 201)


def bots_only(server, ruleset="manni", level="random", **settings):
    """A game in which nobody sits, and a call that fills it with bots."""
    table = HttpTable(server, ruleset, seated=0, **settings)
    return table, lambda: ok(table.players[0].post(f"{table.path}/bots", {"level": level}))


def log_of(table, caller=None):
    return (caller or table.players[0]).all(f"{table.path}/events", limit=1000)


def ended(table):
    """The game, once it has ended."""
    return wait_until(lambda: (game := table.game())["status"] in ("finished", "cancelled") and game)


def events_of(messages):
    return [event for message in messages if message for event in message["events"]]


def first(messages):
    """The next message that is no heartbeat."""
    return next(message for message in messages if message)


def verify_receipt(server, receipt):
    """Checks the signature as a client would: with /v1/keys, and none of the project's code."""
    [key] = [key for key in Caller(server).all("/v1/keys") if key["id"] == receipt["key_id"]]
    signed = rfc8785.dumps({name: value for name, value in receipt.items() if name != "signature"})
    public = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key["public_key"]))
    public.verify(bytes.fromhex(receipt["signature"]), signed)


def metric(server, name, **labels):
    """The sum of the samples that have this name and these labels."""
    lines = [line for line in scrape(server).splitlines() if line.startswith(name)]  # The parser is slow.
    families = text_string_to_metric_families("\n".join(lines))
    samples = (sample for family in families for sample in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())


def watchers(server):
    """How many streams and long polls an `InThread` node holds."""
    hub = server.app.state.node.hub
    return sum(len(channel.watchers) for channel in [*hub.channels.values(), hub._no_game])


def timers_have_looked(server):
    """Returns once the node has looked for what is due now and has dealt with it, so that a test can say
    that nothing happened."""
    timers = server.app.state.node.timers
    with patch.object(timers.uptime, "on_success", wraps=timers.uptime.on_success) as polled:
        # The first may have begun earlier, a bot's turn takes two, and the last shows that those are over.
        wait_until(lambda: polled.call_count >= 4)
    wait_until(lambda: not timers._queue.ids())


def raw_request(caller, line, *headers, receive_buffer=None):
    """A socket on which a request's head has been sent, and nothing more."""
    connection = socket.socket()
    connection.settimeout(PATIENCE)
    if receive_buffer:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    connection.connect(("127.0.0.1", caller.server.port))
    headers += (f"Authorization: Bearer {caller.token}",) if caller.token else ()
    connection.sendall("\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode())
    return connection


def players(server, count):
    return [register(server) for _ in range(count)]
