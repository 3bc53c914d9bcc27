"""Games with no server and no database, under the service's own rules and shuffle."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial, reduce
from operator import or_
from typing import Any

import msgspec
from msgspec import Struct

from domain import registry
from domain.fairness.shuffle import shuffled
from domain.game.decisions.result import finish
from domain.game.views.game import Result
from domain.refusal import Conflict, Illegal
from domain.ruleset import SPECTATOR, Action, Event, Knowledge, Options, Ruleset, Viewer
from domain.wording import listed


class _Table(Struct, frozen=True):
    """What no move changes."""

    ruleset: Ruleset[Any]
    seats: int
    options: Options
    shuffle: "partial[list[Any]]"


class _Past(Struct, frozen=True, gc=False):
    """The events since the latest fresh start, linked so that branches share them."""

    latest: Event
    before: "_Past | None"


class SimulatedGame:
    """One moment of a game, from `new_game`. It never changes, so it can be branched."""

    __slots__ = ("_legal", "_past", "_result", "_state", "_table")

    def __init__(self, table: _Table, state: Any, past: _Past | None, events: Sequence[Event]) -> None:
        ruleset = table.ruleset
        for event in events:
            state = ruleset.evolve(state, event)
            past = _Past(event, None if isinstance(event, ruleset.fresh_starts) else past)
        self._table, self._state, self._past = table, state, past
        self._legal: tuple[Action, ...] | None = None
        self._result: Result | None = None
        if (outcome := ruleset.outcome(state)) is not None:
            end = finish(outcome, resigned=())
            self._legal, self._result = (), Result(end.winners, end.scores, end.ranks, voided=False)

    @property
    def seat(self) -> int | None:
        """The seat to move, or None once the game is over."""
        return None if self._result else self._table.ruleset.to_move(self._state)

    @property
    def legal(self) -> tuple[Any, ...]:
        """The actions that the seat to move may play."""
        if self._legal is None:
            self._legal = tuple(self._table.ruleset.legal(self._state))
        return self._legal

    @property
    def result(self) -> Result | None:
        """`winners`, `scores` and `ranks`, or None while the game goes on."""
        return self._result

    def view(self, seat: int | None) -> Any:
        """The cards as that seat sees them, or as a spectator does for None."""
        table = self._table
        if seat is not None and not (type(seat) is int and 0 <= seat < table.seats):
            raise Illegal("no_such_seat", f"There is no seat {seat!r}: they are 0 to {table.seats - 1}.")
        return table.ruleset.view(self._state, SPECTATOR if seat is None else Viewer(seat))

    def knowledge(self) -> Knowledge:
        """All that the seat to move knows. Its notices have no ids or times."""
        if (seat := self.seat) is None:
            raise _over()
        table, viewer = self._table, Viewer(seat)
        notices = [table.ruleset.announce(event, viewer) for event in _latest_first(self._past)]
        return Knowledge(seat, table.options, self.view(seat), notices[::-1], self.legal)

    def play(self, action: Action | Mapping[str, Any]) -> "SimulatedGame":
        """The game after one of `legal`, or the same as a dict. Raises `Illegal`, which quotes the rule."""
        table = self._table
        if self._result:
            raise _over()
        try:
            checked = action if action in self.legal else _parsed(table.ruleset, action)
            events = table.ruleset.decide(self._state, checked, table.shuffle)
        except Illegal as refusal:
            raise _quoting(table.ruleset, refusal) from None
        return SimulatedGame(table, self._state, self._past, events)

    def __repr__(self) -> str:
        stands = f"scores {self._result.scores}" if self._result else f"seat {self.seat} to move"
        return f"<{self._table.ruleset.title} for {self._table.seats}, {stands}>"


def new_game(
    ruleset: str, *, seats: int, seed: int, options: Mapping[str, Any] | None = None
) -> SimulatedGame:
    """A game that has just been dealt. Equal seeds give equal shuffles, whatever is played."""
    known = registry.current()
    if not isinstance(ruleset, str) or ruleset not in known:
        raise Illegal("unknown_ruleset", f"There is no ruleset {ruleset!r}, only {listed([*known])}.")
    rules = known[ruleset]
    if type(seats) is not int or seats not in rules.seat_counts:
        counts = listed([*map(str, rules.seat_counts)], "or")
        detail = f"{rules.title} cannot have {seats!r} seats, only {counts}."
        raise _quoting(rules, Illegal("bad_seat_count", detail, rules.seats_rule))
    if type(seed) is not int:
        raise Illegal("bad_seed", f"The seed must be an integer, not {seed!r}.")
    try:
        chosen = msgspec.convert({} if options is None else options, rules.options_type)
    except msgspec.ValidationError as error:
        raise Illegal("bad_options", f"The options do not fit {rules.title}: {error}.") from None
    key = hashlib.sha256(f"croupier/simulator/{seed}".encode()).digest()
    table = _Table(rules, seats, chosen, partial(shuffled, key))
    empty = rules.initial(seats, chosen)
    return SimulatedGame(table, empty, None, rules.start(empty, table.shuffle))


def _latest_first(past: _Past | None) -> Iterator[Event]:
    while past:
        yield past.latest
        past = past.before


def _parsed(ruleset: Ruleset[Any], action: object) -> Action:
    """Held to its types as the API would hold it, since the rules rely on those."""
    kinds: Any = reduce(or_, ruleset.action_types)
    try:
        parsed: Action = msgspec.convert(msgspec.to_builtins(action), kinds)
    except (TypeError, msgspec.ValidationError) as error:
        raise Illegal(
            "bad_action", f"{action!r:.200} is not an action of {ruleset.title}: {error}."
        ) from None
    return parsed.normalised()


def _quoting(ruleset: Ruleset[Any], refusal: Illegal) -> Illegal:
    quoted = "".join(f" Rule {rule.id}: {rule.text}" for rule in ruleset.rules if rule.id == refusal.rule)
    return Illegal(refusal.code, refusal.detail + quoted, refusal.rule)


def _over() -> Conflict:
    return Conflict("game_not_playing", "The game is over: see its `result`.")
