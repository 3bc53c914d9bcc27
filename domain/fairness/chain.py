"""The hash chain over a log, and the hashes that stand in it for erasable texts."""

import hashlib
import hmac

import msgspec

GENESIS = bytes(32)
"""The hash before a log's first event."""

_sorted = msgspec.json.Encoder(order="sorted")


def canonical(value: object) -> bytes:
    """The RFC 8785 form of a value that has ASCII keys, no floats, and integers below 2**53."""
    return _sorted.encode(value)


def link(key: bytes, previous: bytes, body: bytes) -> bytes:
    """An event's hash. It is keyed, or a small draw could be guessed by hashing every possibility."""
    return hmac.digest(key, previous + body, "sha256")


def text_hash(salt: bytes, text: str) -> str:
    """The salt is erased with the text, after which not even a short text can be guessed."""
    return hashlib.sha256(salt + text.encode()).hexdigest()
