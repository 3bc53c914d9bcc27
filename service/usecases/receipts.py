"""The receipt for a command, whether it took effect just now or before."""

from collections.abc import Callable
from dataclasses import dataclass

from domain.audit.receipt import Receipt
from domain.game.log import Transition
from domain.game.log_format.commands import Command
from service.receipt_signer import Signer
from service.usecases.actor import Actor
from service.usecases.repeats import Repeats


@dataclass
class Receipts:
    _repeats: Repeats
    _signer: Signer

    async def for_command(
        self, actor: Actor, transition: Transition, is_it: Callable[[Command], bool]
    ) -> Receipt:
        """A repeat gets the receipt of the latest command that `is_it`.

        If there is none, as when the clock came first, it gets a statement of the head alone.
        """
        if not transition.records:
            transition = await self._repeats.first_time(actor, transition.head, is_it) or transition
        command = transition.records[0].command if transition.records else None
        return await self._signer.sign(transition.head, command)
