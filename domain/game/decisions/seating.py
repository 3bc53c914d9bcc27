"""A game's waiting time: sitting down, standing up, the start, and calling it off.

No events in reply means that the command's effect already holds.
"""

from msgspec.structs import replace

from domain.game.decisions import shuffler
from domain.game.log_format.commands import CancelGame, LeaveSeat, SeatBots, TakeSeat
from domain.game.log_format.events import BotSeated, GameCancelled, GameStarted, SeatLeft, SeatTaken
from domain.game.rulebook import MOST_SEATS_LEFT, WAITING_MS
from domain.game.state import Game, Seat
from domain.refusal import Conflict, Forbidden, Illegal
from domain.ruleset import Event, Shuffle


def take_seat(game: Game, command: TakeSeat, shuffle: Shuffle | None) -> list[Event]:
    held = game.seat_of(command.player_id)
    if held is not None:
        if command.seat not in (None, held):
            raise Conflict("already_seated", f"You already sit at seat {held}.")
        if command.seed != game.occupant(held).seed:
            raise Conflict("already_seated", f"You already sit at seat {held}, with another seed.")
        return []
    if command.seat is not None and not 0 <= command.seat < len(game.seats):
        detail = f"There is no seat {command.seat}: the seats are 0 to {len(game.seats) - 1}."
        raise Illegal("no_such_seat", detail, game.ruleset.seats_rule)
    _require_waiting(game)
    free = _free_seats(game)
    number = free[0] if command.seat is None else command.seat
    if number not in free:
        raise Conflict("seat_taken", f"Seat {number} is taken.")
    taken = SeatTaken(number, command.player_id, command.seed)
    if len(free) > 1:
        return [taken]
    # The last player's seed counts too.
    seats = tuple(seat or Seat(command.player_id, command.seed) for seat in game.seats)
    return [taken, *_start(replace(game, seats=seats), shuffle)]


def leave_seat(game: Game, command: LeaveSeat) -> list[Event]:
    held = game.seat_of(command.player_id)
    if held is None:
        return []
    _require_waiting(game)
    if len(game.stood_up) >= MOST_SEATS_LEFT:
        detail = f"Players have stood up {MOST_SEATS_LEFT} times in this game, which is the limit."
        raise Conflict("too_many_seat_changes", detail)
    return [SeatLeft(held, command.player_id)]


def seat_bots(game: Game, command: SeatBots, shuffle: Shuffle | None) -> list[Event]:
    _require_creator(game, command.player_id, "seat bots")
    if any(seat and seat.bot == command.level for seat in game.seats):
        return []
    _require_waiting(game)
    return [*(BotSeated(number, command.level) for number in _free_seats(game)), *_start(game, shuffle)]


def cancel(game: Game, command: CancelGame) -> list[Event]:
    _require_creator(game, command.player_id, "cancel it")
    if game.status == "cancelled":
        return []
    _require_waiting(game)
    return [GameCancelled("creator")]


def expire(game: Game, at: int) -> list[Event]:
    _require_waiting(game)
    if at < game.created_at + WAITING_MS:
        raise Conflict("not_due", "The game has not yet waited 7 days.", "G-3")
    return [GameCancelled("expired")]


def _start(game: Game, shuffle: Shuffle | None) -> list[Event]:
    undealt = game.ruleset.initial(game.setup.seat_count, game.options)
    return [GameStarted(), *game.ruleset.start(undealt, shuffle or shuffler.fair_shuffle(game))]


def _free_seats(game: Game) -> list[int]:
    return [number for number, seat in enumerate(game.seats) if seat is None]


def _require_waiting(game: Game) -> None:
    if game.status != "waiting":
        raise Conflict("game_not_waiting", f"The game is {game.status}, no longer waiting for players.")


def _require_creator(game: Game, player_id: str, deed: str) -> None:
    if player_id != game.setup.created_by:
        raise Forbidden("not_creator", f"Only the game's creator may {deed}.")
