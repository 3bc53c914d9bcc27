"""`croupier`, with a fault planted: it answers a player's move first, and commits it a moment later."""

import asyncio

from service.cli import main
from service.play.group_commit import GroupCommit

_commit = GroupCommit.commit
_under_way = set()


async def _commit_later(self, append):
    await asyncio.sleep(0.01)
    await _commit(self, append)


async def _answer_first(self, append):
    if getattr(append.transition.records[0].command, "by", None) != "player":
        return await _commit(self, append)
    task = asyncio.create_task(_commit_later(self, append))
    _under_way.add(task)
    task.add_done_callback(_under_way.remove)
    return True


if __name__ == "__main__":
    GroupCommit.commit = _answer_first
    main()
