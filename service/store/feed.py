"""Reading the feed. Each topic has an index in the order of places, so a page costs what it holds."""

from collections.abc import Collection, Sequence
from itertools import starmap
from typing import Literal, NamedTuple

from msgspec import Struct

from domain.game.milestones import MilestoneType
from service.store.database import Database, Reach


class Topic(NamedTuple):
    """A part of the feed. Whoever reads names the topics that they may see."""

    kind: Literal["all", "public", "disputes", "invite", "member"]
    key: bytes | str | None = None
    """An invite's hash, or a member's id."""


ALL, PUBLIC, DISPUTES = Topic("all"), Topic("public"), Topic("disputes")


class Position(NamedTuple):
    place: int
    placed_at: int
    """In microseconds. After a backup is restored, places are given again, and this tells them apart."""


START = Position(0, 0)


class FeedEntry(Struct, frozen=True):
    place: int
    placed_at: int
    game_id: str
    type: MilestoneType
    seq: int
    at: int
    dispute_seq: int | None
    ruleset: str
    invite_hash: bytes | None

    @property
    def position(self) -> Position:
        return Position(self.place, self.placed_at)

    def topics(self, members: Collection[str]) -> list[Topic]:
        """The same choice as `_PLACES` makes, for an entry that is already at hand."""
        return [
            ALL,
            PUBLIC if self.invite_hash is None else Topic("invite", self.invite_hash),
            *([] if self.dispute_seq is None else [DISPUTES]),
            *(Topic("member", player_id) for player_id in members),
        ]


_POSITION = "place, (extract(epoch FROM placed_at) * 1000000)::bigint"
_PLACES = {
    "all": "feed WHERE true",
    "public": "feed WHERE invite_hash IS NULL",
    "disputes": "feed WHERE dispute_seq IS NOT NULL",
    "invite": "feed WHERE invite_hash = {}",
    "member": "feed_members WHERE player_id = {} AND game_id <> ALL({}::uuid[])",
    "game": "feed WHERE game_id = ANY({}::uuid[])",
}
# As a subquery for each row of the outbox, which is short. A join might start from a long history.
_UNINDEXED_GAMES = """SELECT DISTINCT game_id::text FROM outbox o
WHERE (SELECT true FROM memberships m WHERE m.game_id = o.game_id AND m.player_id = $1)"""


class PositionLost(Exception):
    """The feed no longer has this position, as after restoring a backup."""


async def cursor_key(database: Database) -> bytes:
    [(key,)] = await database.read("SELECT cursor_key FROM feed_control")
    return bytes(key)


async def end(database: Database, reached: Position = START) -> Position:
    """The feed's last position. Raises `PositionLost` unless `reached` is one of its positions."""
    rows = await database.read(
        f"SELECT {_POSITION} FROM feed WHERE place IN ($1, (SELECT max(place) FROM feed))", reached.place
    )
    positions = [START, *starmap(Position, rows)]
    if reached not in positions:
        raise PositionLost
    return max(positions)


async def read(
    database: Database, topics: Collection[Topic], after: int, last: int, limit: int
) -> list[FeedEntry]:
    """The first entries of these topics, from the place after `after` up to `last`."""
    sources = [(kind, key) if key else (kind,) for kind, key in topics if kind != "member"]
    player_id = next((key for kind, key in topics if kind == "member"), None)
    if player_id is None:
        return await _select(database, sources, after, last, limit)

    # `feed_members` lags behind `memberships`, which is the truth, for the games that are in the outbox.
    unindexed = await database.where_reachable(lambda part: part.scan(_UNINDEXED_GAMES, player_id))
    joined = [game_id for (game_id,) in unindexed]
    left: list[str] = []
    while True:
        own = [("member", player_id, left), ("game", list({*joined} - {*left}))]
        entries = await _select(database, [*sources, *own], after, last, limit)
        as_member = {entry.game_id for entry in entries if {*entry.topics(())}.isdisjoint(topics)}
        belonging = await members(database, as_member)
        if not (gone := [game_id for game_id in as_member if player_id not in belonging[game_id]]):
            return entries
        left += gone


async def members(database: Database, game_ids: Collection[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {game_id: [] for game_id in game_ids}

    async def read_from(part: Reach, some: Collection[str], table: str = "memberships") -> None:
        sql = f"SELECT DISTINCT game_id::text, player_id::text FROM {table} WHERE game_id = ANY($1::uuid[])"
        for game_id, player_id in await part.read(sql, list(some)):
            found[game_id].append(player_id)

    if left_out := await database.on_each_worker(found, read_from):
        # Their worker is away. These were the members when the game's last entry was placed.
        await read_from(database, left_out, "feed_members")
    return found


async def _select(
    database: Database, sources: Sequence[Sequence[object]], after: int, last: int, limit: int
) -> list[FeedEntry]:
    """Each source is a key of `_PLACES`, followed by that query's values."""
    parameters: list[object] = [after, last, limit]
    places = []
    for kind, *values in sources:
        numbers = (f"${len(parameters) + n + 1}" for n in range(len(values)))
        source = _PLACES[str(kind)].format(*numbers)
        places.append(f"(SELECT place FROM {source} AND place > $1 AND place <= $2 ORDER BY place LIMIT $3)")
        parameters += values
    rows = await database.read(
        f"""SELECT {_POSITION}, game_id::text, type, seq, at, dispute_seq, ruleset, invite_hash FROM feed
            WHERE place = ANY(ARRAY({" UNION ALL ".join(places)})) ORDER BY place LIMIT $3""",
        *parameters,
    )
    return list(starmap(FeedEntry, rows))
