"""Finding games, from the projections."""

from msgspec import Struct

from domain.game.state import Status
from service.store.database import Database
from service.store.players import Caller


class GameFilter(Struct, frozen=True, kw_only=True):
    status: Status | None = None
    ruleset: str | None = None
    mine: bool = False
    my_turn: bool = False


async def games(
    database: Database, caller: Caller | None, search: GameFilter, before: tuple[int, str] | None, limit: int
) -> list[tuple[str, int, bytes]]:
    """The id, creation time and head hash of the matching games that the caller may see, the newest first.

    `before` is the creation time and id of the last game already listed.
    """
    player_id, sees_private = caller and caller.id, caller is not None and caller.role == "auditor"
    parameters: list[object] = []

    def given(value: object) -> str:
        parameters.append(value)
        return f"${len(parameters)}"

    # `listed` is the table whose index gives the order.
    if search.mine or search.my_turn:
        tables, listed = "memberships m JOIN games g USING (game_id)", "m"
        conditions = [f"m.player_id = {given(player_id)}"]
    else:
        tables, listed = "games g", "g"
        conditions = ["true" if sees_private else "NOT g.private"]
        if player_id and not sees_private:
            member = "SELECT FROM memberships m WHERE m.game_id = g.game_id AND m.player_id ="
            conditions = [f"(NOT g.private OR EXISTS ({member} {given(player_id)}))"]
    if search.my_turn:
        conditions.append(f"m.status = 'playing' AND g.turn_player = {given(player_id)}")
    if search.status:
        conditions.append(f"{listed}.status = {given(search.status)}")
    if search.ruleset:
        conditions.append(f"g.ruleset = {given(search.ruleset)}")
    if before:
        created_at, game_id = map(given, before)
        conditions.append(
            f"({listed}.created_at, {listed}.game_id) < ({created_at}::bigint, {game_id}::uuid)"
        )
    sql = f"""SELECT g.game_id::text AS id, g.created_at, g.head FROM {tables}
              WHERE {" AND ".join(conditions)}
              ORDER BY {listed}.created_at DESC, {listed}.game_id DESC LIMIT {given(limit)}"""
    return await database.read(sql, *parameters)
