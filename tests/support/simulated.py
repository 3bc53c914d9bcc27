"""Seeded games in the simulator."""

import domain


def simulate(setup, seed):
    return domain.new_game(setup.ruleset.id, seats=setup.seat_count, seed=seed, options=setup.options)


def moments(game, rng):
    """The game before each of its moves, which are random."""
    while game.result is None:
        yield game
        game = game.play(rng.choice(game.legal))


def state_of(game):
    """The ruleset's own state, which the simulator shows to nobody."""
    return game._state
