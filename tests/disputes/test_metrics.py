import asyncio
from concurrent.futures import ThreadPoolExecutor

from service.errors import overloaded
from service.features.monitoring import queries, service
from tests import third_game
from tests.disputes.house import dispute, node_on, short_game, withdraw
from tests.support.api import ok, scrape
from tests.support.play import CREATED_AT
from tests.support.servers import wait_until


def test_every_node_counts_the_games_and_the_open_disputes(database_url, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "_PAUSE_FACTOR", 1)
    now = [CREATED_AT]
    one, other = (node_on(database_url, tmp_path, lambda: now[0]) for _ in range(2))

    def await_figures(games, open_disputes, age):
        statuses = zip(("waiting", "playing", "finished", "cancelled"), games, strict=True)
        due = {f'croupier_games{{status="{status}"}} {count}.0' for status, count in statuses}
        due |= {f"croupier_open_disputes {open_disputes}.0", f"croupier_oldest_open_dispute_seconds {age}.0"}
        wait_until(lambda: all(due <= set(scrape(node).splitlines()) for node in (one, other)))

    with third_game.registered(), one, other:
        assert 'croupier_games{status="cancelled"} 0.0' in scrape(one)
        short_game(one, seated=0), short_game(other, private=True), short_game(one)
        table = short_game(other).play()
        first = ok(dispute(table, 1), 201)
        now[0] += 2000
        second = ok(dispute(table, 2), 201)
        now[0] += 3000
        await_figures([1, 2, 1, 0], 2, 5)
        ok(withdraw(table.players[0], first))
        await_figures([1, 2, 1, 0], 1, 3)
        ok(withdraw(table.players[0], second))
        await_figures([1, 2, 1, 0], 0, 0)


def test_scrapes_share_one_slow_count_and_outlive_its_failure(node, monkeypatch):
    counts = []

    async def slow_and_failing(_):
        counts.append(1)
        await asyncio.sleep(1.5)
        raise overloaded()

    monkeypatch.setattr(queries, "count", slow_and_failing)
    with ThreadPoolExecutor(4) as pool:
        scrapes = list(pool.map(lambda _: scrape(node), range(12)))
    assert len(counts) == 1
    assert all("croupier_streams" in text and "croupier_open_disputes" not in text for text in scrapes)
