from contextlib import ExitStack

import pytest

from service.settings import Settings
from tests.api.helpers import Clock
from tests.support.servers import InThread


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def serve(database_url, tmp_path, clock):
    """`serve(**settings)` starts a node on this test's own database and clock, by default with no limits."""
    with ExitStack() as running:

        def start(**settings):
            settings = Settings(database_url=database_url, data_dir=tmp_path, **{"limits": None} | settings)
            return running.enter_context(InThread(settings, clock))

        yield start
