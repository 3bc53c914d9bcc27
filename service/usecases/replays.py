"""Looking back at a game: its events, its state at any of them, and the referee's rulings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from domain.game.fold import fold, moments
from domain.game.ids import EventId, event_id
from domain.game.log_format.record import Record
from domain.game.state import Game
from domain.game.views.game import GameView, Names, show
from domain.game.views.notices import notice
from domain.game.views.perspective import Perspective
from domain.game.views.rulings import ruling_on, rulings
from domain.ruleset import Notice, Ruling
from service.errors import NotFound
from service.play.accounts import Accounts
from service.play.games import Games
from service.play.worker_thread import WorkerThread
from service.usecases.access import GameAccess
from service.usecases.actor import Actor
from service.usecases.paging import Page, PageRequest, page_of


class Replay(Struct, frozen=True):
    """One moment of a game."""

    event: Notice
    """The event."""
    game: GameView
    """The game just after it. Between the events of one move, `turn` is null and `legal` empty."""


class Stretch(NamedTuple):
    """A page of a log: `limit` events at most, from the one that follows number `after`."""

    after: int
    limit: int

    def within(self, game: Game) -> tuple[int, int, str | None]:
        """Its first and last event numbers, and the cursor of the next page."""
        last = min(self.after + self.limit, game.seq)
        return self.after + 1, last, event_id(game.id, last) if last < game.seq else None


@dataclass
class Replays:
    """`as_` is the perspective asked for: `seat:N`, `spectator`, `all`, or None for the actor's own."""

    _access: GameAccess
    _games: Games
    _accounts: Accounts
    _reading: WorkerThread

    async def events(self, actor: Actor, game_id: str, as_: str | None, stretch: Stretch) -> Page[Notice]:
        game, perspective = await self._access.look(actor, await self._access.game(actor, game_id), as_)
        first, last, cursor = stretch.within(game)
        records, viewer = await self._games.records(game, first, last), perspective.viewer(game)
        return Page([notice(game, record, viewer) for record in records], cursor)

    async def event(self, actor: Actor, event: EventId, as_: str | None) -> Notice:
        game, perspective = await self._access.look(actor, await self._access.game_with(actor, event), as_)
        [record] = await self._games.records(game, event.seq, event.seq)
        return notice(game, record, perspective.viewer(game))

    async def moment(self, actor: Actor, event: EventId, as_: str | None) -> Replay:
        game, perspective = await self._access.look(actor, await self._access.game_with(actor, event), as_)
        if event.seq == game.seq:
            records = await self._games.records(game, game.seq)
        else:
            records = await self._games.records(game, last=event.seq)
            game = await self._reading.run(fold, records)
        return _replay(game, records[-1], perspective, await self._accounts.names(game))

    async def moments(self, actor: Actor, game_id: str, as_: str | None, stretch: Stretch) -> Page[Replay]:
        game, perspective = await self._access.look(actor, await self._access.game(actor, game_id), as_)
        first, last, cursor = stretch.within(game)
        if first > last:
            return Page([])
        records = await self._games.records(game, last=last)
        names = await self._accounts.names_of([*game.player_ids, *game.stood_up])
        return Page(await self._reading.run(_replays, records, first, perspective, names), cursor)

    async def rulings(self, actor: Actor, game_id: str, page: PageRequest) -> Page[Ruling]:
        found = await self._rulings(await self._access.game(actor, game_id))
        return page_of(found, page, lambda ruling: ruling.event_id)

    async def ruling(self, actor: Actor, event: EventId) -> Ruling:
        ruling = ruling_on(await self._rulings(await self._access.game_with(actor, event)), str(event))
        if ruling is None:
            raise NotFound(
                "ruling_not_found", f"No ruling concerns event {event}, or none has been made yet."
            )
        return ruling

    async def _rulings(self, game: Game) -> list[Ruling]:
        return await self._reading.run(rulings, await self._games.records(game))


def _replays(records: Sequence[Record], first: int, perspective: Perspective, names: Names) -> list[Replay]:
    each = zip(moments(records), records, strict=True)
    return [_replay(game, record, perspective, names) for game, record in islice(each, first - 1, None)]


def _replay(game: Game, record: Record, perspective: Perspective, names: Names) -> Replay:
    return Replay(notice(game, record, perspective.viewer(game)), show(game, perspective, names))
