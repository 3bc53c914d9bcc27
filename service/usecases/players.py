"""Players, their tokens and their erasure."""

from dataclasses import dataclass

from msgspec import Struct

from service.play.accounts import Accounts, register, token_hash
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

    async def identify(self, token: bytes, erased_too: bool) -> Caller:
        return await self._accounts.identify(token_hash(token), erased_too)

    async def register(self, address: str, name: str) -> PlayerWithToken:
        """Charged to the network address even if there is a token, since tokens are what it hands out."""
        self._quotas.registrations.spend(address)
        player_id, token = await register(self._database, name, "player")
        return PlayerWithToken(player_id, name, "player", token)

    async def replace_token(self, actor: Actor) -> PlayerWithToken:
        me = actor.me
        return PlayerWithToken(me.id, me.name, me.role, await self._accounts.replace_token(me))

    async def erase(self, actor: Actor) -> None:
        await self._accounts.erase(actor.me)
