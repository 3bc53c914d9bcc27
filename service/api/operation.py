"""An operation of the API, declared once for both the router and the OpenAPI document.

A route is a function whose annotations say what it takes and gives: `call`, then the path's
parameters, then `query` and `body` if it has them. Its name is the operation's id, and its
docstring the summary and description.
"""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from msgspec import Struct

from service.api.access import Access
from service.api.inputs import Request, Respell

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
Route = Callable[..., Awaitable[Any]]
SIGNED = ("Command-Signature",)
"""The `headers` of a route that gives a player's command."""


class Operation(Struct, frozen=True):
    method: Method
    path: str
    route: Route
    access: Access
    status: int
    refusals: tuple[int, ...]
    """The statuses that it can refuse with, besides those that follow from its access, path and body."""
    headers: tuple[str, ...]
    """The request headers that it reads, besides Authorization and Invite."""
    upload: type | None
    """The shape of a large body, which the route reads itself."""
    respell: Respell | None = None
    """Puts the names in a decoded body right, before it is held against its type."""

    @property
    def id(self) -> str:
        return self.route.__name__

    @property
    def methods(self) -> list[Method | Literal["HEAD"]]:
        return ["GET", "HEAD"] if self.method == "GET" else [self.method]

    @property
    def query_type(self) -> Any:
        return get_type_hints(self.route).get("query", Request)

    @property
    def body_type(self) -> Any:
        return get_type_hints(self.route).get("body")

    @property
    def documented_body_type(self) -> Any:
        """`Annotated[X, Y]` is a body that the route takes as an X, and that its use case reads as a Y."""
        kind = get_type_hints(self.route, include_extras=True).get("body")
        return get_args(kind)[1] if get_origin(kind) is Annotated else kind

    @property
    def reply_type(self) -> Any:
        return get_type_hints(self.route)["return"]


def operation(
    method: Method,
    path: str,
    access: Access = "anyone",
    *,
    status: int = 200,
    refusals: tuple[int, ...] = (),
    headers: tuple[str, ...] = (),
    upload: type | None = None,
) -> Callable[[Route], Operation]:
    return lambda route: Operation(method, path, route, access, status, refusals, headers, upload)
