"""Several nodes, and the checks that their tests share."""

from contextlib import ExitStack, closing, contextmanager

from tests.support.api import ok


@contextmanager
def started_together(*processes):
    with ExitStack() as stack:
        for process in processes:
            stack.enter_context(closing(process)).start(wait=False)
        yield [process.wait_until_serving() for process in processes]


def move_to(table, node):
    table.players = [player.at(node) for player in table.players]
    return table


def read_up_to(stream, seq):
    """The events that a stream gives until it has reached event `seq`."""
    events = []
    for message in stream:
        assert message is not None, f"a heartbeat came before event {seq}"
        events += message["events"]
        if message["game"]["seq"] >= seq:
            return events
    raise AssertionError(f"the stream closed before event {seq}")


def play_across(table, nodes, moves=None):
    """Sends each move to a random node, and awaits its events on a stream from the next."""
    with ExitStack() as stack:
        first, viewer = table.game()["seq"], table.players[0]
        streams = [stack.enter_context(viewer.at(node).stream(table.id)) for node in nodes]
        heard = [read_up_to(stream, first) for stream in streams]
        last = first
        while moves != 0:
            chosen = table.rng.randrange(len(nodes))
            if (reply := move_to(table, nodes[chosen]).move()) is None:
                break
            last, other = reply["game"]["seq"], (chosen + 1) % len(nodes)
            heard[other] += read_up_to(streams[other], last)
            moves = moves and moves - 1
        log = viewer.all(f"{table.path}/events")[first:last]
        assert log
        for stream, events in zip(streams, heard, strict=True):
            assert events + (read_up_to(stream, last) if len(events) < len(log) else []) == log


def assert_verifies(table):
    export = ok(table.players[0].get(f"{table.path}/export"))
    report = ok(table.players[0].post("/v1/audits", {"export": export, "receipts": table.receipts}))
    assert report["valid"], report
