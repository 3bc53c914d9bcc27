"""The private key that signs receipts. It lives in the data directory; the database has the public half."""

import logging
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec.structs import asdict, replace

from domain.audit import receipt
from domain.audit.receipt import Receipt
from domain.game.log import Head
from domain.game.log_format.commands import Command
from service.errors import Unavailable
from service.startup_error import StartupError
from service.store import keys
from service.store.database import Database

_LOOK_FOR_NEW_KEY_SECONDS = 0.05
log = logging.getLogger("croupier.signing")


class UnusableKey(StartupError):
    """The key file cannot be read as an Ed25519 private key."""


class Signer:
    """Signs with the data directory's key, and takes up a rotated one without a restart."""

    def __init__(self, database: Database, data_dir: Path) -> None:
        self._database = database.reserved
        self._path = ensure_key(data_dir)
        self._next_look = 0.0

    async def load(self) -> None:
        stamp, key = _stamp(self._path), _read(self._path)
        # Published first, so that no receipt ever names a key that nobody can look up.
        signer = await keys.publish(self._database, _public(key))
        self._loaded, self._key, self._key_id = stamp, key, signer

    async def sign(self, head: Head, command: Command | None = None) -> Receipt:
        """The receipt for a committed head, and for the player's command that led to it."""
        if time.monotonic() >= self._next_look:
            await self._take_up_new_key()
        return signed(receipt.unsigned(head, command, self._key_id), self._key)

    async def _take_up_new_key(self) -> None:
        self._next_look = time.monotonic() + _LOOK_FOR_NEW_KEY_SECONDS
        try:
            if _stamp(self._path) != self._loaded:
                await self.load()
        except (OSError, UnusableKey, Unavailable) as error:
            self._next_look += 5
            log.warning("Still signing with key %s: %s", self._key_id, error)


def signed(statement: Receipt, key: Ed25519PrivateKey) -> Receipt:
    return replace(statement, signature=key.sign(receipt.signed_bytes(asdict(statement))).hex())


def key_path(data_dir: Path) -> Path:
    return data_dir / "keys" / "signing.pem"


def ensure_key(data_dir: Path) -> Path:
    """The path of the signing key, which is made if there is none."""
    path = key_path(data_dir)
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A link fails if the name exists, so of processes that start together, one's key serves all.
        with _draft(path, Ed25519PrivateKey.generate()) as draft, suppress(FileExistsError):
            os.link(draft, path)
    _read(path)
    return path


async def rotate(database: Database, data_dir: Path) -> tuple[str, str]:
    """Replaces the signing key, and returns the ids of the retired key and the new one."""
    path = key_path(data_dir)
    key = Ed25519PrivateKey.generate()
    old = await keys.publish(database, _public(_read(path)))
    new = await keys.publish(database, _public(key))
    with _draft(path, key) as draft:
        os.replace(draft, path)
    await keys.retire(database, old)
    return old, new


@contextmanager
def _draft(path: Path, key: Ed25519PrivateKey) -> Iterator[str]:
    """The key, whole and on disk beside `path`, for the caller to move into place."""
    pem = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(pem)
            file.flush()
            os.fsync(descriptor)
            if os.geteuid() == 0:  # The service's own user must be able to read what root rotated in.
                owner = path.parent.stat()
                os.fchown(descriptor, owner.st_uid, owner.st_gid)
        yield draft
    finally:
        Path(draft).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _read(path: Path) -> Ed25519PrivateKey:
    key = None
    with suppress(ValueError, TypeError):
        key = serialization.load_pem_private_key(path.read_bytes(), password=None)
    if not isinstance(key, Ed25519PrivateKey):
        raise UnusableKey(
            f"{path} is not an Ed25519 private key in PEM form. Restore it from a backup, or move it away "
            "to have a new key made; old receipts stay valid."
        )
    return key


def _public(key: Ed25519PrivateKey) -> bytes:
    return key.public_key().public_bytes_raw()


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_ino, status.st_mtime_ns
