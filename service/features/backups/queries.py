"""The SQL of a restore: what open games have yet to log of it, and what the replaced database holds."""

from collections.abc import AsyncIterator, Collection, Sequence
from itertools import starmap
from typing import NamedTuple

from domain.audit.receipt import PublicKey
from domain.game.log import Entry
from service.db import schema
from service.db.backups import REPLACED
from service.db.database import Database, Row
from service.features.accounts import service as accounts
from service.features.apps import service as apps
from service.signing import keys

_PAGE = 1_000

# A ban, a new name and the end of a token all set `changed_at`. The replaced database can be the older of
# the two, as when a newer backup follows an older one, and must not then bring ended tokens back.
_UP_TO_DATE = f"""
CREATE TEMPORARY TABLE later ON COMMIT DROP AS
SELECT r.id, r.name, r.ban_reason, r.changed_at, coalesce(p.changed_at, '-infinity') AS backup_changed_at
FROM {REPLACED}.players r JOIN players p USING (id)
WHERE coalesce(r.changed_at, '-infinity') >= coalesce(p.changed_at, '-infinity')"""
_CARRY_OVER = (
    # A new token may be all that its player has. But one that the backup had already ended stays ended.
    f"""INSERT INTO tokens SELECT r.* FROM {REPLACED}.tokens r JOIN later ON later.id = r.player_id
        WHERE r.created_at >= backup_changed_at
           OR EXISTS (SELECT FROM tokens t WHERE t.player_id = r.player_id AND t.id = r.id)
        ON CONFLICT (hash) DO UPDATE SET state = excluded.state, label = excluded.label""",
    # A token that is newer than all that the replaced database knows of its player was not ended there.
    f"""DELETE FROM tokens t USING later WHERE later.id = t.player_id
        AND NOT EXISTS (SELECT FROM {REPLACED}.tokens r WHERE r.hash = t.hash)
        AND t.created_at <= (SELECT greatest(later.changed_at, max(r.created_at)) FROM {REPLACED}.tokens r
                             WHERE r.player_id = t.player_id)""",
    """UPDATE players p SET changed_at = later.changed_at, name = coalesce(later.name, p.name) FROM later
       WHERE later.id = p.id AND p.ended_at IS NULL AND later.changed_at > backup_changed_at""",
)
_BANS = """SELECT id::text, later.ban_reason FROM later JOIN players p USING (id)
WHERE later.ban_reason IS DISTINCT FROM p.ban_reason"""
_KEEP_TIME_OF_CHANGE = """UPDATE players p SET changed_at = later.changed_at FROM later
WHERE later.id = p.id AND p.id = $1"""
_ENDED = f"""SELECT id::text, r.name IS NULL FROM {REPLACED}.players r JOIN players p USING (id)
WHERE (r.ended_at IS NOT NULL AND p.ended_at IS NULL) OR (r.name IS NULL AND p.name IS NOT NULL)"""
_NEW = f"FROM {REPLACED}.players r WHERE NOT EXISTS (SELECT FROM players p WHERE p.id = r.id)"
_KEEP_NEW_THAT_ENDED = f"""
INSERT INTO players SELECT * {_NEW} AND (r.ended_at IS NOT NULL OR r.banned_at IS NOT NULL)
ON CONFLICT DO NOTHING RETURNING id::text"""
_PENDING_COLUMNS = "game_id::text, restores, cancel, auditors::text[]"


class PendingRestore(NamedTuple):
    """A restore that an open game has yet to log. The restore writes it, and a starting node logs it."""

    game_id: str
    restores: int
    """How many restores the game's log is to show."""
    cancel: bool
    auditors: list[str]
    """Those who looked at the hidden cards in the lost history."""


def any_pending(database_url: str) -> bool:
    with schema.connect(database_url) as connection:
        return bool(connection.execute("SELECT FROM pending_restores LIMIT 1").rowcount)


