import os
import signal
from itertools import islice

import psutil
import pytest

from solpi_doctor.system import parallel
from solpi_doctor.system.parallel import in_processes, map_in_processes


@pytest.fixture(autouse=True)
def three_workers_and_none_left(monkeypatch):
    monkeypatch.setattr(parallel, "_worker_count", lambda _: 3)
    me = psutil.Process()
    before = me.children(), me.num_fds()
    yield
    assert (me.children(), me.num_fds()) == before


def test_results_keep_their_order_and_progress_counts_up():
    told = []
    results = map_in_processes(
        lambda item: (item, os.getpid(), "x" * 300_000), range(20), lambda *now: told.append(now)
    )
    assert [item for item, _, _ in results] == list(range(20))
    assert len({pid for _, pid, _ in results} - {os.getpid()}) == 3
    assert told == [(done, 20) for done in range(20)]


def test_a_workers_exception_is_raised():
    with pytest.raises(ZeroDivisionError):
        map_in_processes(lambda item: 1 / (item - 7), range(20))


def test_a_worker_that_dies_gives_no_partial_answer():
    with pytest.raises(RuntimeError, match="killed"):
        map_in_processes(lambda item: os._exit(1) if item == 7 else item, range(20))


def test_leaving_early_ends_the_work_that_is_left():
    with in_processes(lambda item: signal.pause() if item > 4 else item, range(20)) as results:
        assert list(islice(results, 5)) == list(range(5))
