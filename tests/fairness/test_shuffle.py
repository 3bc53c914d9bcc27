import hashlib
import hmac
from collections import Counter
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.fairness.shuffle import FairDice, shuffled

KEY = bytes(range(32))


def words(key, label):
    """The stream as the format describes it, sharing no code with the real one."""
    for block in count():
        digest = hmac.new(key, label.encode() + block.to_bytes(4, "big"), hashlib.sha256).hexdigest()
        yield from (int(digest[start : start + 8], 16) for start in range(0, 64, 8))


def by_the_book(key, label, size):
    stream, pile = words(key, label), list(range(size))
    for bound in range(size, 1, -1):
        picked = next(word for word in stream if word // bound < 2**32 // bound) % bound
        pile[bound - 1], pile[picked] = pile[picked], pile[bound - 1]
    return pile


def chi_squared(counts, cells):
    assert len(counts) == cells
    expected = counts.total() / cells
    return sum((seen - expected) ** 2 / expected for seen in counts.values())


@pytest.mark.parametrize(
    ("key", "label", "pile"),
    [
        (KEY, "deal/1", [1, 13, 12, 10, 0, 14, 2, 7, 5, 15, 8, 11, 6, 4, 3, 9]),
        (KEY, "deal/2", [2, 10, 11, 12, 1, 8, 0, 9, 15, 7, 6, 14, 4, 13, 3, 5]),
        (bytes(32), "deal/1", [0, 1, 3, 2, 4]),
    ],
)
def test_known_answers(key, label, pile):
    assert shuffled(key, label, range(len(pile))) == by_the_book(key, label, len(pile)) == pile


@settings(derandomize=True, max_examples=50, database=None, deadline=None)
@given(st.binary(min_size=32, max_size=32), st.text("abc/123", max_size=12), st.integers(0, 70))
def test_any_shuffle_is_the_one_that_the_format_describes(key, label, size):
    cards = list(range(size))
    assert shuffled(key, label, cards) == by_the_book(key, label, size)
    assert cards == list(range(size))


def test_words_past_the_last_whole_multiple_are_passed_over():
    bound = 2**31 + 1
    stream = words(KEY, "dice")
    drawn = [next(stream) for _ in range(64)]
    kept = [word for word in drawn if word < bound]
    assert 16 < len(kept) < 48
    dice = FairDice(KEY, "dice")
    assert [dice.below(bound) for _ in kept] == kept


def test_the_limit_itself_is_passed_over():
    stream = words(KEY, "dice")
    bound = next(word for word in stream if word > 2**31)
    stream, dice = words(KEY, "dice"), FairDice(KEY, "dice")
    kept = [word for word in (next(stream) for _ in range(32)) if word < bound]
    assert [dice.below(bound) for _ in kept] == kept


def test_every_order_of_four_cards_is_equally_likely():
    orders = Counter(tuple(shuffled(KEY, f"trial/{trial}", "abcd")) for trial in range(12_000))
    assert chi_squared(orders, 24) < 49.7  # The 99.9th percentile for 23 degrees of freedom.


def test_every_card_of_a_pack_is_equally_likely_in_every_place():
    piles = (shuffled(KEY, f"trial/{trial}", range(48)) for trial in range(2400))
    places = Counter(pair for pile in piles for pair in enumerate(pile))
    # Whole permutations inflate the statistic by 48/47. The bound is for 47**2 degrees of freedom.
    assert chi_squared(places, 48**2) * 47 / 48 < 2420
