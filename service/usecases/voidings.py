"""Voiding a game without a dispute, and reading why a game is void."""

from dataclasses import dataclass

from msgspec.structs import replace

from domain.game.log_format.commands import VoidGame
from domain.game.state import Game
from domain.game.views.disputes import VoidingView, show_voiding
from domain.game.views.game import GameView
from domain.refusal import Conflict
from service.errors import NotFound
from service.store import texts
from service.store.database import Database
from service.store.texts import Text
from service.usecases.access import GameAccess
from service.usecases.actor import Actor
from service.usecases.receipts import Receipts


@dataclass
class Voidings:
    _database: Database
    _access: GameAccess
    _receipts: Receipts

    async def void(self, actor: Actor, game_id: str, note: str) -> GameView:
        text = Text.salted(actor.me.id, note)
        transition = await self._access.submit(actor, game_id, VoidGame(actor.me.id, text.hash), text)
        # A note is None once erased, and then nothing can differ.
        if not transition.records and (await self._show(transition.head.game)).note not in (note, None):
            raise Conflict(
                "already_voided", "The game was voided with another note, and that is final.", "G-10"
            )
        receipt = await self._receipts.for_command(actor, transition, lambda c: isinstance(c, VoidGame))
        return replace(await self._access.show(actor, transition.head), receipt=receipt)

    async def read(self, actor: Actor, game_id: str) -> VoidingView:
        return await self._show(await self._access.game(actor, game_id))

    async def _show(self, game: Game) -> VoidingView:
        shown = show_voiding(game, await texts.words_of_game(self._database, game.id))
        if shown is None:
            raise NotFound("not_voided", "The game has not been voided.")
        return shown
