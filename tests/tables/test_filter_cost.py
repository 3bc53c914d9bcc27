"""A page of the lobby reads about as many rows as it shows, by PostgreSQL's own count."""

import asyncio
import hashlib
import uuid
from types import SimpleNamespace

import pytest

from service.db.database import Database
from service.features.tables import queries
from service.features.tables.queries import GameFilter
from tests.support.database import sql

GAMES, PAGE = 20_000, 10
# Organiser 0 has half of all games, and player 1 sits in half. Two games in three are private.
FILL = f"""
INSERT INTO listings
SELECT md5('game' || n)::uuid, md5('host' || n % 2 * (n % 1000))::uuid, 'label ' || n / 2 % 2 * (n % 1000),
       n % 3 > 0, CASE WHEN n % 50 = 0 THEN 'waiting' ELSE 'finished' END, n,
       CASE WHEN n % 50 > 0 THEN n + n % 700 END
FROM generate_series(1, {GAMES}) n;
INSERT INTO games (game_id, seq, head, ruleset, status, private, created_at, grace_ms)
SELECT game_id, 1, '', 'manni', status, private, created_at, 0 FROM listings;
INSERT INTO memberships (game_id, player_id, status, created_at, private, own, seated, invited_by)
SELECT game_id, md5('player' || CASE WHEN created_at % 2 = 0 THEN 1 ELSE created_at % 1000 + 2 END)::uuid,
       status, created_at, private, status = 'finished', status = 'finished',
       CASE WHEN status = 'waiting' THEN created_by END
FROM listings;
ANALYZE"""


def someone(name):
    return str(uuid.UUID(hashlib.md5(name.encode(), usedforsecurity=False).hexdigest()))


@pytest.fixture(scope="module")
def crowded(new_database):
    url = new_database()
    for statement in FILL.split(";"):
        sql(url, statement)
    return url


def rows_read(plan):
    own = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
    return own * ("Relation Name" in plan) + sum(map(rows_read, plan.get("Plans", ())))


@pytest.mark.parametrize(
    "filters",
    [
        {"player": someone("player1")},
        {"player": someone("player1"), "status": "cancelled"},
        {"player": someone("nobody")},
        {"created_by": someone("host0")},
        {"created_by": someone("host0"), "status": "waiting"},
        {"created_by": someone("host0"), "label": "label 0"},
        {"created_by": someone("host0"), "label": "label 3"},
        {"label": "label 0"},
        {"label": "no such label"},
        {"ended_after": 0},
        {"ended_after": GAMES - 100},
        {"invited": True},
        {"mine": True},
    ],
    ids=lambda filters: " ".join(f"{name}={str(value)[:8]}" for name, value in filters.items()),
)
def test_a_page_costs_what_it_holds(crowded, filters):
    wanted, costs = GameFilter(**filters), []
    caller = SimpleNamespace(id=someone("player1" if wanted.needs_caller else "stranger"), role="player")

    async def ask():
        async with Database(crowded, size=1) as database:

            async def explain(query, *parameters):
                [([report],)] = await database.read(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}", *parameters)
                costs.append(rows_read(report["Plan"]))
                return []

            explained = SimpleNamespace(read=explain)
            for before in (None, (GAMES // 2, someone("any game"))):
                await queries.games(explained, caller, wanted, before, PAGE)

    asyncio.run(ask())
    assert len(costs) == 2
    assert max(costs) <= 20 * PAGE
