"""What each caller may have and ask for, however they ask."""

from collections.abc import Iterator
from contextlib import contextmanager

from service.errors import OverLimit, overloaded
from service.limits import ConcurrencyLimit, RateLimit
from service.settings import Limits
from service.store import quotas
from service.store.database import Database

_MOST_UPLOADS = 4


class Quotas:
    def __init__(self, database: Database, limits: Limits | None) -> None:
        self._database = database
        self._open_games = limits.open_games if limits else None
        self.registrations = RateLimit(
            limits.registrations if limits else None,
            3600,
            "too_many_registrations",
            "An address may register {amount} players an hour.",
        )
        self.audits = RateLimit(
            limits.audits if limits else None,
            60,
            "too_many_audits",
            "A caller may ask for {amount} audits and disputes a minute.",
        )
        self.streams = ConcurrencyLimit(
            limits.streams if limits else None, "too_many_streams", "streams and long polls open"
        )
        self._room_for_uploads = _MOST_UPLOADS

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

    async def require_room_for_game(self, player_id: str, game_id: str) -> None:
        most = self._open_games
        if most is not None and not await quotas.has_room(self._database, player_id, game_id, most):
            detail = f"A player may have {most} games open. Finish or cancel one first."
            raise OverLimit("too_many_open_games", detail, retry_after=60)
