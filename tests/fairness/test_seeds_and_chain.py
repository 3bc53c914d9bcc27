import hashlib
import hmac

import rfc8785
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.fairness import chain, seeds

SEED = bytes(range(32))
ANN, BO = b"\xaa" * 32, b"\xbb" * 32


def keyed(key, message):
    return hmac.new(key, message, hashlib.sha256).digest()


def test_the_commitment_is_the_sha_256_of_the_seeds_bytes():
    assert seeds.commitment(SEED.hex()) == "630dcd2966c4336691125448bbb25b4ff412a49c732db2c8abc1b8581bd710dd"


def test_each_purpose_has_a_key_under_its_own_label():
    assert seeds.chain_key(SEED.hex()) == keyed(SEED, b"croupier/1/chain")
    assert seeds.bot_key(SEED.hex()) == keyed(SEED, b"croupier/1/bots")
    assert seeds.invite(SEED.hex()) == keyed(SEED, b"croupier/1/invite")[:16].hex()


def test_the_shuffle_key_covers_each_seed_that_was_sent_with_its_seat():
    assert seeds.shuffle_key(SEED.hex(), [None, None]) == keyed(SEED, b"croupier/1/shuffle")
    assert seeds.shuffle_key(SEED.hex(), [ANN.hex(), None, BO.hex()]) == keyed(
        SEED, b"croupier/1/shuffle\x00" + ANN + b"\x02" + BO
    )


def test_a_link_is_keyed_and_covers_the_hash_before_it():
    assert chain.link(SEED, chain.GENESIS, b"{}") == keyed(SEED, bytes(32) + b"{}")


def test_a_texts_hash_is_salted():
    assert chain.text_hash(ANN, "þ") == hashlib.sha256(ANN + b"\xc3\xbe").hexdigest()


json_values = st.recursive(
    st.none() | st.booleans() | st.integers(1 - 2**53, 2**53 - 1) | st.text('a"\\/\x00\n\x1f\x7fþ\u2028🍕'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("abAB_0", max_size=4), inner),
    max_leaves=12,
)


@settings(derandomize=True, database=None, deadline=None)
@given(json_values)
def test_the_canonical_form_is_rfc_8785(value):
    assert chain.canonical(value) == rfc8785.dumps(value)
