"""`croupier serve` starts itself again on huge pages, unless its operator has chosen an allocator."""

import sys

import psutil
import pytest

from service.server.huge_pages import would_gain
from tests.support.servers import Process

pytestmark = pytest.mark.skipif(not would_gain(), reason="Here a process need not ask for huge pages.")
NOT_FORKED = (sys.executable, "-B", "-m", "service")


@pytest.mark.parametrize(("given", "allocator"), [({}, "malloc"), ({"PYTHONMALLOC": "pymalloc"}, "pymalloc")])
def test_the_process_that_was_started_serves_with_the_chosen_allocator(database_url, given, allocator):
    with Process(database_url, command=NOT_FORKED, env=given) as server:
        serving = psutil.Process(server.pid)
        assert serving.environ()["PYTHONMALLOC"] == allocator
        assert serving.cmdline()[1:4] == ["-B", "-m", "service"]
        assert server.port in [one.laddr.port for one in serving.net_connections()]
