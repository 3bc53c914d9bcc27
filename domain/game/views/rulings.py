"""Every decision of the referee in a game, explained."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from domain.game.fold import fold
from domain.game.ids import event_id
from domain.game.log_format.events import GameFinished
from domain.game.log_format.record import Record
from domain.game.state import Game
from domain.game.views.notices import notice
from domain.ruleset import SPECTATOR, Ruling


class ResultRuling(Ruling, frozen=True, tag="result"):
    """Who won the game, and why."""

    winners: tuple[int, ...]
    """The winning seats: none if all resigned, or if the game was voided."""
    scores: tuple[int, ...]
    """Each seat's score."""
    ranks: tuple[int, ...]
    """Each seat's rank, from 1."""
    resigned: tuple[int, ...]
    """The seats that had resigned."""
    voided: bool
    """Whether an auditor has since ruled that the result does not stand (G-4)."""


def rulings(records: Sequence[Record]) -> list[Ruling]:
    """The rulings in a log that starts at its first event, in order."""
    game = fold(records)
    found = list(game.ruleset.rulings([notice(game, record, SPECTATOR) for record in records]))
    for record in records:
        if isinstance(record.event, GameFinished):
            found.append(result_ruling(game, record.seq, game.voided))
    return found


def ruling_on(found: Iterable[Ruling], asked_id: str) -> Ruling | None:
    return next((ruling for ruling in found if ruling.concerns(asked_id)), None)


def result_ruling(game: Game, seq: int, voided: bool) -> ResultRuling:
    """The ruling on a finished game, as it stands before or after a voiding."""
    finish, outcome = game.finish, game.ruleset.outcome(game.cards)
    assert finish is not None
    assert outcome is not None
    resigned = tuple(number for number, seat in enumerate(game.seats) if seat and seat.resigned)
    if not finish.winners:
        verdict = "Every seat resigned, so nobody wins."
    else:
        verdict = f"{_seats(finish.winners)} {'wins' if len(finish.winners) == 1 else 'share the win'}."
        if resigned:
            verdict = f"{_seats(resigned)} resigned, which ranks below every seat that did not. {verdict}"
    ruling = ResultRuling(
        event_id=event_id(game.id, seq),
        rules=(*outcome.rules, "G-2") if resigned else outcome.rules,
        summary=f"{outcome.summary} {verdict}",
        winners=finish.winners,
        scores=finish.scores,
        ranks=finish.ranks,
        resigned=resigned,
        voided=False,
    )
    if not voided:
        return ruling
    # The ruleset's own summary may name the winner too.
    summary = "An auditor voided this game, so its result does not stand (G-4)."
    return replace(ruling, summary=summary, winners=(), voided=True)


def _seats(numbers: Sequence[int]) -> str:
    *others, last = numbers
    return f"Seats {', '.join(map(str, others))} and {last}" if others else f"Seat {last}"
