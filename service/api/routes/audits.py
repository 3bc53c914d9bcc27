"""Receipts, exports, their verification, and the keys that sign them."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Raw

from domain.audit.export import EXPORT_FORMAT, Export, ExportedEvent, ExportedText
from domain.audit.receipt import PublicKey, Receipt
from domain.audit.verify import (
    MAX_EXPORT_BYTES,
    AuditReport,
    UnreadableDocument,
    parse_document,
    verify_export,
)
from domain.refusal import Conflict
from service.api.call import Call
from service.api.inputs import Request
from service.api.operation import operation
from service.api.paging import LongPages, Page, page_of
from service.ed25519 import check_signature
from service.errors import Malformed
from service.store import events, keys, texts

_as_json = msgspec.json.Decoder(Raw).decode
"""Keeps the very bytes, but fails on a damaged record that would spoil the JSON of the whole export."""


class AuditRequest(Request, frozen=True):
    """An export to verify."""

    export: dict[str, Any]
    """The export, as it was downloaded."""
    receipts: list[dict[str, Any]] = msgspec.field(default_factory=list)
    """Receipts to hold against it."""


@operation("GET", "/v1/games/{game_id}/receipt")
async def get_receipt(call: Call, game_id: str) -> Receipt:
    """Sign a game's present head"""
    return await call.node.signer.sign(await call.game(game_id))


@operation("GET", "/v1/games/{game_id}/export", refusals=(409,))
async def export_game(call: Call, game_id: str) -> Export:
    """Export an ended game

    The whole log with its seeds, under a signed head: what `croupier verify` reads.
    """
    node, head = call.node, await call.game(game_id)
    game = head.game
    if not game.ended:
        raise Conflict(
            "game_not_ended", "An export reveals the seeds, so there is none until the game has ended."
        )
    entries = await events.read(node.database, game_id, last=game.seq)
    signed = await node.signer.sign(head)
    return Export(
        format=EXPORT_FORMAT,
        game_id=game_id,
        events=[ExportedEvent(_as_json(entry.body), entry.hash.hex()) for entry in entries],
        head=signed,
        keys=[key for key in await keys.published(node.database) if key.id == signed.key_id],
        names={player_id: name for player_id, name in (await node.accounts.names(game)).items() if name},
        texts=[
            ExportedText(seq, text.salt.hex(), text.words)
            for seq, text in (await texts.of_game(node.database, game_id)).items()
            if seq <= game.seq
        ],
    )


@operation("POST", "/v1/audits", upload=AuditRequest)
async def audit_export(call: Call) -> AuditReport:
    """Verify an export

    The same report as `croupier verify`. It uses the document and this service's public keys, never a
    stored game.
    """
    call.limiter.audits.spend(call.account)
    with call.limiter.upload():
        body = await call.body(MAX_EXPORT_BYTES)
        return await call.node.auditing.run(_audit, body, await keys.published(call.node.database))


@operation("GET", "/v1/keys")
async def list_keys(call: Call, query: LongPages) -> Page[PublicKey]:
    """List the public keys

    Those that sign receipts, newest first. Retired keys stay for ever.
    """
    return page_of(await keys.published(call.node.database), query, lambda key: key.id)


def _audit(body: bytes, trusted: Sequence[PublicKey]) -> AuditReport:
    try:
        asked = msgspec.convert(parse_document(body), AuditRequest)
        return verify_export(
            asked.export, receipts=asked.receipts, keys=trusted, check_signature=check_signature
        )
    except msgspec.ValidationError as error:
        raise Malformed("invalid_body", f"The body does not fit: {error}.") from None
    except UnreadableDocument as error:
        raise Malformed("unreadable_document", str(error)) from None
