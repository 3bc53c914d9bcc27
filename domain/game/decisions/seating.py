"""A game's waiting time: sitting down, standing up, revealing seeds, the start, and calling it off.

No events in reply means that the command's effect already holds.
"""

from msgspec.structs import replace

from domain.by_seat import with_entry
from domain.fairness import seeds
from domain.game.decisions import shuffler
from domain.game.log_format.commands import CancelGame, LeaveSeat, RevealSeed, SeatBots, TakeSeat
from domain.game.log_format.events import (
    BotSeated,
    GameCancelled,
    GameStarted,
    SeatLeft,
    SeatTaken,
    SeedRevealed,
    TableClosed,
)
from domain.game.rulebook import MOST_SEATS_LEFT, WAITING_MS
from domain.game.state import Game, Seat
from domain.refusal import Conflict, Forbidden, Illegal
from domain.ruleset import Event, Shuffle


def take_seat(game: Game, command: TakeSeat, shuffle: Shuffle | None) -> list[Event]:
    if command.seed_hash and (command.seed or not command.public_key):
        raise Illegal("bad_seal", "A `seed_hash` needs a `public_key`, and takes the place of `seed`.", "G-7")
    held = game.seat_of(command.player_id)
    if held is not None:
        _require_same_sitting(game, held, command)
        return []
    if command.seat is not None and not 0 <= command.seat < len(game.seats):
        detail = f"There is no seat {command.seat}: the seats are 0 to {len(game.seats) - 1}."
        raise Illegal("no_such_seat", detail, game.ruleset.seats_rule)
    _require_open(game)
    free = _free_seats(game)
    number = free[0] if command.seat is None else command.seat
    if number not in free:
        raise Conflict("seat_taken", f"Seat {number} is taken.")
    taken = SeatTaken(number, command.player_id, command.seed, command.public_key, command.seed_hash)
    if len(free) > 1:
        return [taken]
    # The last player's seed counts too.
    last = Seat(command.player_id, command.seed, seed_hash=command.seed_hash or None)
    return [taken, *_close_or_start(_with_seat(game, number, last), shuffle)]


def reveal_seed(game: Game, command: RevealSeed, shuffle: Shuffle | None) -> list[Event]:
    number = game.own_seat(command.player_id)
    seat = game.occupant(number)
    if game.status == "waiting" and not game.closed:
        raise Conflict("table_not_closed", "Seeds are revealed only once every seat is taken.", "G-7")
    if seeds.commitment(command.seed) != seat.seed_hash:
        cause = "That is not the seed that you sealed." if seat.seed_hash else "You sealed no seed."
        raise Illegal("wrong_seed", cause, "G-7")
    if seat.seed is not None:
        return []
    _require_waiting(game)
    revealed = SeedRevealed(number, command.seed)
    game = _with_seat(game, number, replace(seat, seed=command.seed))
    return [revealed] if game.sealed_seats else [revealed, *_start(game, shuffle)]


def leave_seat(game: Game, command: LeaveSeat) -> list[Event]:
    held = game.seat_of(command.player_id)
    if held is None:
        return []
    _require_open(game)
    if len(game.stood_up) >= MOST_SEATS_LEFT:
        detail = f"Players have stood up {MOST_SEATS_LEFT} times in this game, which is the limit."
        raise Conflict("too_many_seat_changes", detail)
    return [SeatLeft(held, command.player_id)]


def seat_bots(game: Game, command: SeatBots, shuffle: Shuffle | None) -> list[Event]:
    _require_creator(game, command.player_id, "seat bots")
    if any(seat and seat.bot == command.level for seat in game.seats):
        return []
    _require_open(game)
    bots = [BotSeated(number, command.level) for number in _free_seats(game)]
    return [*bots, *_close_or_start(game, shuffle)]


def cancel(game: Game, command: CancelGame) -> list[Event]:
    _require_creator(game, command.player_id, "cancel it")
    if game.status == "cancelled":
        return []
    _require_open(game)
    return [GameCancelled("creator")]


def expire(game: Game, at: int) -> list[Event]:
    _require_waiting(game)
    if game.closed:
        if at < game.seeds_deadline:
            raise Conflict("not_due", "The time for revealing seeds has not run out.", "G-8")
        return [GameCancelled("expired", game.seeds_awaited)]
    if at < game.created_at + WAITING_MS:
        raise Conflict("not_due", "The game has not yet waited 7 days.", "G-3")
    return [GameCancelled("expired")]


def _close_or_start(game: Game, shuffle: Shuffle | None) -> list[Event]:
    return [TableClosed()] if game.sealed_seats else _start(game, shuffle)


def _start(game: Game, shuffle: Shuffle | None) -> list[Event]:
    undealt = game.ruleset.initial(game.setup.seat_count, game.options)
    return [GameStarted(), *game.ruleset.start(undealt, shuffle or shuffler.fair_shuffle(game))]


def _free_seats(game: Game) -> list[int]:
    return [number for number, seat in enumerate(game.seats) if seat is None]


def _with_seat(game: Game, number: int, seat: Seat) -> Game:
    return replace(game, seats=with_entry(game.seats, number, seat))


def _require_same_sitting(game: Game, held: int, command: TakeSeat) -> None:
    seat = game.occupant(held)
    if command.seat not in (None, held):
        raise Conflict("already_seated", f"You already sit at seat {held}.")
    if command.public_key and game.key_of(command.player_id) is None:
        raise Conflict("already_seated", f"You already sit at seat {held}, without a key.")
    sent = (None, seat.seed_hash) if seat.seed_hash else (seat.seed, None)
    if (command.seed, command.seed_hash or None) != sent:
        raise Conflict("already_seated", f"You already sit at seat {held}, with another seed.")


def _require_open(game: Game) -> None:
    _require_waiting(game)
    if game.closed:
        raise Conflict("table_closed", "The table has closed, and waits only for its sealed seeds.", "G-7")


def _require_waiting(game: Game) -> None:
    if game.status != "waiting":
        raise Conflict("game_not_waiting", f"The game is {game.status}, no longer waiting for players.")


def _require_creator(game: Game, player_id: str, deed: str) -> None:
    if player_id != game.setup.created_by:
        raise Forbidden("not_creator", f"Only the game's creator may {deed}.")
