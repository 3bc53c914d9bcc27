"""What each caller may use of this process."""

import math
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from service.errors import OverLimit, overloaded
from service.settings import Limits, Settings

_SECOND = 10**9  # Whole nanoseconds add up exactly, where floats would lose the last request of a burst.
_BURST_SECONDS = 10
_MOST_CALLERS = 100_000
_MOST_UPLOADS = 4
_BODIES_EACH = 100
_LARGE_BODIES_EACH = 2


class RateLimit:
    """A token bucket for each caller: `amount` at once, refilled evenly over `seconds`."""

    def __init__(self, amount: int | None, seconds: int, code: str, detail: str) -> None:
        self._amount = amount
        self._span = seconds * _SECOND
        self._refusal = code, detail
        self._full_at: OrderedDict[str, int] = OrderedDict()

    def spend(self, caller: str) -> None:
        if self._amount is None:
            return
        now = time.monotonic_ns()
        owed = max(self._full_at.get(caller, now) - now, 0) + self._span // self._amount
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

    def take(self, caller: str) -> None:
        held = self._held.get(caller, 0)
        if self._amount is not None and held >= self._amount:
            raise OverLimit(*self._refusal, retry_after=5)
        self._held[caller] = held + 1

    def give_back(self, caller: str) -> None:
        if held := self._held.pop(caller) - 1:
            self._held[caller] = held


class Limiter:
    def __init__(self, settings: Settings) -> None:
        self.limits = settings.limits
        stated = settings.limits or Limits()

        def allowance(amount: int, seconds: int, code: str, detail: str) -> RateLimit:
            return RateLimit(amount if settings.limits else None, seconds, code, detail)

        def places(amount: int, code: str, what: str) -> ConcurrencyLimit:
            return ConcurrencyLimit(amount if settings.limits else None, code, what)

        self.with_token = allowance(
            stated.token_rate * _BURST_SECONDS,
            _BURST_SECONDS,
            "too_many_requests",
            f"A token may make {stated.token_rate} requests a second.",
        )
        self.anonymous = allowance(
            stated.anonymous_rate * _BURST_SECONDS,
            _BURST_SECONDS,
            "too_many_requests",
            f"Without a valid token, an address may make {stated.anonymous_rate} requests a second.",
        )
        self.registrations = allowance(
            stated.registrations,
            3600,
            "too_many_registrations",
            f"An address may register {stated.registrations} players an hour.",
        )
        self.audits = allowance(
            stated.audits,
            60,
            "too_many_audits",
            f"A caller may ask for {stated.audits} audits and disputes a minute.",
        )
        self._streams = places(stated.streams, "too_many_streams", "streams and long polls open")
        # Without these, one caller who never finishes a body could take all the room that follows.
        self.bodies = places(_BODIES_EACH, "too_many_uploads", "bodies on their way")
        self.large_bodies = places(_LARGE_BODIES_EACH, "too_many_uploads", "exports on their way")
        self.room_for_requests = settings.max_requests
        self._room_for_uploads = _MOST_UPLOADS
        self._proxies = [ip_network(proxy, strict=False) for proxy in settings.trusted_proxies]

    @contextmanager
    def stream(self, caller: str) -> Iterator[None]:
        self._streams.take(caller)
        try:
            yield
        finally:
            self._streams.give_back(caller)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """A long poll counts as a stream while it waits, and not as a request under way."""
        self.room_for_requests += 1
        try:
            yield
        finally:
            self.room_for_requests -= 1

    @contextmanager
    def upload(self) -> Iterator[None]:
        """Room for one large body. Few are taken at once, so that memory stays bounded."""
        if not self._room_for_uploads:
            raise overloaded()
        self._room_for_uploads -= 1
        try:
            yield
        finally:
            self._room_for_uploads += 1

    def address(self, peer: str, forwarded_for: str) -> str:
        """The nearest hop that is no trusted proxy. Whatever lies beyond it could be made up."""
        client = _parsed(peer)
        for hop in reversed(forwarded_for.split(",")):
            if client is None or not any(client in proxy for proxy in self._proxies):
                break
            client = _parsed(hop.strip()[:64])
        if isinstance(client, IPv6Address):  # One subscriber has a whole /64.
            return client.packed[:8].hex()
        return str(client or peer)


@lru_cache(maxsize=1024)
def _parsed(address: str) -> IPv4Address | IPv6Address | None:
    # Some proxies add the port.
    if address.startswith("[") or address.count(":") == 1:
        address = address.removeprefix("[").partition("]" if address.startswith("[") else ":")[0]
    try:
        parsed = ip_address(address)
    except ValueError:
        return None
    return (parsed.ipv4_mapped or parsed) if isinstance(parsed, IPv6Address) else parsed
