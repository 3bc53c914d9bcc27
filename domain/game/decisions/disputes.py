"""Disputes, their resolutions, and auditors' looks at hidden cards (G-4).

No events in reply means that the command's effect already holds. Texts are hashed with a fresh salt
each time, so whether a repeat has the same words is for the keeper of the texts to say.
"""

from domain.game.log_format.commands import OpenDispute, ResolveDispute, ViewSecrets
from domain.game.log_format.events import DisputeOpened, DisputeResolved, SecretsViewed
from domain.game.rulebook import MOST_AUDITOR_LOOKS, MOST_DISPUTES_PER_PLAYER, MOST_DISPUTES_WHILE_WAITING
from domain.game.state import Dispute, Game
from domain.refusal import Conflict
from domain.ruleset import Event


def dispute_by(game: Game, player_id: str, disputed_seq: int) -> Dispute | None:
    for dispute in game.disputes:
        if (dispute.opened.player_id, dispute.opened.disputed_seq) == (player_id, disputed_seq):
            return dispute
    return None


def open_dispute(game: Game, command: OpenDispute) -> list[Event]:
    if dispute_by(game, command.player_id, command.disputed_seq):
        return []
    seat = game.own_seat(command.player_id)
    if not 1 <= command.disputed_seq <= game.seq:
        raise Conflict("event_not_reached", f"The game has no event {command.disputed_seq}.")
    earlier = [dispute.opened for dispute in game.disputes]
    # Counted by player, or an opponent could use up a seat's disputes and then move to another.
    if sum(one.player_id == command.player_id for one in earlier) >= MOST_DISPUTES_PER_PLAYER:
        detail = f"A player may open {MOST_DISPUTES_PER_PLAYER} disputes in a game, and you have."
        raise Conflict("too_many_disputes", detail)
    if game.status == "waiting" and len(earlier) >= MOST_DISPUTES_WHILE_WAITING:
        detail = f"A game takes {MOST_DISPUTES_WHILE_WAITING} disputes before its start. Wait until then."
        raise Conflict("too_many_disputes", detail)
    return [
        DisputeOpened(
            seat, command.player_id, command.disputed_seq, command.claim_hash, command.first_bad_seq
        )
    ]


def resolve_dispute(game: Game, command: ResolveDispute) -> list[Event]:
    dispute = game.dispute_at(command.dispute_seq)
    if dispute is None:
        raise Conflict("no_such_dispute", f"Event {command.dispute_seq} opened no dispute.")
    if dispute.resolved is not None:
        if dispute.resolved.outcome != command.outcome:
            detail = f"The dispute was {dispute.resolved.outcome}, and a resolution is final."
            raise Conflict("already_resolved", detail, "G-4")
        return []
    if command.outcome == "voided" and not game.ended:
        raise Conflict("game_not_ended", "Only an ended game can be voided.", "G-4")
    return [DisputeResolved(command.dispute_seq, command.auditor_id, command.outcome, command.note_hash)]


def view_secrets(game: Game, command: ViewSecrets) -> list[Event]:
    # Before the start no card is hidden, and after the end none is secret.
    if game.status != "playing" or command.auditor_id in game.auditors_who_looked:
        return []
    if len(game.auditors_who_looked) >= MOST_AUDITOR_LOOKS:
        detail = f"{MOST_AUDITOR_LOOKS} auditors have looked into this game. Others must wait for its end."
        raise Conflict("too_many_auditors", detail)
    return [SecretsViewed(command.auditor_id)]
