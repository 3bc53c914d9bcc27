"""Making a move."""

from domain.ruleset import Action
from service.api.call import Call
from service.api.operation import operation
from service.usecases.moves import MoveReply


@operation("PUT", "/v1/games/{game_id}/moves/{move}", "player", refusals=(409, 422))
async def make_move(call: Call, game_id: str, move: int, body: Action) -> MoveReply:
    """Make a move

    `move` is the game's `turn.move`, and the body one of its `legal` actions. Repeating the same action
    gives the same reply, however much later. A refusal stores nothing.
    """
    return await call.use.moves.make(call.actor, game_id, move, body)
