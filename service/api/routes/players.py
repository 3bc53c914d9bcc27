"""Players and their tokens."""

from typing import Annotated

from msgspec import Meta

from service.api import inputs
from service.api.call import Call
from service.api.inputs import Request
from service.api.operation import operation
from service.usecases.players import LONGEST_NAME, Player, PlayerWithToken


class NewPlayer(Request, frozen=True):
    """A player to register."""

    name: Annotated[str, Meta(min_length=1, max_length=LONGEST_NAME)]
    """For display, in any script, with something visible in it. It need not be unique."""


@operation("POST", "/v1/players", status=201)
async def register(call: Call, body: NewPlayer) -> PlayerWithToken:
    """Register a player

    Registering twice gives two players.
    """
    return await call.use.players.register(call.address, inputs.visible_text(body.name, "name"))


@operation("GET", "/v1/players/me", "token")
async def get_me(call: Call) -> Player:
    """Say whose token this is"""
    me = call.actor.me
    return Player(me.id, me.name, me.role)


@operation("POST", "/v1/players/me/token", "token")
async def replace_token(call: Call) -> PlayerWithToken:
    """Replace my token

    The old token works until the new one is first used, so a lost reply locks nobody out. Asking again
    before then ends the unused token.
    """
    return await call.use.players.replace_token(call.actor)


@operation("DELETE", "/v1/players/me", "token_ended_too", status=204)
async def erase_me(call: Call) -> None:
    """Erase my name and texts

    It ends my token, which from then on can only repeat this request. My games still verify, and the
    clock plays out those that are under way.
    """
    await call.use.players.erase(call.actor)
