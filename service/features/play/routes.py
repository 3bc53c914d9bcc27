"""The routes for making moves and following games."""

import re
from typing import Annotated, Any

from litestar import Controller, Response
from litestar.openapi import ResponseSpec
from litestar.params import HeaderParameter, PathParameter
from msgspec import UNSET, UnsetType

from domain.messages import msg
from domain.ruleset import Action
from service import ids
from service.errors import Malformed
from service.features.feed.service import FeedReading, PersonalMessage
from service.features.play.game_stream import StreamMessage, StreamPosition
from service.features.play.service import MoveReply, Moves, Watching
from service.http.actions import SentAction
from service.http.context import current
from service.http.guards import any_token, anyone, players_only
from service.http.parameters import (
    LARGEST_NUMBER,
    LOG_POSITION,
    GameId,
    WithText,
    documented,
    is_number,
    log_position,
)
from service.http.problems import refusals
from service.http.request import ApiRequest
from service.http.routing import FrequentRoute, Injected, get
from service.http.sse import EventStream, stream_of

MoveNumber = Annotated[int, PathParameter(description="The game's `turn.move`.", ge=1, le=LARGEST_NUMBER)]
LastGameEvent = Annotated[
    str | None,
    HeaderParameter(
        name="Last-Event-ID",
        description="The `id` of the last message received. `0` asks for every event.",
        schema_extra=documented(f"({LOG_POSITION})?", f"({LOG_POSITION})~{ids.NUMBER}"),
    ),
]
LastFeedCursor = Annotated[
    str | None,
    HeaderParameter(name="Last-Event-ID", description="The last `id` received, or a `next` of the feed."),
]

_DIGEST = "[0-9a-fA-F]{64}"
_match_digest = re.compile(_DIGEST).fullmatch
_SEEN = {
    "name": "Seen",
    "in": "header",
    "description": "With a Command-Signature, the SHA-256 in hex of the RFC 8785 form of `{view, legal}`, "
    "exactly as you were shown them. The signed `request` then has it too, as `seen`, in lower case (G-21).",
    "schema": {"type": "string"} | documented(_DIGEST),
}


class MovesController(Controller):
    """Making a move."""

    tags = ("moves",)

    @FrequentRoute(
        "/v1/games/{game_id:str}/moves/{move:str}",
        http_method="PUT",
        guards=[players_only],
        responses=refusals(422),
        signed=True,
        raw_headers=[_SEEN],  # Litestar would parse every header of every move for a declared parameter.
        cached_token=True,
        raw_body=Action,
    )
    async def make_move(
        self, request: ApiRequest, game_id: GameId, move: MoveNumber, text: WithText = False
    ) -> MoveReply:
        """Make a move

        `move` is the game's `turn.move`, and the body one of its `legal` actions. Repeating the same action
        gives the same reply, however much later. A refusal stores nothing.

        A signed move may have `Seen`. If that is not the digest of your true `view` and `legal`, the reply
        is 409 `view_mismatch`. It is checked last.
        """
        moves: Moves = request.app.state.services.moves  # Injecting it would add to the cost of every move.
        action = SentAction(await request.body())
        return await moves.make(request.actor, game_id, move, action.under, text, _seen())


class StreamsController(Controller):
    """Live updates."""

    tags = ("streams",)

    @get(
        "/v1/games/{game_id:str}/stream",
        guards=[anyone],
        responses={
            200: stream_of(StreamMessage),
            204: ResponseSpec(None, description="The game has ended, and all of it was sent."),
        },
    )
    async def stream_game(
        self,
        request: ApiRequest,
        watching: Injected[Watching],
        game_id: GameId,
        text: WithText = False,
        last_event_id: LastGameEvent = None,
    ) -> Response[Any]:
        """Follow a game

        Server-sent events, each `{events, game}` with the last event's id as its `id`. A stream starts with
        the present state and no events, or with everything since Last-Event-ID. A comment line follows 15
        seconds of silence. It closes once an ended game is fully sent, and resuming there gives 204. If
        it closes sooner, resume it. Browsers read it with `fetch`, since `EventSource` cannot send the token.

        In a game that was restored from a backup, an `id` ends in `~` and the game's `restores`. Resuming
        from the history that the restore lost gets 409 `cursor_lost`: read the game again, and open a new
        stream.
        """
        resume = _stream_position(last_event_id, game_id) if last_event_id else None
        subscription = await watching.subscribe(request.actor, game_id, resume, text)
        return EventStream(subscription) if subscription else Response(None, status_code=204)

    @get(
        "/v1/players/me/stream",
        guards=[any_token],
        responses={200: stream_of(PersonalMessage)} | refusals(409),
    )
    async def stream_me(
        self, request: ApiRequest, feed: Injected[FeedReading], last_event_id: LastFeedCursor = None
    ) -> Response[Any]:
        """Follow all my games

        Server-sent events: the milestones of my games; `invitation_declined` and `removed_from_table`, which
        are stored like them; and the prompts `your_turn`, `deadline_near`, `seed_awaited` and `invited`. An
        auditor gets the milestones of every dispute. Milestones start at the present, or after Last-Event-ID.
        Prompts are sent again on each connect while they hold, with the same `event_id`. Every `id` is a
        cursor of the feed, and a new stream begins with one that has no data. It closes when its token ends.
        """
        return EventStream(await feed.subscribe(request.actor, last_event_id))


def _seen() -> str | UnsetType:
    header = current.get().header(b"seen")
    if header is None:
        return UNSET
    if not _match_digest(header):
        raise Malformed("bad_header", msg("`Seen` must be 64 hex digits."))
    return header.lower()


def _stream_position(last_event_id: str, game_id: str) -> StreamPosition:
    """An event's id or number, followed in a restored game by `~` and the number of restores."""
    event, tilde, restores = last_event_id.partition("~")
    if tilde and not is_number(restores):
        raise Malformed(
            "bad_cursor", msg("`Last-Event-ID` must be the id of a message of this game's stream.")
        )
    return StreamPosition(log_position(event, game_id, "Last-Event-ID"), int(restores or 0))
