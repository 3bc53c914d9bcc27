"""Who may call an operation, and whose allowance the call is charged to."""

from typing import Literal

from msgspec.structs import replace

from domain.refusal import Forbidden
from service.api import inputs
from service.api.call import Call
from service.errors import Unauthenticated
from service.usecases.actor import Actor

Access = Literal["unchecked", "anyone", "token", "token_ended_too", "player", "auditor"]
"""`unchecked` neither reads a token nor counts against a limit. With `anyone`, a token is optional."""


async def let_in(call: Call, access: Access, signed: bool) -> None:
    """`signed` is for a route that gives a command, which a player may sign and an auditor never does."""
    if access == "unchecked":
        return
    caller = None
    try:
        if (credentials := call.headers.get(b"authorization")) is not None:
            caller = await call.use.players.identify(_bearer(credentials), access == "token_ended_too")
        elif access != "anyone":
            raise Unauthenticated("token_required", "Send your token as `Authorization: Bearer TOKEN`.")
    except (Unauthenticated, Forbidden):
        call.limiter.anonymous.spend(call.address)
        raise
    account = caller.id if caller else call.address
    call.actor = Actor(caller, account, call.use.shares.of(account), call.header(b"invite"))
    if caller is None:
        call.limiter.anonymous.spend(account)
        return
    call.limiter.with_token.spend(caller.id)
    if access == "player" and caller.role != "player":
        raise Forbidden("players_only", "An auditor's token cannot play.")
    if access == "auditor" and caller.role != "auditor":
        raise Forbidden("auditors_only", "Only an auditor may do this.")
    if signed and caller.role == "player" and (header := call.header(b"command-signature")) is not None:
        call.actor = replace(call.actor, signature=inputs.command_signature(header))


def _bearer(credentials: bytes) -> bytes:
    match credentials.split():
        case [scheme, token] if scheme.lower() == b"bearer":
            return token
    raise Unauthenticated("invalid_token", "The Authorization header must be `Bearer TOKEN`.")
