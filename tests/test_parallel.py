import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from spamtrainer.parallel import BATCH, PARCEL_BYTES, parcels


@given(st.lists(st.sampled_from([0, 1, 5000, PARCEL_BYTES // 3, 2 * PARCEL_BYTES]), max_size=400))
def test_parcels_keep_the_order_and_are_bounded(sizes):
    made = list(parcels(sizes, int))
    assert [size for parcel in made for size in parcel] == sizes
    assert all(0 < len(parcel) <= BATCH and sum(parcel[:-1]) < PARCEL_BYTES for parcel in made)


def test_spread_gives_results_in_order():
    # In a process of its own, since one that has threads does not fork.
    code = "from spamtrainer.parallel import spread; print(list(spread(abs, range(-200, 0))))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == f"{[*range(200, 0, -1)]}\n"


def test_a_thread_that_python_does_not_list_prevents_forking():
    code = (
        "import _thread, os, time; from spamtrainer.parallel import spread;"
        "_thread.start_new_thread(time.sleep, (60,));"
        "print(set(spread(os.readlink, ['/proc/self'] * 10)) == {str(os.getpid())})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True\n"
