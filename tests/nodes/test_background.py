"""The loops of background work."""

import asyncio
from contextlib import suppress

from service.background import repeat


def test_a_loop_ends_even_if_its_work_swallows_the_cancellation():
    rounds = []

    async def work():
        rounds.append(len(rounds))
        if len(rounds) == 1:
            with suppress(asyncio.CancelledError):
                await asyncio.Future()

    async def scene():
        loop = asyncio.create_task(repeat(0, work))
        await asyncio.sleep(0)
        loop.cancel()
        await asyncio.wait([loop], timeout=1)
        return loop.cancelled()

    assert asyncio.run(scene())
    assert rounds == [0]
