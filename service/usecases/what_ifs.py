"""Asking what would have happened after another move."""

from dataclasses import dataclass

from domain.game.ids import EventId
from domain.game.log_format.record import decoder
from domain.game.views.sentences import display_names
from domain.game.what_if.branch import branch
from domain.game.what_if.report import WhatIf, report
from service.play.accounts import Accounts
from service.play.history import History
from service.usecases.access import GameAccess
from service.usecases.actor import Actor
from service.usecases.moves import ActionReader


@dataclass
class WhatIfs:
    _access: GameAccess
    _history: History
    _accounts: Accounts

    async def ask(self, actor: Actor, event: EventId, action_under: ActionReader, text: bool) -> WhatIf:
        """The answer shows every card, and so can a refusal, so both come after the check for `as=all`."""
        game, _ = await self._access.look(actor, await self._access.game_with(actor, event), "all")
        share, action = actor.share, action_under(game.ruleset)
        entries = await self._history.entries(share, game.id, 1, game.seq)
        records = await share.map(decoder(game.ruleset), [entry.body for entry in entries])
        other = await share.run(branch, entries, records, event.seq, action)
        names = await self._accounts.names(game)
        return await share.run(report, game, other, names, display_names(game, names) if text else None)
