"""Who may call a route. Each guard authenticates the caller and charges their rate limit.

A handler has exactly one guard, because Litestar copies the handler for every guard that it calls. A handler
with none reads no token and meets no limit. The guards read these options of a handler:

- `signed=True`: the route gives a player's command, which may come with a Command-Signature.
- `cached_token=True`: the token's holder may come from the node's cache. The use case must check it again.
- `accept_ended_token=True`: the token of an erased account will do.
- `scope="account"`: the scope that the token needs. See `needed_scope` for the default.
- `for_apps=True`: an app may do this for its player, whatever the scope.
"""

import re
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from typing import Any

from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from msgspec.structs import replace

from domain.game.log_format.commands import Signed
from domain.messages import msg
from domain.refusal import Forbidden
from service import ids
from service.errors import Unauthenticated, overloaded
from service.http.context import RequestContext, current
from service.identity import tokens
from service.identity.accounts import not_your_player, token_hash
from service.identity.actor import Actor
from service.identity.players import SCOPES, Caller, Scope
from service.limits import app_of, member_of

Connection = ASGIConnection[Any, Any, Any, Any]

COMMAND_SIGNATURE = r"([0-9]{1,9})\.([0-9a-fA-F]{128})"
_match_signature = re.compile(COMMAND_SIGNATURE).fullmatch
_is_player_id = re.compile(ids.in_either_case(ids.PLAYER_ID)).fullmatch


async def anyone(_: Connection, handler: BaseRouteHandler) -> None:
    """A token is optional, but a wrong one is refused."""
    await _authenticate(current.get(), handler.opt)


async def any_account(_: Connection, handler: BaseRouteHandler) -> None:
    """A player, an auditor, or an app as itself."""
    await _require_token(handler.opt)


async def any_token(_: Connection, handler: BaseRouteHandler) -> None:
    """A player or an auditor."""
    await _require_person(handler.opt)


async def apps_only(_: Connection, handler: BaseRouteHandler) -> None:
    if (await _require_token(handler.opt)).role != "app":
        raise Forbidden("apps_only", msg("Only an app may do this, with its own token and no On-Behalf-Of."))


async def players_only(_: Connection, handler: BaseRouteHandler) -> None:
    if (await _require_person(handler.opt)).role != "player":
        raise Forbidden("players_only", msg("An auditor's token cannot play."))


async def auditors_only(_: Connection, handler: BaseRouteHandler) -> None:
    if (await _require_token(handler.opt)).role != "auditor":
        raise Forbidden("auditors_only", msg("Only an auditor may do this."))


async def metrics_readers(connection: Connection, handler: BaseRouteHandler) -> None:
    """The metrics token needs no database and meets no limit, so that it works during an outage."""
    context = current.get()
    with suppress(Unauthenticated):
        if context.backend.limiter.is_metrics_token(bearer_token(context)):
            return
    await auditors_only(connection, handler)


def bearer_token(context: RequestContext) -> bytes:
    match context.headers.get(b"authorization", b"").split():
        case [scheme, token] if scheme.lower() == b"bearer":
            return token
    raise Unauthenticated("invalid_token", msg("The Authorization header must be `Bearer TOKEN`."))


def token_key(context: RequestContext) -> bytes:
    """What the caller is looked up by: their token's hash, with the player for whom an app acts."""
    digest, player_id = token_hash(bearer_token(context)), context.header(b"on-behalf-of")
    if player_id is None:
        return digest
    if not _is_player_id(player_id):
        raise not_your_player()
    return tokens.on_behalf_of(digest, player_id)


def needed_scope(method: str, options: Mapping[str, Any]) -> Scope:
    """For a route that needs a token. One that a spectator may call needs no scope."""
    scope: Scope = options.get("scope") or ("read" if method in ("GET", "HEAD") else "play")
    return scope


async def _require_person(options: Mapping[str, Any]) -> Caller:
    caller = await _require_token(options)
    if caller.role == "app":
        raise Forbidden(
            "on_behalf_required", msg("An app does this for one of its players, with On-Behalf-Of.")
        )
    return caller


async def _require_token(options: Mapping[str, Any]) -> Caller:
    context = current.get()
    caller = await _authenticate(context, options)
    if caller is None:
        raise _token_required()
    needed = needed_scope(context.scope["method"], options)
    if SCOPES.index(caller.scope) < SCOPES.index(needed) and not (caller.app_id and options.get("for_apps")):
        detail = msg(
            "This needs a token with the scope `{needed}`, and yours has the scope `{scope}`.",
            needed=needed,
            scope=caller.scope,
        )
        raise Forbidden("insufficient_scope", detail)
    header = context.header(b"command-signature")
    if header is not None and options.get("signed") and caller.role == "player":  # Auditors never sign.
        context.actor = replace(context.actor, signature=_signature(header))
    return caller


async def _authenticate(context: RequestContext, options: Mapping[str, Any]) -> Caller | None:
    backend, limiter, caller = context.backend, context.backend.limiter, None
    context.authenticated = True
    if limiter.overloaded:
        raise overloaded()
    if b"authorization" in context.headers or b"on-behalf-of" in context.headers:
        try:
            caller = await _identify(context, options)
        except (Unauthenticated, Forbidden):
            limiter.anonymous.spend(context.address)
            raise
    account = _account_of(caller) if caller else context.address
    context.actor = Actor(caller, account, backend.budgets.of(account), context.header(b"invite"))
    (limiter.with_token if caller else limiter.anonymous).spend(account)
    queues, app_id = limiter.app_queues, app_of(account)
    if queues and not app_id:
        queues.note_other_request()
    elif queues and app_id and queues.are_needed(limiter.requests_under_way):
        context.ticket = queues.join(app_id)
        if not context.ticket.admitted.is_set():
            with limiter.waiting():
                await context.ticket.admitted.wait()
            await _identify(context, options)  # The token may have ended meanwhile.
    return caller


def _identify(context: RequestContext, options: Mapping[str, Any]) -> Awaitable[Caller]:
    if b"authorization" not in context.headers:
        raise _token_required()
    accounts, key = context.backend.accounts, token_key(context)
    if options.get("cached_token"):
        return accounts.identify_cached(key)
    return accounts.identify(key, options.get("accept_ended_token", False))


def _account_of(caller: Caller) -> str:
    app_id = caller.id if caller.role == "app" else caller.app_id
    return member_of(app_id, caller.id) if app_id else caller.id


def _token_required() -> Unauthenticated:
    return Unauthenticated("token_required", msg("Send your token as `Authorization: Bearer TOKEN`."))


def _signature(header: str) -> Signed:
    if not (parts := _match_signature(header)):
        detail = msg("Command-Signature must be an event's number, a full stop, and 128 hex digits.")
        raise Forbidden("bad_signature", detail, "G-5")
    return Signed(int(parts[1]), parts[2].lower())
