"""Disputes and their resolutions."""

from typing import Annotated, Literal, get_args

from msgspec import Meta

from domain.game.dispute_state import DisputeStatus
from domain.game.ids import EventId
from domain.game.log_format.commands import Resolution
from domain.game.views.disputes import DisputeView
from service.api import inputs
from service.api.call import Call
from service.api.inputs import LONGEST_TEXT, Request
from service.api.operation import SIGNED, operation
from service.api.paging import LongPages, ShortPages
from service.usecases.paging import Page


class NewDispute(Request, frozen=True):
    """A dispute to open."""

    claim: Annotated[str, Meta(min_length=1, max_length=LONGEST_TEXT)]
    """What you hold to be wrong. Until the game ends, only you and auditors can read it."""
    salt: inputs.Hex32 | None = None
    """For a signed dispute: 64 random hex digits. Sign the SHA-256 of their bytes and the claim's."""


class NewResolution(Request, frozen=True):
    """An auditor's ruling on a dispute."""

    outcome: Resolution
    """`voided` is upheld, and the result does not stand. Only an ended game can be voided."""
    note: Annotated[str, Meta(max_length=LONGEST_TEXT)]
    """Your reasons. The players can read them once the game has ended."""


class DisputeSearch(ShortPages, frozen=True, kw_only=True):
    status: Literal["open", "resolved", "dismissed", "upheld", "voided"] | None = None
    """Only disputes with this status. `resolved` is any but `open`."""

    @property
    def statuses(self) -> tuple[DisputeStatus, ...]:
        if self.status is None:
            return get_args(DisputeStatus)
        return get_args(Resolution) if self.status == "resolved" else (self.status,)


@operation("POST", "/v1/events/{event_id}/disputes", "player", status=201, refusals=(409,), headers=SIGNED)
async def open_dispute(call: Call, event_id: EventId, body: NewDispute) -> DisputeView:
    """Dispute an event

    The game is derived again up to that event, and the finding attached at once. Play goes on (G-4). A
    seated player may dispute each event once, and 10 events in a game.
    """
    salt = bytes.fromhex(body.salt) if body.salt else None
    return await call.use.disputes.open(call.actor, event_id, inputs.text(body.claim, "claim"), salt)


@operation("GET", "/v1/disputes/{dispute_id}")
async def get_dispute(call: Call, dispute_id: EventId) -> DisputeView:
    """Read a dispute"""
    return await call.use.disputes.read(call.actor, dispute_id)


@operation("GET", "/v1/games/{game_id}/disputes")
async def list_game_disputes(call: Call, game_id: str, query: LongPages) -> Page[DisputeView]:
    """List a game's disputes"""
    return await call.use.disputes.of_game(call.actor, game_id, query.page)


@operation("GET", "/v1/disputes", "auditor")
async def list_disputes(call: Call, query: DisputeSearch) -> Page[DisputeView]:
    """List all disputes

    The auditors' queue, oldest first.
    """
    return await call.use.disputes.queue(call.actor, query.statuses, query.page)


@operation("PUT", "/v1/disputes/{dispute_id}/resolution", "auditor", refusals=(409,))
async def resolve_dispute(call: Call, dispute_id: EventId, body: NewResolution) -> DisputeView:
    """Resolve a dispute

    A resolution is final (G-4).
    """
    note = inputs.text(body.note, "note", may_be_blank=True)
    return await call.use.disputes.resolve(call.actor, dispute_id, body.outcome, note)
