"""Finding games: the lobby, a player's own games, and the history."""

from collections.abc import Sequence
from dataclasses import dataclass

from domain import registry
from domain.game.log import Head
from domain.game.views.game import GameView, show
from domain.game.views.perspective import Perspective
from service.errors import Malformed, Unauthenticated
from service.play.accounts import Accounts
from service.play.games import Games
from service.play.snapshots import Snapshots
from service.shares import VIEW, Share
from service.store import lobby
from service.store.database import Database
from service.store.lobby import GameFilter, Listed
from service.usecases.actor import Actor
from service.usecases.damage import left_out_if_unreadable
from service.usecases.paging import Page, PageRequest, read_time_cursor, time_cursor
from service.usecases.rulesets import unknown_ruleset

__all__ = ["GameFilter", "Lobby"]


@dataclass
class Lobby:
    _database: Database
    _games: Games
    _snapshots: Snapshots
    _accounts: Accounts

    async def search(self, actor: Actor, wanted: GameFilter, page: PageRequest) -> Page[GameView]:
        found = await self.find(actor, wanted, page)
        return Page(await self.show(actor, found.items), found.next)

    async def find(self, actor: Actor, wanted: GameFilter, page: PageRequest) -> Page[Listed]:
        if wanted.needs_caller and actor.caller is None:
            raise Unauthenticated("token_required", "`mine`, `my_turn` and `invited` need your token.")
        if wanted.ruleset is not None and wanted.ruleset not in registry.current():
            raise Malformed("bad_query", unknown_ruleset(wanted.ruleset))
        before = read_time_cursor(page.cursor)[:2] if page.cursor else None
        await actor.share.expect(page.limit * VIEW)
        found = await lobby.games(self._database, actor.caller, wanted, before, page.limit + 1)
        listed = found[: page.limit]
        return Page(listed, time_cursor(listed[-1].at, listed[-1].id) if len(found) > page.limit else None)

    async def show(self, actor: Actor, listed: Sequence[Listed]) -> list[GameView]:
        """Without those whose logs cannot be read."""
        heads = [head for head in await self._heads(actor.share, listed) if actor.may_see(head.game)]
        names, items = await self._accounts.names(*(head.game for head in heads)), []

        def add(head: Head) -> None:
            with left_out_if_unreadable(head.game.id):
                items.append(show(head.game, head.hash, Perspective(actor.player_id), names))

        await actor.share.map(add, heads, VIEW)
        return items

    async def _heads(self, share: Share, listed: Sequence[Listed]) -> list[Head]:
        heads = await self._snapshots.heads(share, listed)
        for game in listed:
            if game.id not in heads:
                with left_out_if_unreadable(game.id):
                    heads[game.id] = await self._games.read(share, game.id)
                    self._snapshots.keep(heads[game.id])
        return [heads[game.id] for game in listed if game.id in heads]
