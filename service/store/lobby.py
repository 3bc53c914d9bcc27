"""Finding games, from the projections. Each part of a query reads one index in order, and stops at a page."""

from itertools import starmap
from typing import NamedTuple

from msgspec import Struct

from domain.game.state import Status
from service.store.database import Database
from service.store.players import Caller


class GameFilter(Struct, frozen=True, kw_only=True):
    status: Status | None = None
    ruleset: str | None = None
    mine: bool = False
    my_turn: bool = False


class Listed(NamedTuple):
    id: str
    created_at: int
    seq: int
    hash: bytes


async def games(
    database: Database, caller: Caller | None, wanted: GameFilter, before: tuple[int, str] | None, limit: int
) -> list[Listed]:
    """The matching games that the caller may see, the newest first.

    `before` is the creation time and id of the last game already listed.
    """
    parameters: list[object] = []

    def given(value: object) -> str:
        parameters.append(value)
        return f"${len(parameters)}"

    def page_from(tables: str, ordered: str, *conditions: str) -> str:
        """`ordered` is the table whose index gives the order."""
        if wanted.status:
            conditions += (f"{ordered}.status = {given(wanted.status)}",)
        if wanted.ruleset:
            conditions += (f"g.ruleset = {given(wanted.ruleset)}",)
        if before:
            place = f"({given(before[0])}::bigint, {given(before[1])}::uuid)"
            conditions += (f"({ordered}.created_at, {ordered}.game_id) < {place}",)
        return f"""(SELECT g.game_id, g.created_at, g.seq, g.head FROM {tables}
                    WHERE {" AND ".join(conditions)}
                    ORDER BY {ordered}.created_at DESC, {ordered}.game_id DESC LIMIT {given(limit)})"""

    parts = []
    only_own = wanted.mine or wanted.my_turn
    if not only_own:
        parts.append(page_from("games g", "g", "NOT g.private"))
    if caller and caller.role == "auditor" and not only_own:
        parts.append(page_from("games g", "g", "g.private"))
    elif caller:
        own = [f"m.player_id = {given(caller.id)}"]
        if wanted.my_turn:
            own.append("m.status = 'playing' AND g.turn_player = m.player_id")
        parts.append(page_from("memberships m JOIN games g USING (game_id)", "m", *own))
    sql = f"""SELECT game_id::text AS id, created_at, seq, head FROM ({" UNION ".join(parts)}) found
              ORDER BY created_at DESC, game_id DESC LIMIT {given(limit)}"""
    return list(starmap(Listed, await database.read(sql, *parameters)))
