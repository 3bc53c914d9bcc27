"""Whether a log holds only what release 1.0.0 reads and allows, so that its verifiers can judge it.

Like `domain.format_1`, this describes the past. It lists what was allowed, so it needs no change
when something is added: whatever it does not know is new.
"""

from collections import Counter
from collections.abc import Callable, Container
from functools import cache
from typing import Any, Union

import msgspec

from domain import format_1
from domain.game.log_format.record import decode_first, rules_of

_CARDS = "cards"
"""Stands for any event of the ruleset's own."""
# For each command: in which statuses it is allowed, and what it may cause.
_WAITING, _PLAYING, _ALWAYS = {"waiting"}, {"playing"}, {"waiting", "playing", "ended"}
_COMMANDS = {
    "take_seat": (_WAITING, {"seat_taken", "game_started", _CARDS}),
    "leave_seat": (_WAITING, {"seat_left"}),
    "seat_bots": (_WAITING, {"bot_seated", "game_started", _CARDS}),
    "cancel_game": (_WAITING, {"game_cancelled"}),
    "expire_game": (_WAITING, {"game_cancelled"}),
    "make_move": (_PLAYING, {"deadline_missed", "seat_resigned", "game_finished", _CARDS}),
    "resign": (_PLAYING, {"seat_resigned"}),
    "open_dispute": (_ALWAYS, {"dispute_opened"}),
    "resolve_dispute": (_ALWAYS, {"dispute_resolved"}),
    "view_secrets": (_PLAYING, {"secrets_viewed"}),
}
_WEEK_MS = 7 * 24 * 3600 * 1000


class Format1Check:
    """Judges a sound log, one record at a time. Of a game that 1.0.0 did not ship, only the table."""

    def __init__(self, first_body: bytes) -> None:
        first, ruleset = msgspec.json.decode(first_body), rules_of(decode_first(first_body).event)
        cards = format_1.card_game(ruleset.id, ruleset.version)
        self.fits = ruleset.id not in format_1.GAMES or bool(
            cards and first["event"]["seat_count"] in cards.seat_counts
        )
        """Whether all that it has been given so far does."""
        self._check_shape = _shape_check(ruleset.id if cards else None)
        self._table = _Table(first, {kind.__struct_config__.tag for kind in ruleset.event_types})

    def add(self, body: bytes) -> None:
        """Takes each record in turn, the first included."""
        if self.fits:
            record = msgspec.json.decode(body)
            try:
                self._check_shape(record)
            except msgspec.ValidationError:
                self.fits = False
            else:
                self.fits = record["seq"] == 1 or self._table.allows(record)


@cache
def _shape_check(ruleset_id: str | None) -> Callable[[dict[str, Any]], None]:
    cards = format_1.GAMES[ruleset_id] if ruleset_id else None
    move = {**format_1.MOVE, "action": _union(cards.actions) if cards else Any}
    command = _union({**format_1.COMMANDS, "make_move": move})
    envelope = _struct({"seq": int, "at": int, "part": int, "parts": int, "command": command, "event": Any})
    event = _union(format_1.EVENTS | (cards.events if cards else {}))
    options = _struct(cards.options) if cards else Any

    def check(record: dict[str, Any]) -> None:
        msgspec.convert(record, envelope)
        if cards or record["event"]["type"] in format_1.EVENTS:
            msgspec.convert(record["event"], event)
        if record["seq"] == 1:
            filled_in = record["event"]["options"]
            msgspec.convert(filled_in | record["command"]["options"], options)
            msgspec.convert(filled_in, options)

    return check


def _struct(fields: dict[str, Any], tag: str | None = None) -> Any:
    return msgspec.defstruct(tag or "Shape", list(fields.items()), tag=tag, forbid_unknown_fields=True)


def _union(shapes: format_1.Shapes) -> Any:
    union: Any = Union
    return union[tuple(_struct(fields, tag) for tag, fields in shapes.items())]


class _Table:
    """1.0.0's rules of the table: who may do what, when, and how often."""

    def __init__(self, first: dict[str, Any], card_tags: Container[object]) -> None:
        self._card_tags = card_tags
        self._setup, self._created_at = first["event"], first["at"]
        self._status = "waiting"
        self._turn_began = 0
        self._seats: dict[int, str | None] = {}
        self._counts: Counter[object] = Counter()

    def allows(self, record: dict[str, Any]) -> bool:
        command, event = record["command"], record["event"]
        statuses, effects = _COMMANDS.get(command["type"], (set(), set()))
        if (_CARDS if event["type"] in self._card_tags else event["type"]) not in effects:
            return False
        if record["part"] == 1 and not (self._status in statuses and self._may_give(command, record["at"])):
            return False
        if not self._may_happen(event, record["at"]):
            return False
        # A full table starts in the same command, and `seat_bots` fills it.
        full = len(self._seats) == self._setup["seat_count"] or command["type"] == "seat_bots"
        return not (record["part"] == record["parts"] and full and self._status == "waiting")

    def _may_give(self, command: dict[str, Any], at: int) -> bool:
        match command:
            case {"type": "seat_bots" | "cancel_game"}:
                return bool(command["player_id"] == self._setup["created_by"])
            case {"type": "expire_game"}:
                return bool(at >= self._created_at + _WEEK_MS)
            case {"type": "take_seat"}:
                return command["player_id"] not in self._seats.values()
            case {"type": "leave_seat" | "resign" | "open_dispute"}:
                return command["player_id"] in self._seats.values()
            case {"type": "make_move"}:
                due, self._turn_began = self._turn_began + self._setup["move_seconds"] * 1000, at
                return bool(command["by"] != "clock" or at >= due)
        return True

    def _may_happen(self, event: dict[str, Any], at: int) -> bool:
        match event["type"]:
            case "seat_taken" | "bot_seated":
                self._seats[event["seat"]] = event.get("player_id")
            case "seat_left":
                return self._seats.pop(event["seat"], None) == event["player_id"] and self._within(50, "left")
            case "game_started":
                self._status, self._turn_began = "playing", at
                return bool(len(self._seats) == self._setup["seat_count"])
            case "game_finished" | "game_cancelled":
                self._status = "ended"
            case "dispute_opened":
                return (
                    self._within(1, "dispute by seat", event["seat"], event["disputed_seq"])
                    and self._within(1, "dispute by player", event["player_id"], event["disputed_seq"])
                    and self._within(10, "disputes of", event["player_id"])
                    and (self._status != "waiting" or self._within(10, "disputes while waiting"))
                )
            case "dispute_resolved":
                in_time = event["outcome"] != "voided" or self._status == "ended"
                return in_time and self._within(1, "resolution", event["dispute_seq"])
            case "secrets_viewed":
                return self._within(1, "look by", event["auditor_id"]) and self._within(100, "looks")
        return True

    def _within(self, cap: int, *counted: object) -> bool:
        self._counts[counted] += 1
        return self._counts[counted] <= cap
