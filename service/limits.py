"""Counting what each caller uses of this process. A limit whose amount is None refuses nobody."""

import math
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from service.errors import OverLimit

_SECOND = 10**9  # Whole nanoseconds add up exactly, where floats would lose the last request of a burst.
_MOST_CALLERS = 100_000


class RateLimit:
    """A token bucket for each caller: `amount` a `period` of seconds, and `burst` periods' worth at once."""

    def __init__(self, amount: int | None, period: int, code: str, detail: str, burst: int = 1) -> None:
        self._cost = None if amount is None else period * _SECOND // amount
        self._span = burst * period * _SECOND
        self._refusal = code, detail.format(amount=amount)
        self._full_at: OrderedDict[str, int] = OrderedDict()

    def spend(self, caller: str) -> None:
        if self._cost is None:
            return
        now = time.monotonic_ns()
        owed = max(self._full_at.get(caller, now) - now, 0) + self._cost
        if owed > self._span:
            raise OverLimit(*self._refusal, retry_after=math.ceil((owed - self._span) / _SECOND))
        self._full_at[caller] = now + owed
        self._full_at.move_to_end(caller)
        if len(self._full_at) > _MOST_CALLERS:
            self._full_at.popitem(last=False)


class ConcurrencyLimit:
    """What each caller holds at the moment: `amount` at most."""

    def __init__(self, amount: int | None, code: str, what: str) -> None:
        self._amount = amount
        self._refusal = code, f"A caller may have {amount} {what} at once."
        self._held: dict[str, int] = {}

    @contextmanager
    def hold(self, caller: str) -> Iterator[None]:
        held = self._held.get(caller, 0)
        if self._amount is not None and held >= self._amount:
            raise OverLimit(*self._refusal, retry_after=5)
        self._held[caller] = held + 1
        try:
            yield
        finally:
            if held := self._held.pop(caller) - 1:
                self._held[caller] = held
