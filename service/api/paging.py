"""Lists, a page at a time."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Generic, TypeVar

from msgspec import Meta, Struct

from service.api import inputs
from service.api.inputs import Request
from service.errors import Malformed

T = TypeVar("T")
TIME_CURSOR = rf"([0-9]{{1,15}})_({inputs.GAME_ID})(?:\.({inputs.NUMBER}))?"
_is_cursor = re.compile(TIME_CURSOR).fullmatch


class Page(Struct, Generic[T], frozen=True):
    """One page of a list."""

    items: Sequence[T]
    """This page's items."""
    next: str | None = None
    """The `cursor` of the next page, or null after the last."""


class ShortPages(Request, frozen=True, kw_only=True):
    cursor: str | None = None
    """The `next` of the page before."""
    limit: Annotated[int, Meta(ge=1, le=100)] = 20
    """The most items in a page."""


class LongPages(Request, frozen=True, kw_only=True):
    cursor: str | None = None
    """The `next` of the page before."""
    limit: Annotated[int, Meta(ge=1, le=1000)] = 200
    """The most items in a page."""


def time_cursor(at: int, identity: str) -> str:
    """A place in a list that is ordered by time, and then by the id of a game or an event."""
    return f"{at}_{identity}"


def read_time_cursor(cursor: str) -> tuple[int, str, int]:
    match = _is_cursor(cursor)
    if match is None:
        raise _bad_cursor()
    return int(match[1]), match[2], int(match[3] or 0)


def page_of(items: Sequence[T], query: LongPages, identity: Callable[[T], str]) -> Page[T]:
    """A page of a list that is at hand whole. The cursor is the last item's identity."""
    identities = [identity(item) for item in items]
    if query.cursor is not None and query.cursor not in identities:
        raise _bad_cursor()
    start = 0 if query.cursor is None else identities.index(query.cursor) + 1
    end = start + query.limit
    return Page(items[start:end], identities[end - 1] if end < len(items) else None)


def _bad_cursor() -> Malformed:
    return Malformed("bad_cursor", "`cursor` must be the `next` of an earlier page of this list.")
