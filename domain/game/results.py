"""What a finished game counts for, in standings, records and ratings."""

from msgspec import Struct

from domain.game.state import Game


class Finisher(Struct, frozen=True):
    player_id: str
    rank: int
    score: int
    won: bool
    resigned: bool


class Result(Struct, frozen=True):
    game_id: str
    ruleset: str
    created_by: str
    private: bool
    rated: bool
    """Whether it moves ratings, which takes two people."""
    ended_at: int
    finishers: tuple[Finisher, ...]
    """Its people, in the order of their seats. A seat stays its player's when a bot plays it out."""


def result_of(game: Game) -> Result | None:
    """None for a game that counts for nothing: it is unfinished, cancelled or void, or all bots."""
    finish, setup = game.finish, game.setup
    if finish is None or game.ended_at is None or game.voided or not game.player_ids:
        return None
    finishers = tuple(
        Finisher(seat.player_id, finish.ranks[n], finish.scores[n], n in finish.winners, seat.resigned)
        for n, seat in enumerate(game.seats)
        if seat and seat.player_id
    )
    rated = game.rated and not setup.private and len(finishers) > 1
    return Result(game.id, setup.ruleset, setup.created_by, setup.private, rated, game.ended_at, finishers)
