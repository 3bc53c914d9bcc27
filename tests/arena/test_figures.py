import random

import pytest

from service.arena.figures import mean_score, t_quantile, win_rate


@pytest.mark.parametrize(
    ("freedom", "tabled"), [(1, 12.706), (5, 2.571), (6, 2.447), (10, 2.228), (30, 2.042), (1000, 1.962)]
)
def test_students_quantiles(freedom, tabled):
    assert t_quantile(freedom) == pytest.approx(tabled, abs=0.002)


def test_games_that_only_repeat_their_deal_add_no_certainty():
    deals = [1] * 30 + [0] * 70
    thrice = [one for one in deals for _ in range(3)]
    assert win_rate(thrice, 3) == win_rate(deals, 1)
    assert mean_score(thrice, 3) == mean_score(deals, 1)
    # Agresti and Coull's, for 30 of 100.
    assert (win_rate(deals, 1).low, win_rate(deals, 1).high) == pytest.approx((0.2187, 0.3961), abs=1e-4)


@pytest.mark.parametrize("deals", [1, 2, 10, 1000])
def test_intervals_keep_a_width_where_all_deals_agree(deals):
    never, always = win_rate([0] * 3 * deals, 3), win_rate([1] * 3 * deals, 3)
    assert never.low == never.mean == 0 and 1 - 0.05 ** (1 / deals) < never.high + 0.2 / deals < 1.1
    assert always.high == always.mean == 1 and always.low == pytest.approx(1 - never.high)
    score = mean_score([1, 2, 6] * deals, 3)
    assert score.low is score.high is None if deals == 1 else score.low < 3 < score.high


@pytest.mark.parametrize(("deals", "odds"), [(3, 0.5), (10, 0.05), (40, 0.33)])
def test_intervals_cover_the_truth_though_a_deals_games_share_their_luck(deals, odds):
    rng, wins_covered, scores_covered = random.Random(deals), 0, 0
    for _ in range(300):
        lucks = [rng.random() for _ in range(deals)]
        draws = [luck if rng.random() < 0.8 else rng.random() for luck in lucks for _ in range(3)]
        wins, score = win_rate([x < odds for x in draws], 3), mean_score([int(x * 10) for x in draws], 3)
        assert 0 <= wins.low <= wins.mean <= wins.high <= 1
        wins_covered += wins.low <= odds <= wins.high
        scores_covered += score.low <= 4.5 <= score.high
    assert min(wins_covered, scores_covered) >= 0.92 * 300
