"""Players: registering, renaming and erasure."""

from dataclasses import dataclass

from msgspec import Struct

from service.errors import wrong_token
from service.play.accounts import Accounts, register, token_hash
from service.play.departures import Departures
from service.store import players
from service.store.database import Database
from service.store.players import Caller, Role
from service.usecases.actor import Actor
from service.usecases.quotas import Quotas

LONGEST_NAME = 100


class Player(Struct, frozen=True):
    """The holder of a token."""

    id: str
    """Their id."""
    name: str | None
    """Their name."""
    role: Role
    """An auditor resolves disputes, and cannot play."""


class PlayerWithToken(Player, frozen=True):
    """A player, with a token that is shown this once."""

    token: str
    """Send it as `Authorization: Bearer TOKEN`."""


@dataclass
class Players:
    _database: Database
    _accounts: Accounts
    _quotas: Quotas
    _departures: Departures

    async def identify(self, token: bytes, erasing: bool) -> Caller:
        return await self._accounts.identify(token_hash(token), erasing)

    async def register(self, address: str, name: str) -> PlayerWithToken:
        """Charged to the network address even if there is a token, since tokens are what it hands out."""
        self._quotas.registrations.spend(address)
        player_id, token = await register(self._database, name, "player")
        return PlayerWithToken(player_id, name, "player", token)

    async def rename(self, actor: Actor, name: str) -> Player:
        me = actor.me
        if not await players.rename(self._database, me.id, name):
            raise wrong_token()
        await self._accounts.reconsider([me.id])
        return Player(me.id, name, me.role)

    async def erase(self, actor: Actor) -> None:
        await self._accounts.erase(actor.me)
        await self._departures.settle(actor.me.id)
