"""Making a move."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from domain.audit.receipt import Receipt
from domain.game.log import Head, Transition
from domain.game.log_format.commands import Command, MakeMove
from domain.game.state import Game
from domain.game.views.game import GameView, show
from domain.game.views.notices import notice
from domain.game.views.perspective import Perspective
from domain.game.views.sentences import display_names, with_text
from domain.refusal import Conflict
from domain.ruleset import Action, Notice, Ruleset
from service.play.accounts import Accounts
from service.play.referee import Referee
from service.receipt_signer import Signer
from service.usecases.actor import Actor
from service.usecases.fresh_views import FreshViews
from service.usecases.repeats import Repeats

ActionReader = Callable[[Ruleset[Any]], Action]
"""Gives the action that was sent, normalised, as one version of a game's rules reads it."""


class MoveReply(Struct, frozen=True):
    """A move that has been committed."""

    game: GameView
    """The game as of this move alone, even if it has moved on since."""
    events: list[Notice]
    """The events that this move caused."""
    receipt: Receipt
    """Covers the move and the log up to it. Keep it."""


@dataclass
class Moves:
    _referee: Referee
    _repeats: Repeats
    _accounts: Accounts
    _fresh_views: FreshViews
    _signer: Signer

    async def make(
        self, actor: Actor, game_id: str, move: int, action_under: ActionReader, text: bool = False
    ) -> MoveReply:
        me = actor.me.id

        def plan(game: Game) -> Command:
            actor.admit_to(game)
            return actor.with_signature(
                MakeMove(move, game.own_seat(me), "player", action_under(game.ruleset))
            )

        transition = await self._referee.submit(game_id, plan, share=actor.share)
        if not transition.records:
            now = transition.head
            transition = await self._repeated(actor, now, move, action_under(now.game.ruleset))
        head, game, perspective = transition.head, transition.head.game, Perspective(me)
        shown = self._fresh_views.at_once(head, perspective)
        shown = shown or show(game, head.hash, perspective, await self._accounts.recent_names(game))
        viewer = perspective.viewer(game)
        events = [notice(game, record, viewer) for record in transition.records]
        if text:
            names = await self._accounts.recent_names(game)
            called = display_names(game, {player_id: names.get(player_id) for player_id in game.player_ids})
            events = [with_text(event, called) for event in events]
        return MoveReply(shown, events, await self._signer.sign(head, transition.records[0].command))

    async def _repeated(self, actor: Actor, head: Head, move: int, action: Action) -> Transition:
        """The move that has been made under this number, if this request repeats it."""
        transition = await self._repeats.first_time(
            actor, head, lambda c: isinstance(c, MakeMove) and c.move == move
        )
        assert transition is not None
        made = transition.records[0].command
        assert isinstance(made, MakeMove)
        if made.seat != head.game.seat_of(actor.me.id):
            cause = f"by seat {made.seat}"
        elif made.by != "player":
            cause = f"for you by the {made.by}"
        elif made.action != action:
            cause = "by you, with another action"
        else:
            return transition
        raise Conflict("move_taken", f"Move {move} has already been made {cause}.")
