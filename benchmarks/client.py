"""A plain client on one kept-alive connection, for timing single requests."""

import json
import time
from http.client import HTTPConnection
from typing import Any

from benchmarks.rig import Server


class Refused(SystemExit):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Client:
    def __init__(self, server: Server) -> None:
        self._connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
        self.last_ms = 0.0

    def send(self, method: str, path: str, token: str | None = None, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        began = time.perf_counter()
        self._connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
        reply = self._connection.getresponse()
        content = reply.read()
        self.last_ms = (time.perf_counter() - began) * 1000
        if reply.status >= 300:
            raise Refused(reply.status, f"{method} {path} failed: {content.decode()}")
        return json.loads(content)
