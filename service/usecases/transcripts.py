"""A game as plain text."""

from dataclasses import dataclass

from domain.game.state import Game
from domain.game.views.transcript import Excerpt, transcript
from service.play.accounts import Accounts
from service.play.history import History
from service.store import texts
from service.store.database import Database
from service.usecases.access import GameAccess
from service.usecases.actor import Actor


@dataclass
class Transcripts:
    _database: Database
    _access: GameAccess
    _history: History
    _accounts: Accounts

    async def read(self, actor: Actor, game_id: str, as_: str | None, excerpt: Excerpt) -> str:
        game, perspective = await self._access.look(actor, await self._access.game(actor, game_id), as_)
        # The same names as in an export, so that both give the same transcript.
        names, written = await self._accounts.names(game), await self._readable_texts(actor, game)
        records = await self._history.records(actor.share, game)
        lines = await actor.share.run(transcript, records, perspective, names, written, excerpt)
        return "\n".join([*lines, ""])

    async def _readable_texts(self, actor: Actor, game: Game) -> dict[int, str]:
        """While a game goes on, another's words could pass cards to a partner."""
        reads_all = actor.is_auditor or game.ended
        written = await texts.of_game(self._database, game.id)
        return {
            seq: text.words for seq, text in written.items() if reads_all or text.author_id == actor.player_id
        }
