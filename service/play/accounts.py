"""Who is calling, and what players are called."""

import hashlib
import secrets
import time
import uuid
from collections.abc import Iterable
from functools import partial

from domain.game.state import Game
from domain.game.views.game import Names
from service.errors import Unauthenticated
from service.play.batcher import Batcher
from service.play.live import Hub
from service.store import players
from service.store.database import Database
from service.store.players import Caller, Role

_NAMES_KEPT_SECONDS = 2
_TOKENS_IN_A_CHECK = 500


class Accounts:
    def __init__(self, database: Database, hub: Hub) -> None:
        self._database = database
        self._hub = hub
        # Tokens are never cached, so one that has ended is refused at once on every node.
        self._callers = Batcher(partial(players.by_tokens, database.reserved))
        self._name_lookups = Batcher(partial(_look_up_names, database))
        self._names_for_play = Batcher(partial(_look_up_names, database.reserved))
        self._names: dict[str, str | None] = {}
        self._names_expire = 0.0

    async def identify(self, digest: bytes, ended_too: bool = False) -> Caller:
        """The holder of the token with this hash. `ended_too` lets an erasure be repeated."""
        caller = await self._callers.submit(digest)
        if caller is not None and caller.token_is_new and not caller.ended:
            await players.take_up_token(self._database.reserved, caller)
            await self.reconsider([caller.id])
            caller = await self._callers.submit(digest)
        # A revoked auditor still has a name, and their token must not erase their notes.
        if caller is None or (caller.ended and not (ended_too and caller.name is None)):
            raise wrong_token()
        return caller

    async def replace_token(self, caller: Caller) -> str:
        token = new_token()
        if not await players.offer_token(self._database, caller, token_hash(token.encode())):
            raise wrong_token()
        return token

    async def erase(self, caller: Caller) -> None:
        await players.end(self._database, caller.id, erase=True)
        await self.reconsider([caller.id])

    async def reconsider(self, player_ids: Iterable[str]) -> None:
        """Forgets these players' names, and ends the streams of any token of theirs that has ended."""
        watchers = []
        for player_id in player_ids:
            self._names.pop(player_id, None)
            watchers += [(w.caller.token_hash, w) for w in self._hub.by_player.get(player_id, ()) if w.caller]
        for start in range(0, len(watchers), _TOKENS_IN_A_CHECK):
            some = watchers[start : start + _TOKENS_IN_A_CHECK]
            callers = await players.by_tokens(self._database.reserved, [digest for digest, _ in some])
            for (_, watcher), caller in zip(some, callers, strict=True):
                if caller is None or caller.ended:
                    watcher.dismiss()

    async def names(self, *games: Game) -> Names:
        """The names of these games' players, as the database has them now."""
        return await self.names_of([player_id for game in games for player_id in game.player_ids])

    async def names_of(self, player_ids: list[str]) -> Names:
        return await self._name_lookups.submit(player_ids) if player_ids else {}

    async def recent_names(self, game: Game) -> Names:
        """The same for moves and streams, where an erasure on another node may take two seconds to show."""
        if (now := time.monotonic()) >= self._names_expire:
            self._names, self._names_expire = {}, now + _NAMES_KEPT_SECONDS
        known = self._names
        for seat in game.seats:
            if seat and seat.player_id and seat.player_id not in known:
                names = await self._names_for_play.submit(list(game.player_ids))
                known.update(names)
                return names
        return known


async def _look_up_names(database: Database, wanted: list[list[str]]) -> list[Names]:
    found = await players.names(database, list({player_id for some in wanted for player_id in some}))
    return [{player_id: found.get(player_id) for player_id in some} for some in wanted]


async def register(database: Database, name: str, role: Role) -> tuple[str, str]:
    """A new player's or auditor's id and token."""
    player_id, token = str(uuid.uuid4()), new_token()
    await players.add(database, player_id, role, name, token_hash(token.encode()))
    return player_id, token


def new_token() -> str:
    return "crp_" + secrets.token_hex(32)


def token_hash(token: bytes) -> bytes:
    # A token has 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token).digest()


def wrong_token() -> Unauthenticated:
    return Unauthenticated("invalid_token", "The token is not known, or it has ended.")
