"""What a serving process does, be it the only one or one of many."""

import gc
import socket
import sys
from collections.abc import Callable

from service.api.app import create_app
from service.server.http import HttpServer
from service.settings import Settings
from service.startup_error import StartupError

_YOUNG_OBJECTS = 10_000
"""Enough for a few hundred requests to come and go without a collection, and still quick to collect."""
_SWITCH_SECONDS = 0.0002
"""While a thread computes, the event loop waits this long after each system call. Python's own is 5 ms."""


def serve_here(settings: Settings, listener: socket.socket, on_ready: Callable[[], object]) -> None:
    """Serves until a signal asks it to stop."""
    server = HttpServer(create_app(settings), settings, on_ready)
    _calm_the_collector()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        server.run([listener])
    except SystemExit as error:  # how uvicorn reports that the application did not start
        if server.started or not error.code:
            raise
        raise StartupError("The service could not start. The log above says why.") from error


def _calm_the_collector() -> None:
    """A move leaves no cycles behind, and a pass over all that start-up made would stall every table."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(_YOUNG_OBJECTS)
