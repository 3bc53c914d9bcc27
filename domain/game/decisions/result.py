"""Ranks and winners."""

from collections.abc import Container

from domain.game.log_format.events import GameFinished
from domain.ruleset import Outcome


def finish(outcome: Outcome, resigned: Container[int]) -> GameFinished:
    """Equals share a rank (1, 1, 3), and a resigned seat ranks below all that stayed (G-2)."""
    merits = [(seat not in resigned, standing) for seat, standing in enumerate(outcome.standings)]
    ranks = tuple(1 + sum(other > merit for other in merits) for merit in merits)
    winners = tuple(seat for seat, rank in enumerate(ranks) if rank == 1 and seat not in resigned)
    return GameFinished(winners, outcome.scores, ranks)
