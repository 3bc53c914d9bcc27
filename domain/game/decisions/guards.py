"""What several decisions about a waiting table require."""

from domain.game.state import Game
from domain.refusal import Conflict, Forbidden, Illegal


def require_waiting(game: Game) -> None:
    if game.status != "waiting":
        raise Conflict("game_not_waiting", f"The game is {game.status}, no longer waiting for players.")


def require_open(game: Game) -> None:
    require_waiting(game)
    if game.closed:
        raise Conflict("table_closed", "The table has closed, and waits only for its sealed seeds.", "G-7")


def require_creator(game: Game, player_id: str, deed: str) -> None:
    if player_id != game.setup.created_by:
        raise Forbidden("not_creator", f"Only the game's creator may {deed}.")


def require_seat_exists(game: Game, number: int) -> None:
    if not 0 <= number < len(game.seats):
        detail = f"There is no seat {number}: the seats are 0 to {len(game.seats) - 1}."
        raise Illegal("no_such_seat", detail, game.ruleset.seats_rule)
