import pytest

from tests.benchmarks.soak import SERVERS, Soak
from tests.servers import Dovecot, need_dovecot


@pytest.mark.parametrize("kind", SERVERS)
def test_the_next_run_finishes_what_a_kill_or_a_cut_broke(kind):
    need_dovecot()
    with Dovecot(**SERVERS[kind]) as server:
        soak = Soak(server, kind)
        soak.round("sort", "kill")
        soak.round("train" if kind == "MOVE" else "sort", "cut")
