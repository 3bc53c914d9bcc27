"""How a game moves its players' ratings: OpenSkill's Plackett-Luce model."""

from collections.abc import Mapping, Sequence

from openskill.models import PlackettLuce

from domain.game.results import Result
from service.store.results.checkpoint import Ending
from service.store.results.ratings import Change, Estimate, Rated

# The library's defaults, spelt out so that a change of them cannot change what a rebuild gives.
_MODEL = PlackettLuce(mu=25, sigma=25 / 3, beta=25 / 6, tau=25 / 300, kappa=0.0001)
_NEWCOMER = Estimate(0, _MODEL.mu, _MODEL.sigma, 0)


def players_of(result: Result) -> list[Rated]:
    return [Rated(one.player_id, result.ruleset) for one in result.finishers]


def rate(games: Sequence[Result], before: Mapping[Rated, Estimate]) -> list[Change]:
    """Each player's rating after each of these games, which are rated in turn."""
    current, changes = dict(before), []
    for game in games:
        players = players_of(game)
        priors = [current.get(who, _NEWCOMER) for who in players]
        # Those who resigned share the last place: how their bots did says nothing about them.
        last = max(one.rank for one in game.finishers) + 1
        teams = _MODEL.rate(
            [[_MODEL.rating(prior.skill, prior.uncertainty)] for prior in priors],
            ranks=[float(last if one.resigned else one.rank) for one in game.finishers],
        )
        for who, prior, [rating] in zip(players, priors, teams, strict=True):
            current[who] = Estimate(rating.ordinal(z=3), rating.mu, rating.sigma, prior.games + 1)
            changes.append(Change(who, Ending(game.ended_at, game.game_id), current[who]))
    return changes
