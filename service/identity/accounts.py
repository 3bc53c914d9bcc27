"""Authenticating callers, and looking up the names and labels that games show."""

import hashlib
import secrets
from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from lru import LRU

from domain.game.state import Game
from domain.game.views.game import Names, app_key
from domain.messages import msg
from domain.refusal import Forbidden
from service.db.batcher import Batcher
from service.db.database import Database
from service.errors import banned, wrong_token
from service.identity import players, tokens
from service.identity.players import Caller, named_players

_CACHED_CALLERS = 30_000

# A game's label is the text of its first event.
_LABELS = "SELECT game_id::text, words FROM texts WHERE game_id = ANY($1::uuid[]) AND seq = 1"


class _Wanted(NamedTuple):
    player_ids: list[str]
    labelled_game_ids: list[str]


class Accounts:
    """Look-ups that arrive together share a query, on a connection that readers cannot take."""

    def __init__(self, database: Database) -> None:
        self.after_change: list[Callable[[Sequence[str]], Awaitable[None]]] = []
        """Each is given the players for whom this node has just ended a token."""
        self._database = database.reserved
        self._callers: LRU[bytes, Caller] = LRU(_CACHED_CALLERS)
        self._token_lookups = Batcher(partial(tokens.holders, self._database))
        self._name_lookups: Batcher[_Wanted, Names] = Batcher(
            self._look_up_names, key=lambda wanted: database.batch_key(*wanted.labelled_game_ids)
        )

    async def identify(self, digest: bytes, erasing: bool = False) -> Caller:
        """The holder of the token with this hash. An erased or banned account passes only if `erasing`."""
        caller = await self._token_lookups.submit(digest)
        if caller is not None and caller.token_is_new and caller.may_act:
            await tokens.note_first_use(self._database, caller)
            await self.note_ended_token(caller.id)
            caller = await self._token_lookups.submit(digest)
        if caller is not None and caller.may_act:
            self._callers[digest] = caller
        else:
            self._callers.pop(digest, None)
        # An erased account (it has no name) may repeat its erasure. A revoked auditor may not erase anything.
        if caller is None or (caller.ended and not (erasing and caller.name is None)):
            if len(digest) == tokens.HASH_BYTES:
                raise wrong_token()
            await self.identify(digest[: tokens.HASH_BYTES])  # An app must know if its own token is at fault.
            raise not_your_player()
        if caller.ban_reason is not None and not erasing:
            raise banned(caller.ban_reason)
        return caller

    async def identify_cached(self, digest: bytes) -> Caller:
        """The token's holder as this node last saw them, for a move. The token may have ended since.

        So nothing may be answered until either the move's commit or `identify` has checked the token.
        """
        return self._callers.get(digest) or await self.identify(digest)

    async def ended(self, digests: Collection[bytes]) -> set[bytes]:
        """Those of these tokens that may no longer act."""
        callers = await tokens.holders(self._database, list(digests))
        return set(digests) - {caller.token_hash for caller in callers if caller and caller.may_act}

    async def note_ended_token(self, player_id: str) -> None:
        """Closes the token's streams on this node at once. Other nodes find out at their next poll."""
        for follow_up in self.after_change:
            await follow_up([player_id])

    async def names(self, *games: Game) -> Names:
        """These games' labels and the names of their seated and invited players, as they are now."""
        wanted = _wanted_for(*games)
        return await self._name_lookups.submit(wanted) if any(wanted) else {}

    async def names_ever(self, game: Game) -> Names:
        """Like `names`, but also with the players who have left, whom past events may mention."""
        wanted = _wanted_for(game)
        wanted.player_ids.extend(game.former_ids)
        return await self._name_lookups.submit(wanted)

    async def names_of(self, player_ids: list[str]) -> Names:
        return await self._name_lookups.submit(_Wanted(player_ids, [])) if player_ids else {}

    async def _look_up_names(self, batch: list[_Wanted]) -> list[Names]:
        found = await players.names_and_apps(
            self._database, list({one for some in batch for one in some.player_ids})
        )
        if labelled := list({one for some in batch for one in some.labelled_game_ids}):
            found.update(await self._database.read(_LABELS, labelled, games=labelled))
        return [
            {one: found.get(one) for one in chain(*some)}
            | {key: found[key] for key in map(app_key, some.player_ids) if key in found}
            for some in batch
        ]


def _wanted_for(*games: Game) -> _Wanted:
    return _Wanted(
        [player_id for game in games for player_id in named_players(game)],
        [game.id for game in games if game.setup.label_hash],
    )


def not_your_player() -> Forbidden:
    detail = msg(
        "Only an app may send On-Behalf-Of, with the id of one of its own players who is not erased."
    )
    return Forbidden("not_your_player", detail)


def new_token() -> tuple[str, bytes]:
    """A token and its hash."""
    token = "crp_" + secrets.token_hex(32)
    return token, token_hash(token.encode())


def token_hash(token: bytes) -> bytes:
    # A token has 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token).digest()
