import asyncio
import random
from unittest.mock import patch

import psycopg
import pytest
from msgspec.structs import replace

from domain.game.bots import stand_in_move
from domain.game.log_format.commands import LeaveSeat
from domain.game.log_format.record import decoder
from domain.refusal import Conflict
from service.compute.budget import WorkBudgets
from service.db.database import Database, StatementFailed
from service.errors import NotFound, Unavailable
from service.eventstore import events
from service.eventstore.appends import GroupCommit
from service.eventstore.rebuild import rebuild_game
from tests.store.logs import (
    CommandPath,
    after,
    assert_stored,
    commit,
    creation,
    new_id,
    opening,
    sitting,
    start,
)
from tests.support.database import sql
from tests.support.proxy import DatabaseProxy

pytestmark = pytest.mark.anyio


async def opened(database, count):
    games = [opening() for _ in range(count)]
    assert await commit(database, *games) == [True] * count
    return games


async def test_a_log_reads_back_as_the_very_bytes_appended(database):
    [game] = await opened(database, 1)
    started = after(game, start())

    assert await commit(database, started) == [True]

    await assert_stored(database, game, started)
    assert await events.read(database, game.game_id, 2, 3) == started.transition.entries[:2]


async def test_a_game_is_created_once(database):
    [game] = await opened(database, 1)

    assert await commit(database, opening(game.game_id, seed="11" * 32)) == [False]

    await assert_stored(database, game)


async def test_the_head_check_compares_hashes_and_not_lengths(database):
    [game] = await opened(database, 1)
    stored, forked = after(game, sitting(0)), after(game, sitting(1))
    await commit(database, stored)
    assert stored.transition.head.game.seq == forked.transition.head.game.seq

    assert await commit(database, after(forked, sitting(2))) == [False]

    await assert_stored(database, game, stored)


async def test_a_loser_leaves_no_tail_and_its_neighbours_win(database):
    left, game, right = await opened(database, 3)
    short, long = after(game, sitting()), after(game, start())
    assert len(long.transition.entries) > len(short.transition.entries)
    await commit(database, short)
    neighbours = after(left, start()), after(right, sitting())

    assert await commit(database, neighbours[0], long, neighbours[1]) == [True, False, True]

    await assert_stored(database, game, short)
    await assert_stored(database, left, neighbours[0])
    await assert_stored(database, right, neighbours[1])
    statuses = await database.read("SELECT DISTINCT status FROM memberships WHERE game_id = $1", game.game_id)
    assert statuses == [("waiting",)]


async def test_of_racing_batches_each_game_has_one_winner_and_none_deadlocks(database, rival):
    rng = random.Random(1)
    for _ in range(5):
        games = await opened(database, 12)
        batches = [
            [after(game, rng.choice([sitting, start])()) for game in rng.sample(games, len(games))]
            for _ in range(4)
        ]

        verdicts = await asyncio.gather(
            *(commit(pool, *batch) for pool, batch in zip([database, rival] * 2, batches, strict=True))
        )

        pairs = [pair for both in zip(batches, verdicts, strict=True) for pair in zip(*both, strict=True)]
        for game in games:
            [winner] = [one for one, won in pairs if won and one.game_id == game.game_id]
            await assert_stored(database, game, winner)


async def test_losing_a_race_means_deciding_again(database, rival):
    here, there = CommandPath(database), CommandPath(rival)
    game_id = (await here.referee.create(creation())).game.id
    await there.read(game_id)

    outcomes = await asyncio.gather(
        *(node.submit(game_id, sitting()) for node in [here, there] * 3), return_exceptions=True
    )

    assert sum(isinstance(outcome, Conflict) for outcome in outcomes) == 3
    assert len((await here.read(game_id)).game.player_ids) == 3


def _unstorable(one):
    entries = [replace(entry, seq=events.END + 1) for entry in one.transition.entries]
    return replace(one, transition=replace(one.transition, entries=entries))


def _overlapping(one):
    entries = [replace(entry, seq=entry.seq - 1) for entry in one.transition.entries]
    return replace(one, transition=replace(one.transition, entries=entries))


@pytest.mark.parametrize("spoil", [_unstorable, _overlapping])
async def test_one_bad_command_fails_no_neighbour(database, spoil):
    games = await opened(database, 7)
    wanted = [after(game, sitting()) for game in games]
    commits = GroupCommit(database)

    bad, *others = await asyncio.gather(
        *map(commits.commit, [spoil(wanted[0]), *wanted[1:]]), return_exceptions=True
    )

    assert isinstance(bad, Exception)
    assert [type(names) for names in others] == [dict] * 6
    await assert_stored(database, games[0])
    for game, one in zip(games[1:], wanted[1:], strict=True):
        await assert_stored(database, game, one)


async def test_a_missing_head_row_refuses_writes_until_it_is_rebuilt(database):
    [game] = await opened(database, 1)
    seated = after(game, sitting())
    await database.write("DELETE FROM games WHERE game_id = $1", game.game_id)

    with pytest.raises(StatementFailed, match="croupier rebuild"):
        await commit(database, seated)
    with pytest.raises(StatementFailed):
        await commit(database, opening(game.game_id, seed="11" * 32))

    await rebuild_game(database, game.game_id)
    assert await commit(database, seated) == [True]
    await assert_stored(database, game, seated)


