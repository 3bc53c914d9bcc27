"""An operator who cheats: a proxy on loopback, in front of a test's honest server.

It passes everything on, streams and the browser's files included, until a test turns a cheat on:

    with CheatingOperator(server) as operator:
        bot = Bot(operator.url, ...)
        operator.show(fewer_moves)
"""

import hashlib
import json
import re
import socket
import threading
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx

from tests.support.api import HTTP, add_auditor, ok
from tests.support.signing import Key

_REVEAL = re.compile(r"/v1/games/([^/]+)/seats/me/seed")
_NOT_PASSED_ON = {"accept-encoding", "connection", "content-length", "keep-alive", "transfer-encoding"}
_GONE = {"type": "about:blank", "title": "Not Found", "status": 404, "code": "game_not_found"}


def fewer_moves(game):
    """Offers only the first legal action."""
    return game | {"legal": game["legal"][:1]}


def false_hand(game):
    """Shows another hand, in Manni or Mamma Mia!. The legal actions stay true."""
    hand = game["view"]["hand"]
    if game["ruleset"] == "manni":
        hand = [*hand[:-1], "3C" if "AC" in hand else "AC"]
    else:
        ingredients = hand["ingredients"]
        hand = hand | {"ingredients": ingredients | {"olive": ingredients.get("olive", 0) + 1}}
    return game | {"view": game["view"] | {"hand": hand}}


class Exchange(NamedTuple):
    """A request, with the status that its sender got. The headers' names are in lower case."""

    method: str
    path: str
    headers: dict
    body: bytes
    status: int


