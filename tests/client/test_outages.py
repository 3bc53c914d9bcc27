"""Lost replies, busy servers, broken streams, and `kill -9` of either side."""

import os
import re
import subprocess
import sys
import threading
import time
from email.utils import formatdate

import pytest

from croupier_client import CroupierError, Unreachable
from tests.client.helpers import (
    BIDS,
    ENV,
    SHORT_MANNI,
    answer,
    assert_proved,
    recorded,
    reply,
    running,
)
from tests.support.api import Caller, ok, register
from tests.support.lost_replies import WRITES, losing_replies
from tests.support.servers import PATIENCE, Process, wait_until

STREAM = rb"GET \S+/stream"
PLAY = """
import sys
from croupier_client import Bot
with Bot(sys.argv[1], lambda view, legal: legal[0], name="bot", folder=sys.argv[2]) as bot:
    bot.play()
"""


def test_it_plays_on_through_lost_replies(house, proxy, new_bot):
    traps = losing_replies(proxy, *WRITES, rb"POST /v1/players ", rb"GET /v1/keys", rb"GET /v1/games/")
    bot = new_bot(proxy)
    bot.open_table(**BIDS | {"options": {"rounds": 6}})
    [game] = bot.play()

    assert [number for number, trap in enumerate(traps) if not trap.sprung.is_set()] == []
    assert [each["id"] for each in Caller(house).all("/v1/games", created_by=bot.player_id)] == [game.id]
    assert_proved(bot, game.id)


def test_it_waits_for_as_long_as_retry_after_says(proxy, new_bot):
    answer(proxy, rb"POST", reply(429, {"code": "too_many_requests", "detail": "Wait."}, retry_after=1))
    began = time.monotonic()
    bot = new_bot(proxy)
    assert time.monotonic() - began >= 1

    for later in (3600, formatdate(time.time() + 3600, usegmt=True)):
        answer(proxy, rb"POST", reply(503, {"code": "overloaded", "detail": "\x1b[2J"}, retry_after=later))
        with pytest.raises(Unreachable, match=r"overloaded: \\x1b\[2J") as error:
            bot.open_table(**BIDS)
        assert 3500 < error.value.retry_after < 3601


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        (reply(200, "Welcome"), "is no Croupier"),
        (reply(200, {"id": 1}), "no PlayerWithToken"),
        (reply(308, "", location="/elsewhere"), "points to /elsewhere"),
    ],
)
def test_another_kind_of_server_is_named_as_such(proxy, new_bot, said, cause):
    answer(proxy, rb"POST", said)
    with pytest.raises(CroupierError, match=cause):
        new_bot(proxy)


def test_the_stream_resumes_skips_what_is_unknown_and_outlives_its_cursor(house, proxy, new_bot):
    streams, heard = recorded(proxy, STREAM), []
    proxy.on_answer(lambda _, chunk: heard.extend(re.findall(rb"(?m)^id: (.*)", chunk)), act=None)
    later = b'id: lost\ndata: {"type": "eclipse"}\n\nid: cut short\n'
    answer(proxy, STREAM, b"HTTP/1.1 200 \r\nconnection: close\r\n\r\n" + later)
    bot, host = new_bot(proxy), register(house)
    path = f"/v1/games/{bot.open_table(**BIDS, bots=None).id}"
    with running(bot, bot.play) as outcome:
        wait_until(lambda: heard)
        proxy.on_answer(lambda _, chunk: b"data: " in chunk)
        ok(host.post(f"{path}/seats"))
        wait_until(lambda: len(streams) == 4)
        wait_until(lambda: ok(host.get(path))["turn"])
        ok(host.post(f"{path}/resignation"))
        assert outcome.result(PATIENCE)[0].result.winners == (0,)

    resumed = [re.findall(rb"Last-Event-ID: (.*)\r", request) for request in streams]
    assert resumed[:3] == [[], [b"lost"], []]
    assert resumed[3][0] in heard


def test_it_survives_kill_9_of_the_node_for_longer_than_its_patience(database_url, new_bot, caplog):
    killed = threading.Event()

    def choose(view, legal):
        if len(view.hand) == 6 and not killed.is_set():
            killed.set()
            os.kill(node.pid, 9)
        return legal[0]

    with Process(database_url) as node:
        bot = new_bot(node, choose, patience=0.2)
        opened = [bot.open_table("manni", **SHORT_MANNI) for _ in range(2)]
        with running(bot, bot.play) as outcome:
            wait_until(lambda: not node.running)
            node.start()
            assert len(outcome.result(PATIENCE)) == 2
        for game in opened:
            assert_proved(bot, game.id)
    assert "Trying again" in caplog.text


def test_it_survives_its_own_kill_9_with_one_reveal_and_every_receipt(proxy, new_bot, tmp_path):
    reveals = recorded(proxy, rb"PUT \S+/seed")
    with new_bot(proxy) as bot:
        game = bot.open_table(**BIDS)

    def kill(link, _):
        process.kill()
        link.cut()

    for set_trap, request in (
        (proxy.on_request, rb"(?s)PUT \S+/seed.*}"),
        (proxy.on_answer, rb"PUT \S+/moves/3"),
    ):
        set_trap(lambda link, _, request=request: re.match(request, link.request), kill)
        process = subprocess.Popen(
            [sys.executable, "-c", PLAY, proxy.url, tmp_path / "bot"], env=os.environ | ENV
        )
        assert process.wait(PATIENCE) == -9
    with (tmp_path / "bot/open" / game.id / "receipts.jsonl").open("a") as receipts:
        receipts.write('{"format": "croupier-rec')  # As after a power cut.

    bot = new_bot(proxy)
    assert [each.id for each in bot.play()] == [game.id]
    assert_proved(bot, game.id)
    assert len(reveals) == 2
    assert len(set(reveals)) == 1
