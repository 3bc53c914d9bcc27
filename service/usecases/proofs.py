"""Receipts, exports, their verification, and the keys that sign them."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Raw, Struct

from domain.audit.export import Export, ExportedEvent, ExportedText, export_format
from domain.audit.receipt import PublicKey, Receipt
from domain.audit.verify import AuditReport, UnreadableDocument, parse_document, verify_export
from domain.refusal import Conflict
from service.ed25519 import check_signature
from service.errors import Malformed
from service.play.accounts import Accounts
from service.play.worker_thread import WorkerThread
from service.receipt_signer import Signer
from service.store import events, keys, texts
from service.store.database import Database
from service.usecases.access import GameAccess
from service.usecases.actor import Actor
from service.usecases.paging import Page, PageRequest, page_of
from service.usecases.quotas import Quotas

_as_json = msgspec.json.Decoder(Raw).decode
"""Keeps the very bytes, but fails on a damaged record that would spoil the JSON of the whole export."""


class AuditRequest(Struct, frozen=True, forbid_unknown_fields=True):
    """An export to verify."""

    export: dict[str, Any]
    """The export, as it was downloaded."""
    receipts: list[dict[str, Any]] | None = msgspec.field(default_factory=list)
    """Receipts to hold against it."""


@dataclass
class Proofs:
    _database: Database
    _access: GameAccess
    _accounts: Accounts
    _quotas: Quotas
    _signer: Signer
    _auditing: WorkerThread
    _reading: WorkerThread

    async def receipt(self, actor: Actor, game_id: str) -> Receipt:
        return await self._signer.sign(await self._access.head(actor, game_id))

    async def export(self, actor: Actor, game_id: str) -> Export:
        head = await self._access.head(actor, game_id)
        game = head.game
        if not game.ended:
            detail = "An export reveals the seeds, so there is none until the game has ended."
            raise Conflict("game_not_ended", detail)
        entries = await events.read(self._database, game_id, last=game.seq)
        signed = await self._signer.sign(head)
        return Export(
            format=await self._reading.run(export_format, entries),
            game_id=game_id,
            events=[ExportedEvent(_as_json(entry.body), entry.hash.hex()) for entry in entries],
            head=signed,
            keys=[key for key in await keys.published(self._database) if key.id == signed.key_id],
            names={player_id: name for player_id, name in (await self._accounts.names(game)).items() if name},
            texts=[
                ExportedText(seq, text.salt.hex(), text.words)
                for seq, text in (await texts.of_game(self._database, game_id)).items()
                if seq <= game.seq
            ],
        )

    async def audit(self, actor: Actor, upload: Callable[[], Awaitable[bytes]]) -> AuditReport:
        """`upload` gives an `AuditRequest` in JSON. It is large, so it is read only once there is room."""
        self._quotas.audits.spend(actor.account)
        with self._quotas.upload():
            return await self._auditing.run(_audit, await upload(), await keys.published(self._database))

    async def public_keys(self, page: PageRequest) -> Page[PublicKey]:
        return page_of(await keys.published(self._database), page, lambda key: key.id)


def _audit(body: bytes, trusted: Sequence[PublicKey]) -> AuditReport:
    try:
        asked = msgspec.convert(parse_document(body), AuditRequest)
        return verify_export(
            asked.export, receipts=asked.receipts or [], keys=trusted, check_signature=check_signature
        )
    except msgspec.ValidationError as error:
        raise Malformed("invalid_body", f"The body does not fit: {error}.") from None
    except UnreadableDocument as error:
        raise Malformed("unreadable_document", str(error)) from None
