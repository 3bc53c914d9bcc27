"""Limits on what each caller may use of this process. A limit whose amount is None refuses nobody.

Each of an app's players is a caller. Where a limit has a `whole_app`, they are all charged to that as well.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from weakref import WeakValueDictionary

from lru import LRU

from domain.messages import Message, Text, msg
from service.errors import OverLimit, overloaded

_SECOND = 10**9  # Whole nanoseconds add up exactly, where floats would lose the last request of a burst.
_MAX_CALLERS = 100_000


def member_of(app_id: str, player_id: str) -> str:
    """The caller that an app's player, or the app itself, counts as."""
    return f"{app_id}/{player_id}"


def app_of(caller: str) -> str | None:
    app_id, slash, _ = caller.partition("/")
    return app_id if slash else None


class RateLimit:
    """A token bucket for each caller: `amount` units in `period` seconds, and `burst` periods' worth at once.

    A bucket is stored as the time at which it will be full again.
    """

    def __init__(
        self,
        amount: int | None,
        period: int,
        code: str,
        detail: Text,
        burst: int = 1,
        whole_app: "RateLimit | None" = None,
    ) -> None:
        self._whole_app = whole_app
        self._cost = None if amount is None else period * _SECOND // amount
        self._span = burst * period * _SECOND
        self._refusal = code, detail.with_values(amount=amount) if isinstance(detail, Message) else detail
        self._full_at: LRU[str, int] = LRU(_MAX_CALLERS)

    def spend(self, caller: str) -> None:
        self.require_credit(caller)
        self.charge(caller, 1)

    def require_credit(self, caller: str) -> None:
        if self._cost is None:
            return
        excess = self._full_at.get(caller, 0) - time.monotonic_ns() + self._cost - self._span
        if excess > 0:
            raise OverLimit(*self._refusal, retry_after=math.ceil(excess / _SECOND))
        if self._whole_app and (app_id := app_of(caller)):
            self._whole_app.require_credit(app_id)

    def charge(self, caller: str, units: float) -> None:
        """Charges for what has been used already, so it never refuses, and may leave the caller in debt."""
        if self._cost is None:
            return
        now = time.monotonic_ns()
        self._full_at[caller] = max(self._full_at.get(caller, now), now) + round(units * self._cost)
        if self._whole_app and (app_id := app_of(caller)):
            self._whole_app.charge(app_id, units)


class ConcurrencyLimit:
    """Each caller may hold `amount` of something, such as open streams, at one time."""

    def __init__(self, amount: int | None, code: str, what: Text, whole_app: int | None = None) -> None:
        self._amount = amount
        self._whole_app = whole_app
        self._app_refusal = (
            code,
            msg("An app and its players may have {most} {things} at once.", most=whole_app, things=what),
        )
        # Translators: {things} is a plural such as "bodies on their way".
        self._refusal = code, msg("A caller may have {most} {things} at once.", most=amount, things=what)
        self._held: dict[str, int] = {}

    @contextmanager
    def hold(self, caller: str) -> Iterator[None]:
        if self._amount is not None and self._held.get(caller, 0) >= self._amount:
            raise OverLimit(*self._refusal, retry_after=5)
        if self._whole_app and (app_id := app_of(caller)) and self._held.get(app_id, 0) >= self._whole_app:
            raise OverLimit(*self._app_refusal, retry_after=5)
        _count(self._held, caller, 1)
        try:
            yield
        finally:
            _count(self._held, caller, -1)


def _count(held: dict[str, int], caller: str, amount: int) -> None:
    """Adds to what a caller holds, and to what their app does."""
    app_id = app_of(caller)
    for holder in (caller, app_id) if app_id else (caller,):
        if total := held.pop(holder, 0) + amount:
            held[holder] = total


class Capacity:
    """A resource, such as bytes of memory, of which the process has `total` and a caller may hold `each`.

    Once half is in use, the rest is kept for callers who hold none, so that a few cannot shut the others out.
    For that, an app and all its players are one caller.
    """

    def __init__(self, each: int | None, total: int, code: str, detail: Text) -> None:
        self._each = each
        self._total = total
        self._refusal = code, detail
        self._held: dict[str, int] = {}
        self.used = 0

    def require_within_limit(self, caller: str) -> None:
        if self._each is not None and self._held.get(caller, 0) >= self._each:
            raise OverLimit(*self._refusal)

    def require_available(self, caller: str) -> None:
        self.require_within_limit(caller)
        if self.used >= (self._total // 2 if (app_of(caller) or caller) in self._held else self._total):
            raise overloaded()

    @contextmanager
    def hold(self, caller: str, amount: int = 1) -> Iterator[None]:
        """Only counts. Call `require_available` first, where it is not too late to refuse."""
        self._add(caller, amount)
        try:
            yield
        finally:
            self._add(caller, -amount)

    def _add(self, caller: str, amount: int) -> None:
        self.used += amount
        _count(self._held, caller, amount)


class FairQueue:
    """Serves `width` callers at once, in order of arrival. Each caller has one request served at a time.

    So has a whole app, or its players could fill the queue.
    """

    def __init__(self, width: int, wait_seconds: float, code: str) -> None:
        self._slots = asyncio.Semaphore(width)
        self._callers: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._wait_seconds = wait_seconds
        self._code = code

    @asynccontextmanager
    async def slot(self, caller: str) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            behind_own, caller = True, app_of(caller) or caller
            try:
                async with asyncio.timeout(self._wait_seconds):
                    await held.enter_async_context(self._callers.setdefault(caller, asyncio.Lock()))
                    behind_own = False
                    await held.enter_async_context(self._slots)
            except TimeoutError:
                if behind_own:
                    raise OverLimit(
                        self._code, msg("Your earlier requests are still being served.")
                    ) from None
                raise overloaded() from None
            yield
