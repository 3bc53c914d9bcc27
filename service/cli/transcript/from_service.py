"""The story as a running service tells it."""

import http.client
import re
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode, urlsplit

import msgspec
from msgspec import Struct

from domain import registry
from domain.game.views.table_notices import TABLE_NOTICES, DisputeResolved
from domain.ruleset import Notice
from service.cli.transcript.story import Explanation, Story

T = TypeVar("T")
_ID = re.compile(r"([A-Za-z0-9_-]{1,64})(?:\.([1-9][0-9]{0,8}))?")
_PATIENCE_SECONDS = 30
_TRIES = 4


class ServiceError(Exception):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class _Page(Struct, Generic[T]):
    items: list[T]
    next: str | None


class _Problem(Struct):
    detail: str


class _Seat(Struct):
    player_id: str | None = None
    name: str | None = None


class _Game(Struct):
    ruleset: str
    rules_version: int
    seq: int
    seats: list[_Seat]
    you: int | None


class _Resolution(Struct):
    note: str | None = None


class _Dispute(Struct):
    id: str
    claim: str | None = None
    resolution: _Resolution | None = None


class _Unfamiliar(Notice, frozen=True):
    """An event from a later release than this one."""

    tag: str

    def sentence(self) -> str:
        return f"An event of the type {self.tag}, which this release cannot tell."


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would take the token to wherever it points."""

    def redirect_request(self, *arguments: Any, **keywords: Any) -> None:
        return None


class Service:
    def __init__(self, url: str, token: str | None, invite: str | None) -> None:
        if not re.fullmatch(r"https?://[^\s/@?#]+[^\s@?#]*", url):
            raise ServiceError(
                "--url must look like http://HOST:PORT or https://HOST, with no password or query."
            )
        self._url = url.rstrip("/")
        self._opener = urllib.request.build_opener(_NoRedirects)
        self._headers = {"Accept": "application/json"}
        for option, header, prefix, secret in (
            ("--token", "Authorization", "Bearer ", token),
            ("--invite", "Invite", "", invite),
        ):
            if secret is not None:
                if not re.fullmatch("[!-~]+", secret.strip()):
                    raise ServiceError(f"{option} is empty, or holds a character that none has.")
                self._headers[header] = prefix + secret.strip()

    def get(self, path: str, shape: type[T], query: dict[str, str] | None = None) -> T:
        body = self._fetch(f"{path}?{urlencode(query)}" if query else path)
        try:
            return msgspec.json.decode(body, type=shape)
        except (msgspec.MsgspecError, ValueError, RecursionError) as error:
            raise ServiceError(f"{self._url} does not answer GET {path} as Croupier does: {error}.") from None

    def items(self, path: str, page_shape: type[_Page[T]], query: dict[str, str]) -> Iterator[T]:
        cursors = set()
        page = self.get(path, page_shape, query)
        yield from page.items
        while page.next is not None:
            if page.next in cursors:
                raise ServiceError(f"{self._url} gives the same page of {path} over and over.")
            cursors.add(page.next)
            page = self.get(path, page_shape, query | {"cursor": page.next})
            yield from page.items

    def _fetch(self, target: str, tries_left: int = _TRIES) -> bytes:
        try:
            request = urllib.request.Request(self._url + target, headers=self._headers)
            try:
                with self._opener.open(request, timeout=_PATIENCE_SECONDS) as reply:
                    return bytes(reply.read())
            except urllib.error.HTTPError as refusal:
                pause = refusal.headers.get("Retry-After", "")
                if tries_left > 1 and re.fullmatch("[0-9]", pause):
                    time.sleep(int(pause))
                    return self._fetch(target, tries_left - 1)
                said = f"GET {urlsplit(target).path} with {refusal.code}: {_cause(refusal)}"
                raise ServiceError(f"{self._url} answers {said}", refusal.code) from None
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise ServiceError(f"Cannot reach {self._url}: {getattr(error, 'reason', error)}.") from None


def story_at_service(service: Service, asked_id: str, eyes: str | None) -> Story:
    """A game's story so far, or up to one event."""
    parsed = _ID.fullmatch(asked_id)
    if parsed is None:
        raise ServiceError(f"{asked_id} is no file, no game id and no event id.")
    game_id, path = parsed[1], f"/v1/games/{parsed[1]}"
    game = service.get(path, _Game)
    last = int(parsed[2] or game.seq)
    if last > game.seq:
        raise ServiceError(f"The game has no event {last}: its last is {game.seq}.")

    ruleset = registry.find(game.ruleset, game.rules_version)
    kinds: tuple[type[Notice], ...] = (*TABLE_NOTICES, *(ruleset.notice_types if ruleset else ()))
    known = {kind.__struct_config__.tag: kind for kind in kinds}
    notices: list[Notice] = []
    for event in service.items(f"{path}/events", _Page[dict[str, Any]], {"as": eyes} if eyes else {}):
        notices.append(_notice(event, known.get(str(event.get("type")))))
        if len(notices) == last:
            break

    told = {notice.id for notice in notices}
    rulings = [
        one for one in service.items(f"{path}/rulings", _Page[Explanation], {}) if one.event_id in told
    ]
    if parsed[2] and (later := _ruling_on(service, asked_id)) and later.event_id not in told:
        rulings.append(later)

    disputes = {one.id: one for one in service.items(f"{path}/disputes", _Page[_Dispute], {})}
    texts = {one.id: one.claim for one in disputes.values() if one.claim}
    for notice in notices:
        resolved = disputes.get(notice.dispute_id) if isinstance(notice, DisputeResolved) else None
        if resolved and resolved.resolution and resolved.resolution.note:
            texts[notice.id] = resolved.resolution.note

    names = {seat.player_id: seat.name for seat in game.seats if seat.player_id and seat.name}
    own_eyes = "spectator" if game.you is None else f"seat:{game.you}"
    return Story(game_id, eyes or own_eyes, notices, rulings, names, texts)


def _notice(event: dict[str, Any], kind: type[Notice] | None) -> Notice:
    try:
        if kind is None:
            return msgspec.convert(
                event | {"type": "_Unfamiliar", "tag": str(event.get("type"))}, _Unfamiliar
            )
        # No sentence speaks of the options, whose type only their ruleset knows.
        return msgspec.convert(event | {"options": {}} if event["type"] == "game_created" else event, kind)
    except msgspec.ValidationError as error:
        raise ServiceError(f"The service sent an event that cannot be read: {error}.") from None


def _ruling_on(service: Service, event_id: str) -> Explanation | None:
    """An order is judged long after the event that played it."""
    try:
        return service.get(f"/v1/events/{event_id}/ruling", Explanation)
    except ServiceError as error:
        if error.status == 404:
            return None
        raise


def _cause(refusal: urllib.error.HTTPError) -> str:
    if 300 <= refusal.code < 400:
        return (
            f"it redirects to {refusal.headers.get('Location')}. If you trust that address, give it as --url."
        )
    try:
        return msgspec.json.decode(refusal.read(), type=_Problem).detail
    except (msgspec.MsgspecError, RecursionError):
        return f"{refusal.reason}."
