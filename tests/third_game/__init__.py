"""Sealed Bids: a game that exists only to show that the `Ruleset` interface is all that a game needs."""

from contextlib import contextmanager
from unittest.mock import patch

from domain import registry
from tests.third_game.sealed_bids import SealedBids

SEALED_BIDS = SealedBids()


@contextmanager
def registered():
    """Sealed Bids can be played inside this block, and is unknown again after it."""
    with patch.dict(registry._versions):
        if SEALED_BIDS.id not in registry.current():  # Such blocks may be nested.
            registry.register(SEALED_BIDS)
        yield SEALED_BIDS
