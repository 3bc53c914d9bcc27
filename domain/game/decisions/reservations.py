"""Who may take which seat (G-11, G-12)."""

from msgspec import UNSET

from domain.game.log_format.commands import CreateGame
from domain.game.state import Game
from domain.refusal import Conflict, Forbidden, Illegal


def require_sound(command: CreateGame) -> None:
    if command.reserved is UNSET:
        return
    invited = [player_id for player_id in command.reserved if player_id is not None]
    if len(command.reserved) != command.seat_count:
        detail = f"`players` needs an id or null for each of the {command.seat_count} seats."
        raise Illegal("bad_players", detail, "G-11")
    if len(set(invited)) < len(invited):
        raise Illegal("bad_players", "`players` names one player for two seats.", "G-11")
    if not invited:
        raise Illegal("bad_players", "Reservations are recorded only if there is one.", "G-11")


def seat_for(game: Game, player_id: str, asked: int | None) -> int:
    """Where a player sits down at an open table."""
    if player_id in game.removed and player_id != game.setup.created_by:
        raise Forbidden("removed_from_table", "The creator has removed you from this table.", "G-12")
    own = game.reservation_of(player_id)
    if own is None:
        return seats_on_offer(game, asked)[0]
    if asked not in (None, own):
        detail = f"Seat {own} is reserved for you. To take another, decline it first."
        raise Conflict("seat_reserved", detail, "G-11")
    return own


def seats_on_offer(game: Game, asked: int | None) -> list[int]:
    """For a bot, or a player with no reservation: the seat asked for, or else all that they could take."""
    if asked is None:
        if not game.unclaimed_seats:
            raise Conflict("seat_reserved", "Every empty seat is reserved.", "G-11")
        return game.unclaimed_seats
    if game.seats[asked] is not None:
        raise Conflict("seat_taken", f"Seat {asked} is taken.")
    if game.reserved[asked] is not None:
        raise Conflict("seat_reserved", f"Seat {asked} is reserved.", "G-11")
    return [asked]
