"""Whether this node is fit to serve."""

from dataclasses import dataclass

from service.errors import Unavailable
from service.play.timekeeper import Timekeeper
from service.store import health
from service.store.database import Database
from service.store.schema import REVISION


@dataclass
class Monitoring:
    _database: Database
    _timekeeper: Timekeeper

    def warnings(self) -> list[str]:
        return list(self._timekeeper.warnings.values())

    async def require_ready(self) -> None:
        revision = await health.revision(self._database)
        # Revisions are numbered. A later one is no fault, or a rolling upgrade would take every old node out.
        if revision is None or revision < REVISION:
            raise Unavailable("not_migrated", "The database needs `croupier migrate`.", retry_after=5)
