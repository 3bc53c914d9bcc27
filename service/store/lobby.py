"""Finding games and disputes, from the projections."""

from collections.abc import Sequence

from msgspec import Struct

from domain.game.state import Status
from service.store.database import Database


class Search(Struct, frozen=True, kw_only=True):
    player_id: str | None
    sees_private: bool
    """Whether the private games of others count too."""
    status: Status | None
    ruleset: str | None
    mine: bool
    my_turn: bool
    before: tuple[int, str] | None
    """The creation time and id of the last game already listed."""


async def games(database: Database, search: Search, limit: int) -> list[tuple[str, int, bytes]]:
    """The id, creation time and head hash of the matching games, the newest first."""
    parameters: list[object] = []

    def given(value: object) -> str:
        parameters.append(value)
        return f"${len(parameters)}"

    # `listed` is the table whose index gives the order.
    if search.mine or search.my_turn:
        tables, listed = "memberships m JOIN games g USING (game_id)", "m"
        conditions = [f"m.player_id = {given(search.player_id)}"]
    else:
        tables, listed = "games g", "g"
        conditions = ["true" if search.sees_private else "NOT g.private"]
        if search.player_id and not search.sees_private:
            member = "SELECT FROM memberships m WHERE m.game_id = g.game_id AND m.player_id ="
            conditions = [f"(NOT g.private OR EXISTS ({member} {given(search.player_id)}))"]
    if search.my_turn:
        conditions.append(f"m.status = 'playing' AND g.turn_player = {given(search.player_id)}")
    if search.status:
        conditions.append(f"{listed}.status = {given(search.status)}")
    if search.ruleset:
        conditions.append(f"g.ruleset = {given(search.ruleset)}")
    if search.before:
        created_at, game_id = map(given, search.before)
        conditions.append(
            f"({listed}.created_at, {listed}.game_id) < ({created_at}::bigint, {game_id}::uuid)"
        )
    sql = f"""SELECT g.game_id::text AS id, g.created_at, g.head FROM {tables}
              WHERE {" AND ".join(conditions)}
              ORDER BY {listed}.created_at DESC, {listed}.game_id DESC LIMIT {given(limit)}"""
    return await database.read(sql, *parameters)


async def has_room(database: Database, player_id: str, game_id: str, most_open: int) -> bool:
    """Whether the player is a member of that game already, or has fewer than `most_open` open ones."""
    [(open_games,)] = await database.read(
        "SELECT count(*) FROM memberships WHERE player_id = $1 AND status IN ('waiting', 'playing')",
        player_id,
    )
    is_member = "SELECT 1 FROM memberships WHERE game_id = $1 AND player_id = $2"
    return open_games < most_open or bool(await database.read(is_member, game_id, player_id))


async def due_games(
    database: Database, now: int, up_ms: int, besides: Sequence[str], limit: int
) -> list[str]:
    """Games that need a bot's move, the clock's, or expiry, and whose grace after an outage is over."""
    rows = await database.read(
        """SELECT game_id::text AS id FROM games
           WHERE due_minute <= $1::bigint / 60000 AND due_at <= $1 AND grace_ms <= $2
             AND game_id <> ALL($3::uuid[])
           ORDER BY due_minute LIMIT $4""",
        now,
        up_ms,
        besides,
        limit,
    )
    return [game_id for (game_id,) in rows]


async def disputes(
    database: Database, statuses: Sequence[str], after: tuple[int, str, int] | None, limit: int
) -> list[tuple[int, str, int]]:
    """The opening time, game and event number of disputes, the oldest first."""
    return await database.read(
        """SELECT opened_at, game_id::text AS id, seq FROM disputes
           WHERE status = ANY($1::text[]) AND (opened_at, game_id, seq) > ($2::bigint, $3::uuid, $4::integer)
           ORDER BY opened_at, game_id, seq LIMIT $5""",
        statuses,
        *(after or (-1, "0" * 32, 0)),
        limit,
    )
