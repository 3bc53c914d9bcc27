"""The router of the API, and the helpers that handlers need besides Litestar's own."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self, TypeAlias, TypeVar

from litestar import Litestar, Request, Router, route
from litestar.di import NamedDependency
from litestar.params import SkipValidation
from litestar.types import ASGIApp, ControllerRouterHandler

from service.http.bodies import LARGEST_BODY
from service.http.middleware import answer_options, track_requests
from service.http.problems import handle_api_error
from service.http.request import ApiRequest, prepare_request
from service.http.responses import encode_response, json_reply

T = TypeVar("T")

get = partial(route, http_method=["GET", "HEAD"])
"""Like `litestar.get`, but the route also answers HEAD."""

Injected: TypeAlias = NamedDependency[SkipValidation[T]]
"""A use case, injected under its name in `app.Services`."""


class FrequentRoute(route):
    """A handler that skips two steps which a move does not need. It must return a struct, to a write."""

    __slots__ = ()

    def __copy__(self) -> Self:
        """Litestar copies a handler for its guard, but our guards only read it."""
        return self

    async def to_response(self, app: Litestar, data: Any, request: Request[Any, Any, Any]) -> ASGIApp:
        """Litestar's `Response` provides for cookies, media types and more."""
        return await json_reply(self.status_code, data)


class _MountedOnce(Router):
    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        """Litestar copies a router in case it is mounted twice. That is a quarter of building the app."""
        return self


def api_router(handlers: Sequence[ControllerRouterHandler]) -> Router:
    """A request passes through: middleware, the guard, `before_request`, the handler, `after_request`."""
    return _MountedOnce(
        "/",
        route_handlers=handlers,
        middleware=[answer_options, track_requests],
        request_class=ApiRequest,
        request_max_body_size=LARGEST_BODY,
        before_request=prepare_request,
        after_request=encode_response,
        exception_handlers={Exception: handle_api_error},
    )
