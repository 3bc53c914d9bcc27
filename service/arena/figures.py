"""Wins and mean scores, with 95% intervals. The unit is a deal, since its games share their luck."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, pvariance

from msgspec import Struct

_Z = NormalDist().inv_cdf(0.975)
_FIRST_T_QUANTILES = (12.706, 4.303, 3.182, 2.776, 2.571)


class Estimate(Struct, frozen=True):
    mean: float
    low: float | None
    high: float | None


def win_rate(wins: Sequence[float], games_in_a_deal: int) -> Estimate:
    """Agresti and Coull's interval, on each deal's share of its wins.

    It adds about two deals that were all won and two that were all lost, so it has a width at 0% and 100%.
    """
    deals, added = _by_deal(wins, games_in_a_deal), _Z**2 / 2
    count = len(deals) + 2 * added
    centre = (math.fsum(deals) + added) / count
    squares = _squares(deals, centre) + added * _squares((0, 1), centre)
    margin = _Z * math.sqrt(squares) / count
    return Estimate(fmean(wins), max(0.0, centre - margin), min(1.0, centre + margin))


def mean_score(scores: Sequence[int], games_in_a_deal: int) -> Estimate:
    """Student's interval, on each deal's mean. One deal gives none."""
    deals, mean = _by_deal(scores, games_in_a_deal), fmean(scores)
    if len(deals) < 2:
        return Estimate(mean, None, None)
    # One game's variance is added, or a few deals that happen to agree would claim certainty.
    variance = (_squares(deals, mean) + pvariance(scores)) / (len(deals) - 1)
    margin = t_quantile(len(deals) - 1) * math.sqrt(variance / len(deals))
    return Estimate(mean, mean - margin, mean + margin)


def t_quantile(freedom: int) -> float:
    """Student's 97.5% point. Past the table, Fisher's expansion is right to within 0.002."""
    if freedom <= len(_FIRST_T_QUANTILES):
        return _FIRST_T_QUANTILES[freedom - 1]
    z = _Z
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return math.fsum(term / freedom**power for power, term in enumerate(terms))


def _by_deal(values: Sequence[float], size: int) -> list[float]:
    return [fmean(values[start : start + size]) for start in range(0, len(values), size)]


def _squares(values: Sequence[float], centre: float) -> float:
    return math.fsum((value - centre) ** 2 for value in values)
