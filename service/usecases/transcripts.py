"""A game as plain text."""

from collections.abc import Mapping
from dataclasses import dataclass

from domain.game.state import Game
from domain.game.views.disputes import readable_texts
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

    async def _readable_texts(self, actor: Actor, game: Game) -> Mapping[int, str]:
        written = await texts.words_of_game(self._database, game.id)
        return readable_texts(game, written, actor.player_id, actor.is_auditor)
