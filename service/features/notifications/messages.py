"""What is sent, and to whom."""

import hashlib
from datetime import datetime
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import asdict

from service.features.feed.service import PersonalMessage


class AppMessage(PersonalMessage, frozen=True, kw_only=True):
    """A message of one player's stream, for their app: the `data` of an event, or the body of a webhook."""

    player_id: str
    """The player whom it is for. With `event_id` and `type`, it identifies the message."""
    external_id: str
    """What the app knows that player by."""


class Webhook(Struct, frozen=True):
    """An app's webhook, as the address of one of its players."""

    id: str
    """The app's id."""
    player_id: str
    after_place: int
    """It gets the feed's entries after this one."""
    url: str
    secret: bytes
    external_id: str


class PushSubscription(Struct, frozen=True):
    id: str
    player_id: str
    after_place: int
    url: str
    p256dh: bytes
    auth: bytes
    contact: str
    language: str
    """The code of the language that it was last set in."""
    expires_at: datetime | None
    """When its token expires."""


Recipient = Webhook | PushSubscription


def for_app(message: PersonalMessage, player_id: str, external_id: str) -> AppMessage:
    return AppMessage(**asdict(message), player_id=player_id, external_id=external_id)


@lru_cache(maxsize=1024)
def message_id(recipient: Recipient, message: PersonalMessage) -> str:
    """The same on every node and in every attempt. A restore reuses event ids, so it covers the time too."""
    identity = f"{recipient.id} {recipient.player_id} {message.type} {message.event_id} {message.at}"
    return "msg_" + hashlib.sha256(identity.encode()).hexdigest()[:32]
