"""An httpx transport on `http.client`, which spends less CPU on a request than httpx's own."""

import http.client
import select
import threading
from contextlib import contextmanager, suppress

import httpx

_MOST_IDLE = 8


class PlainTransport(httpx.BaseTransport):
    def __init__(self):
        self._idle = []
        self._lock = threading.Lock()

    def handle_request(self, request):
        connection = self._take(request.url.host, request.url.port)
        with _closed_on_failure(connection):
            if connection.sock is None:
                connection.connect()
            line = connection.sock
            line.settimeout(request.extensions["timeout"]["read"])
            connection.putrequest(
                request.method, request.url.raw_path.decode(), skip_host=True, skip_accept_encoding=True
            )
            for name, value in request.headers.raw:
                connection.putheader(name, value)
            with suppress(ConnectionError):  # A server may refuse a body before it has all of it.
                chunked = "transfer-encoding" in request.headers
                connection.endheaders(request.stream, encode_chunked=chunked)
            reply = connection.getresponse()
        headers = [(name, value.encode("latin-1")) for name, value in reply.getheaders()]
        body = _Body(reply, connection, self._keep)
        return httpx.Response(reply.status, headers=headers, stream=body, extensions={"socket": line})

    def close(self):
        while self._idle:
            self._idle.pop().close()

    def _take(self, host, port):
        with self._lock:
            kept = next((one for one in self._idle if (one.host, one.port) == (host, port)), None)
            if kept is None:
                return http.client.HTTPConnection(host, port)
            self._idle.remove(kept)
        news = select.poll()
        news.register(kept.sock, select.POLLIN)
        if news.poll(0):  # The server has hung up.
            kept.close()
        return kept

    def _keep(self, connection):
        with self._lock:
            self._idle.insert(0, connection)
            if len(self._idle) > _MOST_IDLE:
                self._idle.pop().close()


class _Body(httpx.SyncByteStream):
    def __init__(self, reply, connection, keep):
        self._reply, self._connection, self._keep = reply, connection, keep
        self._is_whole = False

    def __iter__(self):
        with _closed_on_failure(self._connection):
            yield from iter(lambda: self._reply.read1(1 << 16), b"")
            if self._reply.length:
                raise http.client.IncompleteRead(b"", self._reply.length)
        self._is_whole = True

    def close(self):
        self._reply.close()
        if self._is_whole and self._connection.sock:
            self._keep(self._connection)
        else:
            self._connection.close()


@contextmanager
def _closed_on_failure(connection):
    try:
        yield
    except (OSError, http.client.HTTPException) as error:
        connection.close()
        raise httpx.NetworkError(repr(error)) from error
