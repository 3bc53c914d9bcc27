"""Every way of setting up a game, for the suites that all games share.

Each ruleset has a kit: a module here, named for its id, that holds

- `SETUPS`: the pairs of seat count and options to test.
- `cards(state)`: a Counter of every card, wherever it lies in the ruleset's state.
- `candidates(state)`: every legal action, among plenty of illegal ones.
- `redeal(seat_count, options, shuffles, events, viewer, rng)`: given what each shuffle gave, by label,
  and the ruleset's events so far, other results for those shuffles. Under them the same actions stay
  legal and the viewer has seen exactly the same, while as much as possible of the rest has moved.
  Where the ruleset's `resample` can do the moving, use it: the replay then proves its states possible.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

import pytest

from domain import registry
from domain.game.bots import has_expert
from domain.ruleset import Ruleset
from tests import third_game
from tests.support.play import Table


@dataclass(frozen=True)
class Setup:
    ruleset: Ruleset
    seat_count: int
    options: dict
    kit: ModuleType

    def __str__(self):
        return "-".join(map(str, (self.ruleset.id, self.seat_count, *self.options.values())))

    def table(self, **table):
        return Table(self.ruleset.id, self.seat_count, self.options, **table)

    def play(self, seed=0, moves=None):
        return self.table(seed=seed).start().play(moves)

    def redeal(self, table, viewer, rng):
        """Other results for the table's shuffles, which the viewer cannot tell from the real ones."""
        return self.kit.redeal(
            self.seat_count, self.options, table.shuffles(), table.card_events, viewer, rng
        )


def _setups_of(ruleset):
    kit = import_module(f"{__name__}.{ruleset.id}")
    return [Setup(ruleset, seat_count, options, kit) for seat_count, options in kit.SETUPS]


RULESETS = [*registry.current().values(), third_game.SEALED_BIDS]
SETUPS = [setup for ruleset in RULESETS for setup in _setups_of(ruleset)]


@pytest.fixture(params=SETUPS, ids=str)
def setup(request):
    """Each setup in turn. Import it into a conftest.py to use it."""
    with third_game.registered():
        yield request.param


@pytest.fixture(params=[each for each in SETUPS if has_expert(each.ruleset)], ids=str)
def expert_setup(request):
    """Each setup whose ruleset has `resample`, in turn."""
    return request.param


@pytest.fixture(params=RULESETS, ids=lambda ruleset: ruleset.id)
def first_setup(request):
    """One setup of each ruleset in turn."""
    with third_game.registered():
        yield _setups_of(request.param)[0]
