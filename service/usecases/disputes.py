"""Disputes and their resolutions."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from domain.audit.export import SALT_BYTES
from domain.audit.finding import first_bad_seq, legible_rulings
from domain.fairness.chain import text_hash
from domain.game.decisions.disputes import dispute_by
from domain.game.dispute_state import Dispute, DisputeStatus
from domain.game.ids import EventId, event_id
from domain.game.log_format.commands import OpenDispute, Resolution, ResolveDispute
from domain.game.state import Game
from domain.game.views.disputes import DisputeView, show_disputes
from domain.refusal import Conflict
from service.ed25519 import check_signature
from service.errors import Malformed, NotFound
from service.play.history import History
from service.store import disputes, texts
from service.store.database import Database
from service.store.texts import Text
from service.usecases.access import GameAccess
from service.usecases.actor import Actor
from service.usecases.damage import left_out_if_unreadable
from service.usecases.paging import Page, PageRequest, page_of, read_time_cursor, time_cursor
from service.usecases.quotas import Quotas
from service.usecases.receipts import Receipts


@dataclass
class Disputes:
    _database: Database
    _access: GameAccess
    _quotas: Quotas
    _receipts: Receipts
    _history: History

    async def open(self, actor: Actor, disputed: EventId, claim: str, salt: bytes | None) -> DisputeView:
        """A player who signs chooses the `salt`, since they sign the claim by its salted hash."""
        me, first_bad = actor.me.id, None
        if actor.signature and salt is None:
            raise Malformed("invalid_body", "A signed dispute needs the `salt` of its `claim_hash`.")
        game = await self._access.game_with(actor, disputed)
        if dispute_by(game, me, disputed.seq) is None:
            game.own_seat(me)  # Nobody else sets off the work.
            self._quotas.audits.spend(me)
            entries = await self._history.entries(actor.share, game.id, last=game.seq)
            first_bad = await actor.share.run(first_bad_seq, game.id, entries, disputed.seq, check_signature)
        text = _salted(me, claim, salt)
        command = OpenDispute(me, disputed.seq, text_hash(text.salt, claim), first_bad)
        transition = await self._access.submit(actor, game.id, command, text)
        game = transition.head.game
        dispute = dispute_by(game, me, disputed.seq)
        assert dispute is not None
        [shown] = await self._show(actor, game, [dispute])
        if shown.claim not in (claim, None):  # None: its author's erasure came first.
            detail = f"You have disputed this event with another claim, in {shown.id}."
            raise Conflict("already_disputed", detail)
        receipt = await self._receipts.for_command(
            actor,
            transition,
            lambda c: isinstance(c, OpenDispute) and (c.player_id, c.disputed_seq) == (me, disputed.seq),
        )
        return replace(shown, receipt=receipt)

    async def resolve(self, actor: Actor, dispute_id: EventId, outcome: Resolution, note: str) -> DisputeView:
        _dispute(await self._access.game(actor, dispute_id.game_id), dispute_id)
        text = _salted(actor.me.id, note)
        command = ResolveDispute(actor.me.id, dispute_id.seq, outcome, text_hash(text.salt, note))
        transition = await self._access.submit(actor, dispute_id.game_id, command, text)
        game = transition.head.game
        [shown] = await self._show(actor, game, [_dispute(game, dispute_id)])
        assert shown.resolution is not None
        if shown.resolution.note not in (note, None):  # None: erased, so only the outcome can differ.
            detail = "The dispute was resolved with another note, and that is final."
            raise Conflict("already_resolved", detail, "G-4")
        receipt = await self._receipts.for_command(
            actor, transition, lambda c: isinstance(c, ResolveDispute) and c.dispute_seq == dispute_id.seq
        )
        return replace(shown, receipt=receipt)

    async def read(self, actor: Actor, dispute_id: EventId) -> DisputeView:
        game = await self._access.game(actor, dispute_id.game_id)
        [shown] = await self._show(actor, game, [_dispute(game, dispute_id)])
        return shown

    async def of_game(self, actor: Actor, game_id: str, wanted: PageRequest) -> Page[DisputeView]:
        game = await self._access.game(actor, game_id)
        page = page_of(game.disputes, wanted, lambda dispute: event_id(game_id, dispute.seq))
        return Page(await self._show(actor, game, page.items), page.next)

    async def queue(
        self, actor: Actor, statuses: Sequence[DisputeStatus], wanted: PageRequest
    ) -> Page[DisputeView]:
        """The disputes of all games, oldest first."""
        after = read_time_cursor(wanted.cursor) if wanted.cursor else None
        found = await disputes.oldest(self._database, statuses, after, wanted.limit + 1)
        page = found[: wanted.limit]
        ids = [event_id(game_id, seq) for _, game_id, seq in page]
        shown: dict[str, DisputeView] = {}
        for game_id in dict.fromkeys(game_id for _, game_id, _ in page):
            with left_out_if_unreadable(game_id):
                game = await self._access.game(actor, game_id)
                listed = [one for one in game.disputes if event_id(game_id, one.seq) in ids]
                shown |= {one.id: one for one in await self._show(actor, game, listed)}
        cursor = time_cursor(page[-1][0], ids[-1]) if len(found) > wanted.limit else None
        return Page([shown[dispute_id] for dispute_id in ids if dispute_id in shown], cursor)

    async def _show(self, actor: Actor, game: Game, some: Sequence[Dispute]) -> list[DisputeView]:
        if not some:
            return []
        entries = await self._history.entries(actor.share, game.id, last=max(dispute.seq for dispute in some))
        found, _ = await actor.share.run(legible_rulings, entries)
        words = {seq: text.words for seq, text in (await texts.of_game(self._database, game.id)).items()}
        return show_disputes(game, some, found, words, {}, actor.player_id, actor.is_auditor)


def _salted(author_id: str, words: str, salt: bytes | None = None) -> Text:
    return Text(author_id, salt or secrets.token_bytes(SALT_BYTES), words)


def _dispute(game: Game, dispute_id: EventId) -> Dispute:
    dispute = game.dispute_at(dispute_id.seq)
    if dispute is None:
        raise NotFound("dispute_not_found", f"There is no dispute {dispute_id}.")
    return dispute
