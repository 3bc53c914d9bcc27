"""Disputes and their resolutions."""

import logging
import secrets
from collections.abc import Sequence
from typing import Annotated, Literal, get_args

from msgspec import Meta

from domain.audit.export import SALT_BYTES
from domain.audit.finding import first_bad_seq, legible_rulings
from domain.fairness.chain import text_hash
from domain.game.decisions.disputes import dispute_by
from domain.game.ids import event_id as id_of
from domain.game.log_format.commands import OpenDispute, Resolution, ResolveDispute
from domain.game.state import Dispute, DisputeStatus, Game
from domain.game.views.disputes import DisputeView, show_disputes
from domain.refusal import Conflict
from service.api import inputs
from service.api.call import Call
from service.api.inputs import LONGEST_TEXT, EventId, Request
from service.api.operation import operation
from service.api.paging import LongPages, Page, ShortPages, page_of, read_time_cursor, time_cursor
from service.errors import NotFound, TryLater
from service.store import events, lobby, texts
from service.store.texts import Text

log = logging.getLogger("croupier.api")


class NewDispute(Request, frozen=True):
    """A dispute to open."""

    claim: Annotated[str, Meta(min_length=1, max_length=LONGEST_TEXT)]
    """What you hold to be wrong. Until the game ends, only you and auditors can read it."""


class NewResolution(Request, frozen=True):
    """An auditor's ruling on a dispute."""

    outcome: Resolution
    """`voided` is upheld, and the result does not stand. Only an ended game can be voided."""
    note: Annotated[str, Meta(max_length=LONGEST_TEXT)]
    """Your reasons. The players can read them once the game has ended."""


class DisputeSearch(ShortPages, frozen=True, kw_only=True):
    status: Literal["open", "resolved", "dismissed", "upheld", "voided"] | None = None
    """Only disputes with this status. `resolved` is any but `open`."""


@operation("POST", "/v1/events/{event_id}/disputes", "player", status=201, refusals=(409,))
async def open_dispute(call: Call, event_id: EventId, body: NewDispute) -> DisputeView:
    """Dispute an event

    The game is derived again up to that event, and the finding attached at once. Play goes on (G-4). A
    seated player may dispute each event once, and 10 events in a game.
    """
    node, me = call.node, call.me.id
    text = Text(me, secrets.token_bytes(SALT_BYTES), inputs.text(body.claim, "claim"))
    game = await call.game_with(event_id)
    if dispute_by(game, me, event_id.seq) is None:
        game.own_seat(me)  # Nobody else sets off the work.
        call.limiter.audits.spend(me)
        entries = await events.read(node.database, game.id)
        first_bad = await node.auditing.run(first_bad_seq, game.id, entries, event_id.seq)
        command = OpenDispute(me, event_id.seq, text_hash(text.salt, text.words), first_bad)
        game = (await call.submit(game.id, command, text)).head.game
    dispute = dispute_by(game, me, event_id.seq)
    assert dispute is not None
    [shown] = await _shown(call, game, [dispute])
    if shown.claim not in (text.words, None):  # None: its author's erasure came first.
        raise Conflict("already_disputed", f"You have disputed this event with another claim, in {shown.id}.")
    return shown


@operation("GET", "/v1/disputes/{dispute_id}")
async def get_dispute(call: Call, dispute_id: EventId) -> DisputeView:
    """Read a dispute"""
    game = (await call.game(dispute_id.game_id)).game
    [shown] = await _shown(call, game, [_dispute(game, dispute_id)])
    return shown


@operation("GET", "/v1/games/{game_id}/disputes")
async def list_game_disputes(call: Call, game_id: str, query: LongPages) -> Page[DisputeView]:
    """List a game's disputes"""
    game = (await call.game(game_id)).game
    page = page_of(game.disputes, query, lambda dispute: id_of(game_id, dispute.seq))
    return Page(await _shown(call, game, page.items), page.next)


@operation("GET", "/v1/disputes", "auditor")
async def list_disputes(call: Call, query: DisputeSearch) -> Page[DisputeView]:
    """List all disputes

    The auditors' queue, oldest first.
    """
    groups: dict[str | None, tuple[str, ...]] = {
        None: get_args(DisputeStatus),
        "resolved": get_args(Resolution),
    }
    statuses = groups.get(query.status) or [str(query.status)]
    after = read_time_cursor(query.cursor) if query.cursor else None
    found = await lobby.disputes(call.node.database, list(statuses), after, query.limit + 1)
    page = found[: query.limit]
    ids = [id_of(game_id, seq) for _, game_id, seq in page]
    shown: dict[str, DisputeView] = {}
    for game_id in dict.fromkeys(game_id for _, game_id, _ in page):
        shown |= {dispute.id: dispute for dispute in await _queued(call, game_id, ids)}
    cursor = time_cursor(page[-1][0], ids[-1]) if len(found) > query.limit else None
    return Page([shown[dispute_id] for dispute_id in ids if dispute_id in shown], cursor)


@operation("PUT", "/v1/disputes/{dispute_id}/resolution", "auditor", refusals=(409,))
async def resolve_dispute(call: Call, dispute_id: EventId, body: NewResolution) -> DisputeView:
    """Resolve a dispute

    A resolution is final (G-4).
    """
    text = Text(
        call.me.id, secrets.token_bytes(SALT_BYTES), inputs.text(body.note, "note", may_be_blank=True)
    )
    _dispute((await call.game(dispute_id.game_id)).game, dispute_id)
    command = ResolveDispute(call.me.id, dispute_id.seq, body.outcome, text_hash(text.salt, text.words))
    game = (await call.submit(dispute_id.game_id, command, text)).head.game
    [shown] = await _shown(call, game, [_dispute(game, dispute_id)])
    assert shown.resolution is not None
    if shown.resolution.note not in (text.words, None):  # None: erased, so only the outcome can differ.
        raise Conflict(
            "already_resolved", "The dispute was resolved with another note, and that is final.", "G-4"
        )
    return shown


def _dispute(game: Game, dispute_id: EventId) -> Dispute:
    dispute = game.dispute_at(dispute_id.seq)
    if dispute is None:
        raise NotFound("dispute_not_found", f"There is no dispute {dispute_id}.")
    return dispute


async def _queued(call: Call, game_id: str, ids: Sequence[str]) -> list[DisputeView]:
    """One game's part of the queue. A game that cannot be read must not block the others."""
    try:
        game = (await call.game(game_id)).game
        return await _shown(call, game, [one for one in game.disputes if id_of(game_id, one.seq) in ids])
    except TryLater:
        raise
    except Exception:
        log.exception("The disputes of game %s cannot be read. Run `croupier rebuild`.", game_id)
        return []


async def _shown(call: Call, game: Game, disputes: Sequence[Dispute]) -> list[DisputeView]:
    if not disputes:
        return []
    node = call.node
    entries = await events.read(node.database, game.id, last=max(dispute.seq for dispute in disputes))
    found, _ = await node.reading.run(legible_rulings, entries)
    words = {seq: text.words for seq, text in (await texts.of_game(node.database, game.id)).items()}
    return show_disputes(game, disputes, found, words, call.player_id, call.is_auditor)
