"""How many games a player has open, counted in the transaction that opens one, and so across all nodes."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from service.errors import OverLimit
from service.store.database import Cursor, fetch

# A lock that ends with its transaction is safe behind a pooler. All nodes take them in the same order.
_LOCK_PLAYERS = "SELECT pg_advisory_xact_lock(key) FROM unnest($1::bigint[]) AS key"
_COUNT_OPEN = """SELECT player_id::text, count(*) FROM memberships
WHERE player_id = ANY($1::uuid[]) AND status IN ('waiting', 'playing') GROUP BY player_id"""
_MEMBERSHIPS = """SELECT game_id::text, player_id::text FROM memberships
WHERE game_id = ANY($1::uuid[]) AND player_id = ANY($2::uuid[])"""


class OpenGamesQuota(Struct, frozen=True):
    player_id: str
    most: int


class Admission(NamedTuple):
    """Games by their ids. One that its player is a member of already is in neither."""

    counted: set[str]
    refused: dict[str, OverLimit]


async def admit(cursor: Cursor, joining: Mapping[str, OpenGamesQuota]) -> Admission:
    """Which of these games their players have room for. It holds until the transaction ends."""
    admission = Admission(set(), {})
    if not joining:
        return admission
    players = list({quota.player_id for quota in joining.values()})
    await fetch(cursor, _LOCK_PLAYERS, [sorted(map(_lock_key, players))])
    open_games = Counter[str](dict(await fetch(cursor, _COUNT_OPEN, [players])))
    members = set(await fetch(cursor, _MEMBERSHIPS, [list(joining), players]))
    for game_id, quota in joining.items():
        if (game_id, quota.player_id) in members:
            continue
        if open_games[quota.player_id] < quota.most:
            open_games[quota.player_id] += 1
            admission.counted.add(game_id)
        else:
            detail = f"A player may have {quota.most} games open. Finish or cancel one first."
            admission.refused[game_id] = OverLimit("too_many_open_games", detail, retry_after=60)
    return admission


def _lock_key(player_id: str) -> int:
    return int.from_bytes(hashlib.sha256(b"open games" + player_id.encode()).digest()[:8], signed=True)