async def add_pending(database: Database, pending: PendingRestore) -> None:
    """Merges it with one that the game already has."""
    await database.write(
        """INSERT INTO pending_restores AS p VALUES ($1, $2, $3, $4::text[]::uuid[])
           ON CONFLICT (game_id) DO UPDATE SET restores = greatest(p.restores, excluded.restores),
               cancel = p.cancel OR excluded.cancel, auditors = p.auditors || excluded.auditors""",
        *pending,
    )


async def some_pending(database: Database, most: int) -> list[PendingRestore]:
    """A random few, so that nodes which start together share the work."""
    rows = await database.read(
        f"SELECT {_PENDING_COLUMNS} FROM pending_restores ORDER BY random() LIMIT $1", most
    )
    return list(starmap(PendingRestore, rows))


async def remove_pending(database: Database, game_ids: Sequence[str]) -> None:
    await database.write("DELETE FROM pending_restores WHERE game_id = ANY($1::uuid[])", game_ids)


async def count_pending(database: Database) -> tuple[int, int]:
    """How many games go on, and how many are to be cancelled."""
    [(going, cancelled)] = await database.read(
        "SELECT count(*) FILTER (WHERE NOT cancel), count(*) FILTER (WHERE cancel) FROM pending_restores"
    )
    return going, cancelled


class Accounts(NamedTuple):
    unknown: int
    """How many of the backup's accounts the replaced database lacks. Their later changes are undone."""
    auditors_shut_out: list[tuple[str, str]]
    """The id and name of each auditor among those. Their tokens are ended, since they may be revoked."""
    apps_shut_out: list[str]
    """The name of each app among those. Its token is ended too."""
    gone: int
    """How many accounts only the replaced database has."""


class Difference(NamedTuple):
    game_id: str
    replaced_status: str | None


