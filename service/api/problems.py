"""Errors as RFC 9457 problems."""

from http import HTTPStatus

from msgspec import UNSET, Struct, UnsetType

from domain.refusal import Conflict, Forbidden, Illegal, Refusal
from service import errors, metrics
from service.api.compression import UnsupportedEncoding
from service.api.replies import Reply, json_reply

_STATUSES: dict[type[Refusal], int] = {
    errors.Malformed: 400,
    errors.Unauthenticated: 401,
    Forbidden: 403,
    errors.NotFound: 404,
    Conflict: 409,
    errors.TooLarge: 413,
    UnsupportedEncoding: 415,
    Illegal: 422,
    errors.OverLimit: 429,
    errors.Unavailable: 503,
}
_TITLES = {413: "Content Too Large", 422: "Unprocessable Content"}
"""RFC 9110's names, which Python has only from 3.13 on."""
_LONGEST_DETAIL = 500  # A detail may quote the request.


class Problem(Struct, frozen=True):
    """Why a request failed (RFC 9457)."""

    type: str
    """Always `about:blank`: tell problems apart by `code`."""
    title: str
    """The name of the HTTP status."""
    status: int
    """The HTTP status."""
    code: str
    """A stable name for this kind of problem, such as `move_taken`."""
    detail: str
    """The cause, for a person to read."""
    rule: str | UnsetType = UNSET
    """The id of the rule that refused, if one did."""
    index: int | UnsetType = UNSET
    """In an oven check, the place in `oven` of the card at fault, from 0."""


def refused(refusal: Refusal) -> Reply:
    # A ruleset may raise a plain `Refusal`, or a kind of its own: the rules have said no.
    status = next((status for kind, status in _STATUSES.items() if isinstance(refusal, kind)), 422)
    reply = problem(status, refusal.code, refusal.detail, refusal.rule, getattr(refusal, "index", None))
    if isinstance(refusal, errors.TryLater):
        reply.headers.append((b"retry-after", b"%d" % refusal.retry_after))
    elif status == 401:
        reply.headers.append((b"www-authenticate", b"Bearer"))
    elif status == 415:
        reply.headers.append((b"accept-encoding", b"gzip"))
    return reply


def problem(status: int, code: str, detail: str, rule: str | None = None, index: int | None = None) -> Reply:
    metrics.REFUSALS.labels(code).inc()
    if len(detail) > _LONGEST_DETAIL:
        detail = f"{detail[: _LONGEST_DETAIL // 2]} … {detail[-_LONGEST_DETAIL // 2 :]}"
    detail = detail.encode(errors="backslashreplace").decode()
    title = _TITLES.get(status) or HTTPStatus(status).phrase
    body = Problem(
        "about:blank", title, status, code, detail, rule or UNSET, UNSET if index is None else index
    )
    reply = json_reply(body, status, b"application/problem+json")
    reply.problem_code = code
    return reply


def internal_error() -> Reply:
    return problem(
        500, "internal_error", "The service failed. Its log has the cause, under this X-Request-Id."
    )
