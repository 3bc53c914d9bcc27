"""Which commands in a player's name rest on nothing but the operator's word."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec import UNSET, Struct

from domain.audit.history import History
from domain.audit.keyring import Statement
from domain.audit.log_index import LogIndex
from domain.audit.statements import sitting_of
from domain.game.log_format.commands import MakeMove, Signable
from domain.game.log_format.record import Record
from domain.game.signatures import author


class Coverage(Struct, frozen=True):
    """Each list holds the first record of each command."""

    holders: frozenset[str]
    """The players whose receipts or keys were given."""
    unsigned: dict[str, list[Record]]
    """For every player, the commands that they did not sign."""
    uncovered: dict[str, list[Record]]
    """Of those, the ones that no receipt was given for."""

    def uncovered_seqs(self) -> list[int]:
        return sorted(record.seq for holder in self.holders for record in self.uncovered.get(holder, ()))

    def notes(self) -> Iterator[str]:
        for holder in sorted(self.holders & self.uncovered.keys()):
            yield (
                f"Neither a signature nor a receipt covers {listed(self.uncovered[holder])} in the name of "
                f"player {holder}. If they did not ask for that, the operator forged it."
            )


def coverage_of(
    history: History, log_index: LogIndex, receipts: Sequence[Statement], player_keys: Collection[str]
) -> Coverage:
    """A receipt covers its own command alone: its holder cannot see what else its hash stands for."""
    covered = set()
    for receipt in receipts:
        sitting = sitting_of(receipt, log_index) if receipt.is_for_sitting else None
        if receipt.seq <= len(history):
            seq = sitting.seq if sitting else history.command_up_to(receipt.seq)[0].seq
            covered.add((receipt.player_id, seq))

    unsigned, uncovered = defaultdict(list), defaultdict(list)
    for game, record, _ in history.steps():
        command, player_id = record.command, author(game, record.command)
        if record.part == 1 and player_id and isinstance(command, Signable) and command.signed is UNSET:
            unsigned[player_id].append(record)
            if (player_id, record.seq) not in covered:
                uncovered[player_id].append(record)

    keys = history.games[-1].keys if history else ()
    holders = {receipt.player_id for receipt in receipts if receipt.player_id}
    holders |= {key.player_id for key in keys if key.public_key in player_keys}
    return Coverage(frozenset(holders), dict(unsigned), dict(uncovered))


def listed(records: Sequence[Record]) -> str:
    """Such as `resign (event 210), 3 moves`."""
    others = [record for record in records if not isinstance(record.command, MakeMove)]
    parts = [f"{record.command.__struct_config__.tag} (event {record.seq})" for record in others]
    if moves := len(records) - len(others):
        parts.append(f"{moves} move{'s' * (moves > 1)}")
    return ", ".join(parts)