class Replaced:
    """The database that a restore replaces. A table that it lacks reads as empty."""

    def __init__(self, database: Database, tables: Collection[str]) -> None:
        self._database = database
        self._tables = set(tables)
        self.unknown_games = 0
        """How many of the backup's games it lacks, once `games_to_compare` has gone through them."""

    async def public_keys(self) -> list[PublicKey]:
        if "signing_keys" not in self._tables:
            return []
        [(usual,)] = await self._database.read("SELECT current_setting('search_path')")
        await self._database.read("SELECT set_config('search_path', $1, true)", REPLACED)
        found = await keys.published(self._database)
        await self._database.read("SELECT set_config('search_path', $1, true)", usual)
        return found

    async def games_to_compare(self) -> AsyncIterator[Difference]:
        """The backup's open games, and its ended ones whose logs have grown since."""
        last = "0" * 32
        # Without the alias, ORDER BY would mean the text, which no index holds.
        page = """SELECT game_id::text AS id, seq, status FROM games
                  WHERE game_id > $1::uuid ORDER BY game_id LIMIT $2"""
        while rows := await self._database.read(page, last, _PAGE):
            ids, last = [game_id for game_id, *_ in rows], rows[-1][0]
            of_these = "WHERE game_id = ANY($1::uuid[])"
            lengths: dict[str, int] = dict(
                await self._read("game_id::text, max(seq)", "events", f"{of_these} GROUP BY 1", ids)
            )
            statuses: dict[str, str] = dict(await self._read("game_id::text, status", "games", of_these, ids))
            self.unknown_games += len(ids) - len(lengths)
            for game_id, seq, status in rows:
                if status in ("waiting", "playing") or lengths.get(game_id, 0) > seq:
                    yield Difference(game_id, statuses.get(game_id))

    async def log(self, game_id: str) -> list[Entry]:
        rows = await self._read("seq, body, hash", "events", "WHERE game_id = $1 ORDER BY seq", game_id)
        return list(starmap(Entry, rows))

    async def copy_events(self, game_id: str, entries: Sequence[Entry]) -> None:
        """Appends these events of the replaced log to the restored one, with their texts."""
        for entry in entries:
            await self._database.write(
                "INSERT INTO events (game_id, seq, body, hash) VALUES ($1, $2, $3, $4)",
                *(game_id, entry.seq, entry.body, entry.hash),
            )
        columns, between = (
            "game_id, seq, author_id, salt, words",
            "WHERE game_id = $1 AND seq BETWEEN $2 AND $3",
        )
        for row in await self._read(columns, "texts", between, game_id, entries[0].seq, entries[-1].seq):
            await self._database.write(f"INSERT INTO texts ({columns}) VALUES ($1, $2, $3, $4, $5)", *row)

    async def pending_restore(self, game_id: str) -> list[PendingRestore]:
        """What an earlier restore left for this game to log, if no node has started since."""
        rows = await self._read(_PENDING_COLUMNS, "pending_restores", "WHERE game_id = $1", game_id)
        return list(starmap(PendingRestore, rows))

    async def keep_cursor_key(self) -> None:
        """For a backup from before the feed, so that old cursors get `cursor_lost`, not `bad_cursor`."""
        for (key,) in await self._read("cursor_key", "feed_control", ""):
            await self._database.write("UPDATE feed_control SET cursor_key = $1", key)

    async def carry_accounts_over(self) -> Accounts:
        """Gives each of the backup's accounts its latest name, standing and tokens."""
        database = self._database
        has_accounts = {"players", "tokens"} <= self._tables
        known = f"EXISTS (SELECT FROM {REPLACED}.players r WHERE r.id = p.id)" if has_accounts else "false"
        unknown = f"FROM players p WHERE ended_at IS NULL AND NOT {known}"
        [(count,)] = await database.read(f"SELECT count(*) {unknown}")
        auditors = await database.read(f"SELECT id::text, name {unknown} AND role = 'auditor' ORDER BY name")
        unknown_apps = await database.read(f"SELECT id::text, name {unknown} AND role = 'app' ORDER BY name")
        for account_id, _ in (*auditors, *unknown_apps):
            await database.write("DELETE FROM tokens WHERE player_id = $1", account_id)
            await database.write("UPDATE players SET changed_at = now() WHERE id = $1", account_id)
        gone = await self._carry_known_accounts_over() if has_accounts else 0
        for app in await apps.all_apps(database):
            if app.revoked:  # The backup may hold players of it whom the replaced database never knew.
                await apps.revoke(database, app.id)
        await apps.match_tokens_to_apps(database)
        return Accounts(count, auditors, [name for _, name in unknown_apps], gone)

    async def _carry_known_accounts_over(self) -> int:
        """Returns how many accounts are gone."""
        database = self._database
        for statement in (_UP_TO_DATE, "ANALYZE later", *_CARRY_OVER):
            await database.write(statement)
        for player_id, erased in await database.read(_ENDED):
            await accounts.end_account(database, player_id, erase=erased)
        for player_id, reason in await database.read(_BANS):
            await accounts.set_ban(database, player_id, reason)
            # Dated now, the account would seem newer than its push subscriptions in the replaced database.
            await database.write(_KEEP_TIME_OF_CHANGE, player_id)
        # This comes last, since such a player may have the external id of one who has just been erased.
        for (player_id,) in await database.write(_KEEP_NEW_THAT_ENDED):
            await database.write(
                f"INSERT INTO tokens SELECT * FROM {REPLACED}.tokens WHERE player_id = $1", player_id
            )
            await accounts.remove_from_games(database, player_id)
        [(gone,)] = await database.read(f"SELECT count(*) {_NEW}")
        return int(gone)

    async def _read(self, columns: str, table: str, rest: str, *parameters: object) -> list[Row]:
        if table not in self._tables:
            return []
        return await self._database.read(f"SELECT {columns} FROM {REPLACED}.{table} {rest}", *parameters)