@pytest.mark.parametrize("stored_sittings", [0, 1, 2])
@pytest.mark.parametrize("first", ["read", "write"])
async def test_a_warm_cache_gives_way_to_a_forked_log(database, first, stored_sittings):
    history = await opened(database, 1)
    game_id, node = history[0].game_id, CommandPath(database)
    forgotten = after(history[0], sitting(2))
    for seat in range(stored_sittings):
        history.append(after(history[-1], sitting(seat)))
        await commit(database, history[-1])

    with node.hub.watch(game_id, None) as watcher:
        node.games.remember(forgotten.transition)
        if first == "read":
            assert await node.read(game_id) == history[-1].transition.head
        command = sitting(2)  # Only the cache holds that seat to be taken.
        await node.submit(game_id, command)

    await assert_stored(database, *history, after(history[-1], command))
    assert watcher.dismissed


async def test_a_cached_game_that_the_database_lacks_is_not_found(database):
    game, node = opening(), CommandPath(database)
    node.games.remember(game.transition)

    with pytest.raises(NotFound):
        await node.submit(game.game_id, sitting())

    assert await database.read("SELECT FROM games WHERE game_id = $1", game.game_id) == []
    assert await events.read(database, game.game_id) == []


async def test_a_stale_cache_does_not_pass_a_write_off_as_a_repeat(database, rival):
    here, there = CommandPath(database), CommandPath(rival)
    game_id, command = (await here.referee.create(creation())).game.id, sitting()
    await here.submit(game_id, command)
    await there.submit(game_id, LeaveSeat(command.player_id))

    assert (await here.submit(game_id, command)).records

    assert command.player_id in (await there.read(game_id)).game.player_ids


async def test_a_command_whose_commit_went_unanswered_takes_effect_once(url, database):
    [game] = await opened(database, 1)
    command = sitting()

    with DatabaseProxy(url) as proxy:
        trap = proxy.on_answer(lambda _, chunk: b"COMMIT\0" in chunk)
        async with Database(proxy.url) as unlucky:
            transition = await CommandPath(unlucky).submit(game.game_id, command)

    assert trap.sprung.is_set()
    assert transition.head == after(game, command).transition.head
    await assert_stored(database, game, after(game, command))


async def test_a_bot_is_given_the_stored_log_whichever_node_made_the_moves(database, rival):
    here, there = CommandPath(database), CommandPath(rival)
    game_id = (await here.referee.create(creation())).game.id
    game, rng = (await here.submit(game_id, start())).head.game, random.Random(1)
    first_hand = game.fresh_start_seq

    while game.fresh_start_seq == first_hand or game.moves_made % 10:
        records = await here.games.records_for_bot(game)
        stored = await events.read(database, game_id, game.fresh_start_seq)
        assert records == [decoder(game.ruleset)(entry.body) for entry in stored]
        await rng.choice([here, there]).submit(game_id, stand_in_move(game, records))
        game = (await here.games.read_for_play(game_id)).game


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE events SET body = 'x'",
        "DELETE FROM events",
        "TRUNCATE events",
        "INSERT INTO events SELECT * FROM events ON CONFLICT (game_id, seq) DO UPDATE SET body = 'x'",
    ],
)
async def test_the_database_refuses_to_change_events(url, database, statement):
    [game] = await opened(database, 1)

    with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
        sql(url, statement)

    await assert_stored(database, game)


async def test_locked_games_hold_up_no_neighbour_and_are_refused_in_the_end(database_url):
    async with Database(database_url, size=10) as database:
        *locked, free = await opened(database, 7)
        commits = GroupCommit(database)
        with psycopg.connect(database_url) as holder:
            for game in locked:
                holder.execute("SELECT FROM games WHERE game_id = %s FOR UPDATE", [game.game_id])
            waiting = [asyncio.create_task(commits.commit(after(game, sitting()))) for game in locked]

            assert await asyncio.create_task(commits.commit(after(free, sitting()))) is not None

            assert not any(task.done() for task in waiting)
            outcomes = await asyncio.gather(*waiting, return_exceptions=True)
            assert all(isinstance(outcome, Unavailable) for outcome in outcomes)
            holder.execute("SELECT")  # Someone else's transaction is never ended for it.


async def test_a_command_that_is_cancelled_in_the_queue_is_not_mixed_up_with_the_games_next(database):
    [game], commits = await opened(database, 1), GroupCommit(database)
    abandoned, seated = after(game, sitting(0)), after(game, sitting(1))
    first, second = (asyncio.create_task(commits.commit(one)) for one in (abandoned, seated))
    await asyncio.sleep(0)  # Both are now queued for one batch.
    first.cancel()

    assert await second is not None
    await assert_stored(database, game, seated)


async def test_a_crowd_of_readers_takes_one_of_plays_connections(database):
    node, budgets = CommandPath(database), WorkBudgets(None)

    async def read_unknown_game(player_id):
        budget = budgets.of(player_id)
        with pytest.raises(NotFound):
            await node.games.read(budget, new_id(), player_id)
        await budget.release()

    with patch.object(database.reserved, "read", wraps=database.reserved.read) as reserved_reads:
        await asyncio.gather(*(read_unknown_game(new_id()) for _ in range(20)))
    assert reserved_reads.call_count <= max(1, len(database.cluster.workers))


async def test_games_that_catch_up_together_each_get_their_own_events(database):
    node = CommandPath(database)
    still, grown, forked = await opened(database, 3)
    started, stored = after(grown, start()), after(forked, sitting(0))
    await commit(database, started, stored)
    for known in (still, grown, after(forked, sitting(1))):
        node.games.remember(known.transition)

    with node.hub.watch(grown.game_id, None) as watcher:
        await asyncio.gather(*(node.games.read_for_play(game.game_id) for game in (still, grown, forked)))
        assert watcher.channel.records == started.transition.records

    for latest in (still, started, stored):
        assert node.games.cached(latest.game_id) == latest.transition.head
