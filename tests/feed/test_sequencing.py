"""The store's part: each milestone gets one position, and a page costs what it holds."""

import asyncio
import random
from contextlib import suppress

import pytest

from domain.game.log_format.commands import CancelGame
from service.db.database import Database
from service.eventstore import feed_queries as feed
from service.eventstore import sequencing
from service.eventstore.feed import Feed
from service.eventstore.feed_queries import ALL, DISPUTES, PUBLIC, START, Topic
from tests.store.logs import CREATOR, after, commit, opening, sitting
from tests.support.database import sql

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def database(database_url):
    async with Database(database_url, size=8) as pool:
        yield pool


async def test_followers_miss_nothing_while_appends_and_sequencers_race(database):
    rng, expected, writing = random.Random(1), [], True
    nodes = [Feed(database) for _ in range(3)]

    async def write():
        for _ in range(8):
            games = [opening() for _ in range(rng.choice([1, 3, 70]))]
            await commit(database, *games)
            await commit(database, *(after(game, CancelGame(CREATOR)) for game in games))
            expected.extend((game.game_id, seq) for game in games for seq in (1, 2))

    async def keep(node):
        while writing:
            await node.present()

    async def follow(node, topic, limit):
        heard, woken = [], asyncio.Event()
        with node.follow([topic], START, woken.set) as follower:
            while writing or len(heard) < len(expected):
                woken.clear()
                if entries := await follower.take(limit):
                    heard += entries
                else:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(woken.wait(), 0.1)
        return heard

    keepers = asyncio.gather(*map(keep, nodes))
    followers = asyncio.gather(*map(follow, nodes, [ALL, PUBLIC, Topic("member", CREATOR)], [7, 1000, 50]))
    await asyncio.gather(write(), write(), write())
    writing = False
    await keepers
    for node in nodes:
        await node.present()
    first, *others = await asyncio.wait_for(followers, 20)

    assert others == [first, first]
    assert [entry.number for entry in first] == list(range(1, len(expected) + 1))
    by_game = sorted(((entry.game_id, entry.seq) for entry in first), key=lambda pair: pair[0])
    assert by_game == sorted(expected)


async def test_an_append_that_loses_its_race_leaves_no_milestone(database):
    game = opening()
    await commit(database, game)
    await commit(database, after(game, sitting()))

    assert await commit(database, after(game, CancelGame(CREATOR))) == [False]

    await sequencing.sequence_batch(database)
    assert await database.read("SELECT type FROM feed") == [("game_created",)]
    assert await database.read("SELECT type FROM outbox") == []


async def test_an_idle_feed_writes_nothing(database):
    await commit(database, opening())
    node = Feed(database)
    await node.present()
    locker = "SELECT xmax::text FROM feed_control"
    before = await database.read(locker)

    await node.present()

    assert await database.read(locker) == before


class Explained:
    """A database that counts the pages which its reads touch."""

    def __init__(self, database):
        self._database, self.in_groups, self.pages = database, database.in_groups, 0

    async def read(self, statement, *parameters, games=()):
        [(plan,)] = await self._database.read(
            f"EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) {statement}", *parameters
        )
        self.pages += plan[0]["Plan"]["Shared Hit Blocks"] + plan[0]["Plan"]["Shared Read Blocks"]
        return await self._database.read(statement, *parameters)

    scan = read


async def test_a_page_reads_no_more_behind_many_private_games(database, database_url):
    sql(
        database_url,
        """INSERT INTO feed SELECT n, now(), md5(n::text)::uuid, 1, 'game_created', n, NULL, 'manni',
               CASE WHEN n <= 30000 THEN sha256(n::text::bytea) END FROM generate_series(1, 40000) n;
           INSERT INTO feed_members SELECT md5((place / 10000)::text)::uuid, place, game_id FROM feed;
           INSERT INTO memberships SELECT game_id, player_id, 'waiting', 0 FROM feed_members;
           ANALYZE""",
    )
    [(regular,)] = sql(database_url, "SELECT md5('2')::uuid::text")
    [(whole_feed,)] = sql(database_url, "SELECT relpages FROM pg_class WHERE relname = 'feed'")
    for topics, found in (
        ([ALL], 5),
        ([PUBLIC], 5),
        ([PUBLIC, Topic("member", regular), Topic("invite", b"wrong")], 5),
        ([Topic("member", CREATOR), DISPUTES], 0),
    ):
        counted = Explained(database)
        end = await feed.end(counted)

        assert len(await feed.read(counted, topics, 0, end.number, 5)) == found
        assert counted.pages < 100 < whole_feed / 4, topics
