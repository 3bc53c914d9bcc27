from contextlib import ExitStack

import pytest

from croupier_client import Bot
from service.settings import Settings
from tests.client.helpers import first
from tests.support.proxy import Proxy
from tests.support.servers import InThread
from tests.third_game import registered


@pytest.fixture(scope="module")
def house(new_database, tmp_path_factory):
    """A server that also has Sealed Bids, a game that the client has never heard of."""
    settings = Settings(database_url=new_database(), data_dir=tmp_path_factory.mktemp("house"), limits=None)
    with registered(), InThread(settings) as server:
        yield server


@pytest.fixture
def proxy(house):
    with Proxy(("127.0.0.1", house.port)) as proxy:
        proxy.url = f"http://127.0.0.1:{proxy.port}"
        yield proxy


@pytest.fixture
def new_bot(tmp_path):
    """`new_bot(server, choose)`. Its folder is `tmp_path / name`."""
    with ExitStack() as bots:

        def make(server, choose=first, name="bot", **options):
            return bots.enter_context(Bot(server.url, choose, name=name, folder=tmp_path / name, **options))

        yield make
