"""Standings and records, summed ahead for each viewer, so that no page grows with the number of games.

A row's `viewer` says which games it sums: the public ones, all of them, or the private games of one member.
That member sees their own rows added to the public ones.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap
from typing import NamedTuple

from domain.game.results import Result
from service.store.database import Cursor, Database, Row, fetch
from service.store.players import Caller
from service.store.rows import insert

_PUBLIC_GAMES = "00000000-0000-0000-0000-000000000000"
_ALL_GAMES = "ffffffff-ffff-ffff-ffff-ffffffffffff"


class Counted(NamedTuple):
    result: Result
    league: int | None


class Total(NamedTuple):
    player_id: str
    name: str | None
    played: int
    won: int
    score: int


async def change(cursor: Cursor, added: Iterable[Counted], removed: Iterable[Counted]) -> None:
    records: dict[Row, list[Row]] = defaultdict(list)
    standings: dict[Row, list[Row]] = defaultdict(list)
    for sign, games in ((1, added), (-1, removed)):
        for result, league in games:
            members = {result.created_by, *(one.player_id for one in result.finishers)}
            for viewer in (_ALL_GAMES, *(members if result.private else [_PUBLIC_GAMES])):
                for one in result.finishers:
                    records[one.player_id, viewer, result.ruleset].append((sign, sign * one.won))
                    if league is not None and viewer != result.created_by:  # An organiser reads all games.
                        standings[league, viewer, one.player_id].append(
                            (sign, sign * one.won, sign * one.score)
                        )
    await _add(cursor, "player_records", "player_id, viewer, ruleset", ("played", "won"), records)
    await _add(cursor, "standings", "league, viewer, player_id", ("played", "won", "score"), standings)


async def _add(
    cursor: Cursor, table: str, key: str, figures: Sequence[str], changes: Mapping[Row, list[Row]]
) -> None:
    increments = ", ".join(f"{figure} = {table}.{figure} + excluded.{figure}" for figure in figures)
    rows = await insert(
        cursor,
        f"""INSERT INTO {table} ({key}, {", ".join(figures)}) VALUES {{values}}
            ON CONFLICT ({key}) DO UPDATE SET {increments} RETURNING played, {key}""",
        [(*row, *map(sum, zip(*amounts, strict=True))) for row, amounts in changes.items()],
    )
    for played, *row in rows:
        if not played:
            await fetch(cursor, f"DELETE FROM {table} WHERE ({key}) = ($1, $2, $3)", row)


def _viewers(caller: Caller | None, organiser: str | None = None) -> tuple[str, str | None]:
    """The rows that a caller reads, and those that are added to them."""
    if caller and (caller.role == "auditor" or caller.id == organiser):
        return _ALL_GAMES, None
    return _PUBLIC_GAMES, caller.id if caller else None


async def record(database: Database, caller: Caller | None, player_id: str) -> dict[str, tuple[int, int]]:
    """For each ruleset, the games played and won."""
    rows = await database.read(
        """SELECT ruleset, sum(played), sum(won) FROM player_records
           WHERE player_id = $1 AND viewer IN ($2, $3) GROUP BY ruleset""",
        player_id,
        *_viewers(caller),
    )
    return {ruleset: (played, won) for ruleset, played, won in rows}


_BEST_FIRST = "ORDER BY won DESC, score DESC, player_id DESC"
_PAGE = f"(won, score, player_id) < ($4::integer, $5::bigint, $6::uuid) {_BEST_FIRST} LIMIT $7"
_ADDED_UP = f"""SELECT * FROM (
    SELECT player_id, sum(played) AS played, sum(won) AS won, sum(score)::bigint AS score FROM standings
    WHERE league = $1 AND viewer IN ($2, $3) {{only}} GROUP BY player_id
) totals WHERE {_PAGE}"""
_IN_ORDER = f"""SELECT player_id, played, won, score FROM standings
WHERE league = $1 AND viewer = $2 AND player_id <> ALL($8::uuid[]) AND {_PAGE}"""
_FEW_MET = 200


async def standings(
    database: Database,
    caller: Caller | None,
    organiser: str,
    league: int,
    after: tuple[int, int, str] | None,
    limit: int,
) -> list[Total]:
    """The best first. `after` is the wins, score and id of the last player already listed."""
    shared, own = _viewers(caller, organiser)
    met_in_private = "SELECT player_id::text FROM standings WHERE league = $1 AND viewer = $2 LIMIT $3"
    met = [one for (one,) in await database.read(met_in_private, league, own, _FEW_MET + 1)] if own else []
    parameters: list[object] = [league, shared, own, *(after or (2**31 - 1, 0, _ALL_GAMES)), limit]
    if len(met) > _FEW_MET:  # One pass over the whole league is then quicker than a look-up for each.
        page = _ADDED_UP.format(only="")
    else:
        page = f"({_ADDED_UP.format(only='AND player_id = ANY($8::uuid[])')}) UNION ALL ({_IN_ORDER})"
        parameters.append(met)
    rows = await database.read(
        f"""SELECT player_id::text AS id, (SELECT name FROM players WHERE id = player_id), played, won, score
            FROM ({page}) page {_BEST_FIRST} LIMIT $7""",
        *parameters,
    )
    return list(starmap(Total, rows))
