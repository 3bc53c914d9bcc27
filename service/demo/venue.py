"""The demo's own node, and its HTTP client."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any

from service.api.app import create_app
from service.server.http import HttpServer
from service.server.listener import listen
from service.settings import Settings
from service.startup_error import StartupError

Json = dict[str, Any]
_PATIENCE_SECONDS = 60


class Api:
    """`checkpoint` runs before each request, and may raise to end the demo there."""

    def __init__(self, connection: HTTPConnection, checkpoint: Callable[[], None]) -> None:
        self._connection = connection
        self._checkpoint = checkpoint

    def __call__(
        self,
        request: str,
        token: str | None = None,
        body: Json | None = None,
        *,
        signature: str | None = None,
        refused: bool = False,
    ) -> Json:
        """The reply to a request such as `GET /v1/keys`, which must succeed unless it is to be `refused`."""
        self._checkpoint()
        method, path = request.split()
        headers = {"Content-Type": "application/json"}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if signature:
            headers["Command-Signature"] = signature
        try:
            self._connection.request(
                method, path, None if body is None else json.dumps(body).encode(), headers
            )
            response = self._connection.getresponse()
            reply: Json = json.loads(response.read())
        except (OSError, HTTPException) as error:
            raise StartupError(f"The demo's service did not answer {request}: {error}") from error
        if refused != (response.status >= 400):
            raise StartupError(f"The demo's service answered {request} with {response.status}: {reply}")
        return reply


@contextmanager
def serving(settings: Settings, checkpoint: Callable[[], None]) -> Iterator[Api]:
    """A whole node in a thread, on a free loopback port."""
    settled = threading.Event()
    server = HttpServer(create_app(settings), settings, settled.set)

    def run() -> None:
        try:
            with suppress(SystemExit):  # how uvicorn reports that the application did not start
                server.run([listener])
        finally:
            settled.set()

    with listen("127.0.0.1", 0) as listener:
        connection = HTTPConnection("127.0.0.1", listener.getsockname()[1], timeout=_PATIENCE_SECONDS)
        thread = threading.Thread(target=run, name="demo-node")
        thread.start()
        try:
            settled.wait()
            if not server.started:
                raise StartupError("The demo's service could not start. The log above says why.")
            with closing(connection):
                yield Api(connection, checkpoint)
        finally:
            server.stop()
            thread.join()
