"""Encoding and compressing a reply, within its caller's work budget."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from litestar import Response
from litestar.types import ASGIApp, Receive, Scope, Send
from msgspec import Raw, Struct
from msgspec.structs import asdict, replace

from domain.messages import Message
from service.compute.budget import WorkBudget
from service.http import compression
from service.http.context import RequestContext, current


async def encode_response(response: Response[Any]) -> Response[Any]:
    """The `after_request` hook.

    Litestar would encode and compress even the largest reply on the event loop, and would compress secrets.
    """
    context = current.get()
    budget, body = context.actor.budget, response.content
    if isinstance(body, Message):
        body = context.render(body)
    if not isinstance(body, Struct | str):  # It has no body, or is a stream.
        return response
    response.content = body = body.encode() if isinstance(body, str) else await encoded(budget, body)
    if len(body) >= compression.LARGE_REPLY and _may_compress(context):
        response.headers["vary"] = "Accept-Encoding"
        if compression.accepts_gzip(context.headers.get(b"accept-encoding", b"")):
            response.content = await budget.finish(compression.packed, body)
            response.headers["content-encoding"] = "gzip"
    return response


async def json_reply(status: int, value: Struct) -> ASGIApp:
    """The reply to a write, which is never compressed."""
    body = await encoded(current.get().actor.budget, value)
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]

    async def reply(scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body, "more_body": False})

    return reply


def _may_compress(context: RequestContext) -> bool:
    """The compressed size of a secret beside a stranger's text tells the stranger if they have guessed it.

    A read without a token or an invite shows no secret. Once a game has ended, whoever could write in it may
    read all of it.
    """
    if context.scope["method"] not in ("GET", "HEAD"):
        return False
    if context.actor.caller is None and b"invite" not in context.headers:
        return True
    return (game_id := context.game_id) is not None and context.backend.game_has_ended(game_id)


async def encoded(budget: WorkBudget, value: Struct) -> bytes:
    """Only a long read can have a large reply, and that is encoded as one more step of it."""
    render = current.get().render
    if budget.admitted:
        return await budget.run(_encode_by_items, value, partial(msgspec.json.encode, enc_hook=render))
    return msgspec.json.encode(value, enc_hook=render)


def _encode_by_items(value: Struct, encode: Callable[[object], bytes]) -> bytes:
    """A single call of the encoder would hold the GIL, and so stop the event loop, until it was done."""
    lists = {name: field for name, field in asdict(value).items() if isinstance(field, list)}
    return encode(replace(value, **{name: [Raw(encode(item)) for item in lists[name]] for name in lists}))
