"""A deal's points, and the end of the game (MA-8, MA-9)."""

from domain.manni.events import DealScored
from domain.manni.state import State
from domain.ruleset import Outcome

PAR = 4
"""The number of tricks that scores nothing."""
LAST_DEAL = 200


def score_deal(state: State) -> DealScored:
    points = tuple(tricks - PAR for tricks in state.tricks_won)
    scores = tuple(score + gain for score, gain in zip(state.scores, points, strict=True))
    ends_game = max(scores) >= state.target_score or state.deal == LAST_DEAL
    return DealScored(state.deal, state.tricks_won, points, scores, ends_game)


def outcome(state: State) -> Outcome | None:
    if state.phase != "over":
        return None
    if max(state.scores) >= state.target_score:
        why = f"The target of {state.target_score} was reached in deal {state.deal}."
    else:
        why = f"Nobody reached the target of {state.target_score} in {state.deal} deals, the most allowed."
    return Outcome(
        scores=state.scores,
        standings=tuple((score,) for score in state.scores),
        rules=("MA-9",),
        summary=f"{why} Final totals: {totals(state.scores)}.",
    )


def totals(scores: tuple[int, ...]) -> str:
    return ", ".join(f"seat {seat} has {score}" for seat, score in enumerate(scores))
