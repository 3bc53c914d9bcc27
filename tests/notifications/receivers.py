"""Servers on loopback that stand for an app's webhook and for a push service."""

import asyncio
import hashlib
import json
import secrets
import threading
from base64 import urlsafe_b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from standardwebhooks import Webhook

from service.db.database import Database
from service.features.notifications import service as notifications
from tests.support.api import add_app, ok
from tests.support.servers import PATIENCE, wait_until


class Post(NamedTuple):
    path: str
    headers: dict
    body: bytes
    status: int


class Receiver(ThreadingHTTPServer):
    """`answers[path]` is a status, or a function from the body to one. Other paths get 204."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.answers = {}
        self.posts = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def at(self, path):
        return [post for post in list(self.posts) if post.path == path]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    timeout = PATIENCE

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        answer = self.server.answers.get(self.path, 204)
        status = answer(body) if callable(answer) else answer
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.posts.append(Post(self.path, headers, body, status))
        with suppress(OSError):
            self.send_response(status)
            self.send_header("location", f"{self.path}/moved")
            self.send_header("content-length", "0")
            self.end_headers()

    def log_message(self, *_):
        pass


class _Path:
    """One path of a receiver. A subclass says how to `read` a post."""

    def __init__(self, receiver, name=None):
        self.receiver, self.path = receiver, f"/{name or secrets.token_hex(6)}"
        self.url = receiver.origin + self.path

    def answer(self, answer):
        self.receiver.answers[self.path] = answer

    def messages(self, kind=None, *, accepted=True, **fields):
        """Those that were accepted, or else those that were not."""
        wanted = fields | ({"type": kind} if kind else {})
        read = [self.read(post) for post in self.receiver.at(self.path) if (post.status < 300) == accepted]
        return [message for message in read if wanted.items() <= message.items()]

    def wait_for(self, kind, count=1, **options):
        wait_until(lambda: len(self.messages(kind, **options)) >= count)
        return self.messages(kind, **options)


class Hook(_Path):
    """A new app and its webhook, whose messages the `standardwebhooks` package verifies."""

    def __init__(self, server, receiver, app=None):
        super().__init__(receiver)
        self.name = f"Club {self.path[1:]}"
        self.app = app or add_app(server, self.name)
        self.secret = self.set(self.url)

    def set(self, url):
        return on_database(self.app.server, notifications.set_webhook, self.app.id, url)

    def read(self, post):
        return Webhook(self.secret).verify(post.body, post.headers) | {"id": post.headers["webhook-id"]}

    def status(self):
        statuses = on_database(self.app.server, notifications.webhook_statuses)
        return next((one for one in statuses if one.app_id == self.app.id), None)


class Device(_Path):
    """A browser's subscription. It decrypts by RFC 8291, without the library that encrypts.

    Its path and keys follow from its `name`, so a later run can read what a stored subscription is sent.
    """

    def __init__(self, receiver, player=None, name=None):
        super().__init__(receiver, name)
        seed = hashlib.sha256(self.path.encode()).digest()
        self._key, self._auth = ec.derive_private_key(int.from_bytes(seed[:16]), ec.SECP256R1()), seed[16:]
        self._point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        keys = {"p256dh": _base64url(self._point), "auth": _base64url(self._auth)}
        self.subscription = {"endpoint": self.url, "expirationTime": None, "keys": keys}
        if player:
            ok(player.put("/v1/players/me/push", self.subscription), 204)

    def read(self, post):
        salt, sender, sealed = post.body[:16], post.body[21:86], post.body[86:]
        shared = self._key.exchange(
            ec.ECDH(), ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), sender)
        )
        secret = HKDF(SHA256(), 32, self._auth, b"WebPush: info\0" + self._point + sender).derive(shared)
        key = HKDF(SHA256(), 16, salt, b"Content-Encoding: aes128gcm\0").derive(secret)
        nonce = HKDF(SHA256(), 12, salt, b"Content-Encoding: nonce\0").derive(secret)
        return json.loads(AESGCM(key).decrypt(nonce, sealed, None).rstrip(b"\0").removesuffix(b"\2"))


def _base64url(data):
    return urlsafe_b64encode(data).rstrip(b"=").decode()


def on_database(server, use_case, *arguments):
    """What a command would do, without the second that it takes to start."""

    async def run():
        async with Database(server.database_url, size=1) as database:
            return await use_case(database, *arguments)

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, run()).result()
