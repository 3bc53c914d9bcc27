"""Players and their tokens."""

from typing import Annotated

from msgspec import Meta, Struct

from service.api import inputs
from service.api.call import Call
from service.api.inputs import Request
from service.api.operation import operation
from service.play import accounts
from service.store.players import Role


class NewPlayer(Request, frozen=True):
    """A player to register."""

    name: Annotated[str, Meta(min_length=1, max_length=accounts.LONGEST_NAME)]
    """For display, in any script, and not blank. It need not be unique."""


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


@operation("POST", "/v1/players", status=201)
async def register(call: Call, body: NewPlayer) -> PlayerWithToken:
    """Register a player

    Registering twice gives two players.
    """
    name = inputs.text(body.name, "name")
    call.limiter.registrations.spend(call.address)
    player_id, token = await accounts.register(call.node.database, name, "player")
    return PlayerWithToken(player_id, name, "player", token)


@operation("GET", "/v1/players/me", "token")
async def get_me(call: Call) -> Player:
    """Say whose token this is"""
    return Player(call.me.id, call.me.name, call.me.role)


@operation("POST", "/v1/players/me/token", "token")
async def replace_token(call: Call) -> PlayerWithToken:
    """Replace my token

    The old token works until the new one is first used, so a lost reply locks nobody out. Asking again
    before then ends the unused token.
    """
    me = call.me
    return PlayerWithToken(me.id, me.name, me.role, await call.node.accounts.replace_token(me))


@operation("DELETE", "/v1/players/me", "token_ended_too", status=204)
async def erase_me(call: Call) -> None:
    """Erase my name and texts

    It ends my token, which from then on can only repeat this request. My games still verify, and the
    clock plays out those that are under way.
    """
    await call.node.accounts.erase(call.me)
