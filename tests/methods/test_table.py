from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spamtrainer.methods.table import TokenTable, keys_of

# Keys that share their low bits all want the same slot.
colliding = st.builds(lambda high, low: (high << 30) + low, st.integers(-40, 40), st.integers(1, 2))


@given(st.lists(st.tuples(st.sets(colliding, max_size=60), st.integers(0, 1)), max_size=10))
def test_it_counts_like_a_dictionary(additions):
    table, expected = TokenTable(), [Counter(), Counter()]
    for keys, row in additions:
        array = np.array(list(keys), np.int64)
        before = [[counts[key] for key in keys] for counts in expected]
        assert table.get(array).tolist() == table.add(array, row, 1).tolist() == before
        expected[row].update(keys)
    assert len(table) == len(expected[0] + expected[1])


def test_counts_survive_growth():
    table, keys = TokenTable(), keys_of(map(str, range(400_000)))
    for start in range(0, len(keys), 50_000):
        table.add(keys[start : start + 50_000], 1, np.arange(start, start + 50_000, dtype=np.uint32) + 1)
    assert len(table) == len(keys)
    assert (table.get(keys)[1] == np.arange(len(keys)) + 1).all()
    assert not table.get(keys_of(["never seen"])).any()
