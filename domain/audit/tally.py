"""What an audit has found so far."""

from domain.audit.fault import Objection
from domain.audit.report import AuditCheck, CheckName
from domain.game.ids import event_id


class Tally:
    def __init__(self, game_id: str) -> None:
        self._game_id = game_id
        self._bad_seqs: list[int] = []
        self.checks: list[AuditCheck] = []
        self.notes: list[str] = []

    @property
    def valid(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def first_bad_event_id(self) -> str | None:
        return event_id(self._game_id, min(self._bad_seqs)) if self._bad_seqs else None

    def passed(self, name: CheckName, detail: str) -> None:
        self.checks.append(AuditCheck(name, True, detail))

    def unfinished(self, name: CheckName, detail: str) -> None:
        self.checks.append(AuditCheck(name, None, detail))

    def failed(self, name: CheckName, objection: Objection) -> None:
        seq = objection.seq
        if seq is not None:
            self._bad_seqs.append(seq)
        self.checks.append(
            AuditCheck(name, False, objection.detail, None if seq is None else event_id(self._game_id, seq))
        )
