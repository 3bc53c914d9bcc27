"""Many games' commands in one transaction, so that they share the wait for the disk."""

import asyncio
import time

from service import metrics
from service.play.batcher import Batcher
from service.store import appends
from service.store.appends import Append
from service.store.database import Database, StatementFailed

# A batch gives up on a lock soon, for its neighbours' sake. A command on its own outwaits a paused node.
_BATCH_LOCK_WAIT_MS = 500
_SINGLE_LOCK_WAIT_MS = 3_000
_MOST_SINGLES = 4


class GroupCommit:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._batches = Batcher(self._commit_batch)
        self._singles = asyncio.Semaphore(_MOST_SINGLES)

    async def commit(self, append: Append) -> bool:
        """True once the append is durable; False if the log's head was not the expected one."""
        try:
            return await self._batches.submit(append)
        except StatementFailed:
            # On its own, the command at fault fails nobody else.
            async with self._singles:
                [won] = await appends.append(self._database, [append], _SINGLE_LOCK_WAIT_MS)
                return won

    async def _commit_batch(self, batch: list[Append]) -> list[bool]:
        began = time.perf_counter()
        won = await appends.append(self._database, batch, _BATCH_LOCK_WAIT_MS)
        metrics.COMMIT_SECONDS.observe(time.perf_counter() - began)
        metrics.BATCH_COMMANDS.observe(len(batch))
        return won
