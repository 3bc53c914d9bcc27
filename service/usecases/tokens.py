"""A token for each device."""

from dataclasses import dataclass
from datetime import UTC, datetime

from msgspec import Struct

from service.play.accounts import Accounts, new_token
from service.store import tokens
from service.store.database import Database
from service.usecases.actor import Actor
from service.usecases.paging import Page, PageRequest, page_of
from service.usecases.players import PlayerWithToken


class TokenInfo(Struct, frozen=True):
    """One of a player's tokens, without its secret."""

    id: str
    """Its id, which a replacement keeps."""
    label: str | None
    """What its owner calls it. The token from registering has none."""
    created_at: datetime
    """When it was made. A replacement keeps this too."""
    current: bool
    """Whether this request was sent with it."""
    used: bool
    """False for an added token, until a request is sent with it."""


class AddedToken(Struct, frozen=True):
    """A new token, which is shown this once."""

    id: str
    """Its id, by which it is deleted."""
    label: str | None
    """What its owner calls it."""
    created_at: datetime
    """When it was made."""
    token: str
    """Send it as `Authorization: Bearer TOKEN`."""


@dataclass
class Tokens:
    _database: Database
    _accounts: Accounts

    async def add(self, actor: Actor, label: str | None) -> AddedToken:
        token, digest = new_token()
        added = await tokens.add(self._database, actor.me, digest, label)
        return AddedToken(added.id, added.label, added.created_at.astimezone(UTC), token)

    async def page(self, actor: Actor, wanted: PageRequest) -> Page[TokenInfo]:
        me = actor.me
        shown = [
            TokenInfo(one.id, one.label, one.created_at.astimezone(UTC), one.hash == me.token_hash, one.used)
            for one in await tokens.listed(self._database, me.id)
        ]
        return page_of(shown, wanted, lambda one: one.id)

    async def replace(self, actor: Actor) -> PlayerWithToken:
        me, (token, digest) = actor.me, new_token()
        await tokens.offer(self._database, me, digest)
        return PlayerWithToken(me.id, me.name, me.role, token)

    async def delete(self, actor: Actor, token_id: str) -> None:
        await tokens.delete(self._database, actor.me, token_id)
        await self._accounts.reconsider([actor.me.id])
