"""The middleware of every API route. It is plain ASGI, because every move and stream message passes it.

For speed, a function here that only forwards a call returns the awaitable, instead of awaiting it.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any

from litestar import Request
from litestar.response.base import ASGIResponse
from litestar.types import ASGIApp, Receive, Send

from domain.messages import Language
from service import logs, metrics
from service.errors import shutting_down
from service.http import problems
from service.http.context import RequestContext, current

_SMALL_BODY = 4096
"""A body up to this size takes less memory than its connection, so it does not count as unread bytes."""
_SLICE = 64 * 1024


def keep_external_ids_encoded(app: ASGIApp) -> ASGIApp:
    """Runs before the router, which would take a decoded slash in an external id for a part of the path."""

    def middleware(scope: Any, receive: Receive, send: Send) -> Awaitable[None]:
        if scope["path"].startswith("/v1/apps/me/players/"):
            scope["path"] = scope["raw_path"].decode("latin-1")
        return app(scope, receive, send)

    return middleware


def cors_only_with_origin(cors: Any) -> ASGIApp:
    """Litestar's CORS middleware decodes all the headers of a request, even if it then has nothing to do."""

    def middleware(scope: Any, receive: Receive, send: Send) -> Awaitable[None]:
        app: ASGIApp = cors if b"origin" in dict(scope["headers"]) else cors.app
        return app(scope, receive, send)

    return middleware


def answer_options(app: ASGIApp) -> ASGIApp:
    """Litestar's own answer to OPTIONS names only the first of a path's methods, and runs its guard."""

    def middleware(scope: Any, receive: Receive, send: Send) -> Awaitable[None]:
        if scope["method"] != "OPTIONS":
            return app(scope, receive, send)
        route = next(
            each for each in scope["litestar_app"].routes if each.path_format == scope["path_template"]
        )
        reply = ASGIResponse(status_code=204, headers={"allow": ", ".join(sorted(route.methods))})
        return reply(scope, receive, send)

    return middleware


def track_requests(app: ASGIApp) -> ASGIApp:
    """Gives a request its context and its id, counts it while it is under way, and logs its outcome."""

    async def middleware(scope: Any, receive: Receive, send: Send) -> None:
        began, started = time.perf_counter(), False
        context = RequestContext(scope["litestar_app"].state.backend, scope)
        current.set(context)
        request_id = logs.begin_request(context.headers.get(b"x-request-id"))
        limiter = context.backend.limiter

        def tracked_send(message: Any) -> Awaitable[None]:
            if message["type"] == "http.response.start":
                return start_reply(message)
            return (
                send(message) if len(message["body"]) <= _SMALL_BODY else _send_large(context, send, message)
            )

        async def start_reply(message: Any) -> None:
            nonlocal started
            started = True
            limiter.requests_under_way -= 1
            await context.give_way()  # A slow reader must not hold up other callers' work.
            if b"text=true" in scope["query_string"]:  # Even if there happened to be no sentence.
                context.choose_language()
            _add_headers(message["headers"], request_id, context.spoken)
            seconds = time.perf_counter() - began
            # Only once the reply has gone out.
            asyncio.get_running_loop().call_soon(_record, context, message["status"], seconds)
            await send(message)

        limiter.requests_under_way += 1
        try:
            await app(scope, receive, tracked_send)
        except asyncio.CancelledError:  # Only the server cancels a request, when its time to drain is up.
            if started:
                raise
            context.refusal = shutting_down()
            reply = problems.response(context.refusal, context.language)
            await reply.to_asgi_response(None, Request(scope))(scope, receive, tracked_send)
        finally:
            if not started:
                limiter.requests_under_way -= 1
            if context.held:
                context.held.close()
            await context.give_way()

    return middleware


async def _send_large(context: RequestContext, send: Send, message: Any) -> None:
    """The bytes count against their caller until sent. A large body goes a slice at a time."""
    body = message["body"]
    with context.actor.budget.sending(len(body)):
        for start in range(0, len(body), _SLICE):
            await send(message | {"body": body[start : start + _SLICE], "more_body": True})
        await send(message | {"body": b""})


def _add_headers(headers: list[tuple[bytes, bytes]], request_id: bytes, spoken: Language | None) -> None:
    present = dict(headers)
    if varies := present.get(b"vary"):
        headers.remove((b"vary", varies))
    headers.append((b"vary", varies + b", Accept-Language" if varies else b"Accept-Language"))
    if spoken:
        headers.append((b"content-language", spoken.code.encode()))
    if b"cache-control" not in present:
        headers.append((b"cache-control", b"no-store"))
    headers += (b"x-content-type-options", b"nosniff"), (b"x-request-id", request_id)


def _record(context: RequestContext, status: int, seconds: float) -> None:
    """Only fixed words and ids are logged. A problem's detail, for one, can name a hidden card."""
    operation = context.scope["route_handler"].fn.__name__
    _timer(operation, status)(seconds)
    if context.authenticated or status >= 400:
        code = context.refusal.code if context.refusal else None
        logs.request(
            {
                "request_id": logs.request_id.get(),
                "operation": operation,
                "status": status,
                "code": "internal_error" if status == 500 else code,
                "ms": round(seconds * 1000, 2),
                "game_id": context.game_id,
                "player_id": context.actor.player_id,
            }
        )


@cache
def _timer(operation: str, status: int) -> Callable[[float], None]:
    return metrics.REQUEST_SECONDS.labels(operation, status).observe
