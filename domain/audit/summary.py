"""The sentences that a report begins and ends with."""

from domain.audit.history import History
from domain.audit.report import Blame
from domain.game.log_format.commands import Command


def result_summary(history: History) -> str:
    if not history:
        return "No result: the log's first event does not hold."
    game, sentences = history.games[-1], [_ending(history)]
    if game.voiding:
        void = history.records[game.voiding.seq - 1]
        sentences = [f"VOID, so nobody wins: voided at event {void.seq} by {_actor(void.command)}."]
        sentences.append(f"Until then: {_ending(history)}")
    if waiting := sum(dispute.status == "open" for dispute in game.disputes):
        sentences.append(f"Disputes still open: {waiting}.")
    if not history.whole:
        sentences.append(f"That is as of event {len(history)}, after which the log does not hold.")
    return " ".join(sentences)


def verdict(blame: Blame | None, first_bad_event_id: str | None, signer_checked: bool) -> str:
    if blame is None:
        rest = "The log keeps the rules. That alone proves neither who acted nor that the deal was fair."
        return f"VALID. {rest}" if signer_checked else f"VALID, but the signer is unchecked. {rest}"
    where = f" The first bad event is {first_bad_event_id}." if first_bad_event_id else ""
    if blame == "operator":
        why = "The operator's own signature is the proof."
    elif signer_checked:
        why = "That is no proof against the operator: a file may be damaged, changed or out of date."
    else:
        why = "That is no proof against the operator, since the signer is unchecked."
    return f"INVALID.{where} {why}"


def _ending(history: History) -> str:
    game = history.games[-1]
    if game.finish is not None:
        scores = ", ".join(map(str, game.finish.scores))
        return f"{_winners(game.finish.winners)} won. The scores by seat are {scores}."
    if history.ending_seq:
        record = history.records[history.ending_seq - 1]
        return f"No result: cancelled at event {record.seq} by {_actor(record.command)}."
    return "No result: the game has not ended."


def _winners(seats: tuple[int, ...]) -> str:
    return f"Seat{'s' * (len(seats) > 1)} {' and '.join(map(str, seats))}" if seats else "Nobody"


def _actor(command: Command) -> str:
    for role in ("auditor", "player"):
        if actor := getattr(command, f"{role}_id", None):
            return f"{role} {actor}"
    return "the service"
