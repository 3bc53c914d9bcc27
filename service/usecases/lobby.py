"""Finding games: the lobby, a player's own games, and the history."""

from dataclasses import dataclass

from domain import registry
from domain.game.views.game import GameView, show
from domain.game.views.perspective import Perspective
from service.errors import Malformed, Unauthenticated
from service.play.accounts import Accounts
from service.play.games import Games
from service.store import lobby
from service.store.database import Database
from service.store.lobby import GameFilter
from service.usecases.actor import Actor
from service.usecases.damage import left_out_if_unreadable
from service.usecases.paging import Page, PageRequest, read_time_cursor, time_cursor
from service.usecases.rulesets import unknown_ruleset

__all__ = ["GameFilter", "Lobby"]


@dataclass
class Lobby:
    _database: Database
    _games: Games
    _accounts: Accounts

    async def search(self, actor: Actor, wanted: GameFilter, page: PageRequest) -> Page[GameView]:
        if (wanted.mine or wanted.my_turn) and actor.caller is None:
            raise Unauthenticated("token_required", "`mine` and `my_turn` need your token.")
        if wanted.ruleset is not None and wanted.ruleset not in registry.current():
            raise Malformed("bad_query", unknown_ruleset(wanted.ruleset))
        before = read_time_cursor(page.cursor)[:2] if page.cursor else None
        found = await lobby.games(self._database, actor.caller, wanted, before, page.limit + 1)
        listed, items, cursor = [], [], None
        for game_id, created_at, head in found[: page.limit]:
            cursor = time_cursor(created_at, game_id)
            with left_out_if_unreadable(game_id):
                listed.append((await self._games.read(game_id, head)).game)
        names = await self._accounts.names(*listed)
        for game in filter(actor.may_see, listed):
            with left_out_if_unreadable(game.id):
                items.append(show(game, Perspective(actor.player_id), names))
        return Page(items, cursor if len(found) > page.limit else None)
