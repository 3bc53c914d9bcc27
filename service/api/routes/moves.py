"""Making a move."""

from msgspec import Struct

from domain.audit.receipt import Receipt
from domain.game.log import Transition
from domain.game.log_format.commands import Command, MakeMove
from domain.game.state import Game
from domain.game.views.game import GameView, show
from domain.game.views.notices import notice
from domain.game.views.perspective import Perspective
from domain.refusal import Conflict
from domain.ruleset import Action, Notice
from service.api.call import Call
from service.api.operation import operation
from service.play.repeats import earlier_transition


class MoveReply(Struct, frozen=True):
    """A move that has been committed."""

    game: GameView
    """The game as of this move alone, even if it has moved on since."""
    events: list[Notice]
    """The events that this move caused."""
    receipt: Receipt
    """Covers the move and the log up to it. Keep it."""


@operation("PUT", "/v1/games/{game_id}/moves/{move}", "player", refusals=(409, 422))
async def make_move(call: Call, game_id: str, move: int, body: Action) -> MoveReply:
    """Make a move

    `move` is the game's `turn.move`, and the body one of its `legal` actions. Repeating the same action
    gives the same reply, however much later. A refusal stores nothing.
    """
    node, me, action = call.node, call.me.id, body.normalised()

    def plan(game: Game) -> Command:
        call.admit(game)
        return MakeMove(move, game.own_seat(me), "player", action)

    try:
        transition = await node.referee.submit(game_id, plan)
    except Conflict as conflict:
        if conflict.code != "move_taken":
            raise
        transition = await _first_time(call, game_id, move, action)
    game, perspective = transition.head.game, Perspective(me)
    viewer = perspective.viewer(game)
    return MoveReply(
        show(game, perspective, await node.accounts.recent_names(game)),
        [notice(game, record, viewer) for record in transition.records],
        await node.signer.sign(transition.head, transition.records[0].command),
    )


async def _first_time(call: Call, game_id: str, move: int, action: Action) -> Transition:
    """The move that has been made under this number, if this request repeats it."""
    game = (await call.game(game_id)).game
    transition = await earlier_transition(
        call.node.database, game, lambda c: isinstance(c, MakeMove) and c.move == move
    )
    made = transition.records[0].command
    assert isinstance(made, MakeMove)
    if made.seat != game.seat_of(call.me.id):
        cause = f"by seat {made.seat}"
    elif made.by != "player":
        cause = f"for you by the {made.by}"
    elif made.action != action:
        cause = "by you, with another action"
    else:
        return transition
    raise Conflict("move_taken", f"Move {move} has already been made {cause}.")
