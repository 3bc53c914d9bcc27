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
from domain.game.views.sentences import display_names, with_text
from domain.ruleset import SPECTATOR, GameTool, Notice, Ruling
from domain.wording import DisplayNames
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
    """`as_` is the perspective asked for: `seat:N`, `spectator`, `all`, or None for the actor's own.

    With `text`, each event and ruling also gets its sentence.
    """

    _access: GameAccess
    _games: Games
    _accounts: Accounts
    _reading: WorkerThread

    async def events(
        self, actor: Actor, game_id: str, as_: str | None, stretch: Stretch, text: bool
    ) -> Page[Notice]:
        game, perspective = await self._access.look(actor, await self._access.game(actor, game_id), as_)
        first, last, cursor = stretch.within(game)
        records, viewer = await self._games.records(game, first, last), perspective.viewer(game)
        called = await self._called(game, text)
        return Page([with_text(notice(game, record, viewer), called) for record in records], cursor)

    async def event(self, actor: Actor, event: EventId, as_: str | None, text: bool) -> Notice:
        game, perspective = await self._access.look(actor, await self._access.game_with(actor, event), as_)
        [record] = await self._games.records(game, event.seq, event.seq)
        return with_text(notice(game, record, perspective.viewer(game)), await self._called(game, text))

    async def moment(self, actor: Actor, event: EventId, as_: str | None, text: bool) -> Replay:
        game, perspective = await self._access.look(actor, await self._access.game_with(actor, event), as_)
        called = await self._called(game, text)
        if event.seq == game.seq:
            records = await self._games.records(game, game.seq)
        else:
            records = await self._games.records(game, last=event.seq)
            game = await self._reading.run(fold, records)
        [digest] = await self._games.hashes(game, event.seq, event.seq)
        return _replay(game, records[-1], digest, perspective, await self._accounts.names(game), called)

    async def moments(
        self, actor: Actor, game_id: str, as_: str | None, stretch: Stretch, text: bool
    ) -> Page[Replay]:
        game, perspective = await self._access.look(actor, await self._access.game(actor, game_id), as_)
        first, last, cursor = stretch.within(game)
        if first > last:
            return Page([])
        records = await self._games.records(game, last=last)
        hashes = await self._games.hashes(game, first, last)
        names = await self._accounts.names_of([*game.player_ids, *game.stood_up])
        called = display_names(game, names) if text else None
        return Page(await self._reading.run(_replays, records, hashes, perspective, names, called), cursor)

    async def rulings(self, actor: Actor, game_id: str, page: PageRequest, text: bool) -> Page[Ruling]:
        game = await self._access.game(actor, game_id)
        found = page_of(await self._rulings(game), page, lambda ruling: ruling.event_id)
        called = await self._called(game, text)
        return Page([with_text(ruling, called) for ruling in found.items], found.next)

    async def ruling(self, actor: Actor, event: EventId, text: bool) -> Ruling:
        game = await self._access.game_with(actor, event)
        ruling = ruling_on(await self._rulings(game), str(event))
        if ruling is None:
            raise NotFound(
                "ruling_not_found", f"No ruling concerns event {event}, or none has been made yet."
            )
        return with_text(ruling, await self._called(game, text))

    async def examine(self, actor: Actor, game_id: str, path: str, numbers: dict[str, int]) -> Struct:
        """The answer of the `GameTool` with that path, in the version of the rules that the game has."""
        game, answer = await self._access.game(actor, game_id), None
        for tool in game.ruleset.tools:
            if isinstance(tool, GameTool) and tool.path == path:
                answer = await self._reading.run(
                    _examine, tool, game, await self._games.records(game), numbers
                )
        if answer is None:
            raise NotFound(
                "not_in_this_game", f"A game of {game.ruleset.title} has no `{path.format(**numbers)}`."
            )
        return answer

    async def _called(self, game: Game, text: bool) -> DisplayNames | None:
        if not text:
            return None
        return display_names(game, await self._accounts.names_of([*game.player_ids, *game.stood_up]))

    async def _rulings(self, game: Game) -> list[Ruling]:
        return await self._reading.run(rulings, await self._games.records(game))


def _replays(
    records: Sequence[Record],
    hashes: Sequence[bytes],
    perspective: Perspective,
    names: Names,
    called: DisplayNames | None,
) -> list[Replay]:
    """The last moments of `records`, as many as there are `hashes`."""
    wanted = islice(zip(moments(records), records, strict=True), len(records) - len(hashes), None)
    return [
        _replay(game, record, digest, perspective, names, called)
        for (game, record), digest in zip(wanted, hashes, strict=True)
    ]


def _replay(
    game: Game,
    record: Record,
    digest: bytes,
    perspective: Perspective,
    names: Names,
    called: DisplayNames | None,
) -> Replay:
    return Replay(
        with_text(notice(game, record, perspective.viewer(game)), called),
        show(game, digest, perspective, names),
    )


def _examine(tool: GameTool, game: Game, records: Sequence[Record], numbers: dict[str, int]) -> Struct | None:
    return tool.answer([notice(game, record, SPECTATOR) for record in records], **numbers)