class CheatingOperator:
    """Use it in `with`, wherever a server's `url` is wanted. `exchanges` lists what has passed."""

    def __init__(self, server):
        self.server = server
        self.exchanges = []
        self.revealed = []
        """The id of each game for which a seed was revealed, in order."""
        self._connections = set()
        self.be_honest()

    def be_honest(self):
        """Ends every cheat."""
        self._edit_game = self._after_reveal = self._forged = self._auditor = None
        self._vanished, self._false_ids = set(), {}

    def show(self, edit):
        """Passes each Game that a seated player gets through `edit`, such as `fewer_moves`."""
        self._edit_game = edit

    def after_reveal(self, fate, *, auditor=None):
        """Takes each reveal from now on, and then dislikes the deal.

        - `vanishes`: the reveal and all later requests about the game get 404, and no list or stream has it.
        - `changes_id`: the game goes on under another id, everywhere but in its receipts.
        - `cancelled`: an auditor really cancels it. Pass one, to save the time that adding one takes.
        """
        assert fate in ("vanishes", "changes_id", "cancelled")
        if fate == "cancelled":
            self._auditor = auditor or add_auditor(self.server)
        self._after_reveal = fate

    def forge_key(self, *, claims_endorsement=False):
        """Lists a key of its own making, and signs receipts and exports again with it. Returns that key.

        With `claims_endorsement`, the key names the true one as its endorser, with a false signature.
        """
        true_key = ok(HTTP.get(f"{self.server.url}/v1/keys"))["items"][0]
        self._forger = Key(f"forged {uuid.uuid4()}")
        self._forged = true_key | {
            "id": hashlib.sha256(bytes.fromhex(self._forger.public_key)).hexdigest()[:16],
            "public_key": self._forger.public_key,
            "endorsed_by": None,
            "endorsement": None,
        }
        if claims_endorsement:
            claim = {"public_key": self._forger.public_key, "endorsed_by": true_key["id"]}
            signed = self._forger.endorse({"format": "croupier-endorsement-1", **claim})
            self._forged |= claim | {"endorsement": signed["signature"]}
        return self._forged

    def sent(self, method, pattern):
        """The exchanges whose path has this regular expression."""
        return [one for one in self.exchanges if one.method == method and re.search(pattern, one.path)]

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.operator = self
        self._http.socket.listen(128)  # A browser asks for all its modules at once.
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _pass_on(self, handler):
        method, path = handler.command, handler.path
        headers = {name.lower(): value for name, value in handler.headers.items()}
        body = handler.rfile.read(int(headers.get("content-length", 0)))

        def start(status, reply_headers):
            self.exchanges.append(Exchange(method, path, headers, body, status))
            handler.start(status, reply_headers)

        def say_it_is_gone():
            start(404, {"content-type": "application/problem+json", "access-control-allow-origin": "*"})
            handler.wfile.write(json.dumps(_GONE | {"detail": "There is no such game."}).encode())

        if self._has_vanished(path):
            return say_it_is_gone()
        reveal = method == "PUT" and _REVEAL.fullmatch(path)
        if reveal:  # Before the server hears of it, so that no stream shows the deal first.
            self._note_reveal(self._true_ids(reveal[1]))
        sent = {name: self._true_ids(value) for name, value in headers.items() if name not in _NOT_PASSED_ON}
        sent["accept-encoding"] = "identity"
        url = self.server.url + self._true_ids(path)
        with HTTP.stream(method, url, headers=sent, content=body) as reply:
            kind = reply.headers.get("content-type", "")
            if kind.startswith("text/event-stream"):
                start(reply.status_code, reply.headers)
                return self._relay_stream(path, reply, handler)
            content = reply.read()
        if reveal and reply.is_success and self._after_reveal == "cancelled":
            ok(self._auditor.post(f"/v1/games/{reveal[1]}/cancellation"))
        if self._has_vanished(path):
            return say_it_is_gone()
        if content and kind.startswith("application/json") and path.startswith("/v1/"):
            document = self._edited(json.loads(content))
            if self._forged and reply.is_success and path.partition("?")[0] == "/v1/keys":
                document["items"].insert(0, self._forged)
            content = json.dumps(document).encode()
        start(reply.status_code, reply.headers)
        return handler.wfile.write(content)

    def _relay_stream(self, path, reply, handler):
        # The server's end is cut too when the test ends, or this thread would wait for the next heartbeat.
        upstream = reply.extensions["network_stream"].get_extra_info("socket")
        self._connections.add(upstream)
        try:
            message = []
            for line in reply.iter_lines():
                message.append(line)
                if line:
                    continue
                if self._has_vanished(path):
                    return
                if not self._has_vanished("".join(message)):
                    handler.wfile.write("".join(f"{self._edited_line(one)}\n" for one in message).encode())
                message = []
        finally:
            self._connections.discard(upstream)

    def _note_reveal(self, game_id):
        if game_id not in self.revealed:
            self.revealed.append(game_id)
        if self._after_reveal == "vanishes":
            self._vanished.add(game_id)
        elif self._after_reveal == "changes_id":
            self._false_ids = {game_id: str(uuid.uuid4())} | self._false_ids

    def _has_vanished(self, text):
        return any(game_id in text for game_id in list(self._vanished))

    def _true_ids(self, text):
        for game_id, false_id in self._false_ids.items():
            text = text.replace(false_id, game_id)
        return text

    def _edited_line(self, line):
        if line.startswith("data: "):
            return f"data: {json.dumps(self._edited(json.loads(line.removeprefix('data: '))))}"
        return self._edited(line)

    def _edited(self, value):
        match value:
            case str():
                for game_id, false_id in self._false_ids.items():
                    value = value.replace(game_id, false_id)
                return value
            case list():
                return [self._edited(item) for item in value]
            case {"format": str(), "signature": _}:  # A receipt, or a signed name.
                if not self._forged:
                    return value
                return self._forger.endorse(
                    value | ({"key_id": self._forged["id"]} if "key_id" in value else {})
                )
            case {"items": list(items)}:
                value = value | {"items": [one for one in items if not self._has_vanished(json.dumps(one))]}
            case {"head": _, "keys": _} if self._forged:
                value = value | {"keys": [self._forged]}
            case {"view": dict(), "legal": _, "you": int()} if self._edit_game:
                value = self._edit_game(value)
        if isinstance(value, dict):
            return {name: self._edited(inner) for name, inner in value.items()}
        return value


class _Handler(BaseHTTPRequestHandler):
    """It speaks HTTP/1.0, where closing the connection ends each reply."""

    disable_nagle_algorithm = True

    def start(self, status, headers):
        self.send_response_only(status)
        for name, value in headers.items():
            if name not in _NOT_PASSED_ON:
                self.send_header(name, value)
        self.end_headers()

    def pass_on(self):
        operator = self.server.operator
        operator._connections.add(self.connection)
        with suppress(OSError, httpx.TransportError):  # Either end may hang up.
            operator._pass_on(self)
        operator._connections.discard(self.connection)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = pass_on
