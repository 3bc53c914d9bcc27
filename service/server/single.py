"""What a serving process does, be it the only one or one of many."""

import socket
from collections.abc import Callable

from service.api.app import create_app
from service.server.http import HttpServer
from service.settings import Settings
from service.startup_error import StartupError


def serve_here(settings: Settings, listener: socket.socket, on_ready: Callable[[], object]) -> None:
    """Serves until a signal asks it to stop."""
    server = HttpServer(create_app(settings), settings, on_ready)
    try:
        server.run([listener])
    except SystemExit as error:  # how uvicorn reports that the application did not start
        if server.started or not error.code:
            raise
        raise StartupError("The service could not start. The log above says why.") from error
