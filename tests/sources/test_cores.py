import multiprocessing
import os

import pytest

from skill_studio.sources.processes import cores

JOBS = range(3 * cores.FEWEST_JOBS_A_CORE + 2)


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(cores, "spare_cores", lambda: 2)
    yield
    assert not multiprocessing.active_children()


def with_process(job):
    return job, os.getpid()


def dying_in_a_helper(job):
    if multiprocessing.parent_process():
        os._exit(9)
    return job


def failing_once(job):
    return 1 / (job - 4)


forks = pytest.mark.skipif(cores.START_METHOD != "fork", reason="helpers could not import these")


@forks
def test_each_core_takes_a_share_and_the_order_stays():
    jobs, processes = zip(*cores.map_on_cores(with_process, JOBS), strict=True)
    assert jobs == tuple(JOBS)
    assert len(set(processes)) == 3


def test_a_few_jobs_start_no_process():
    assert cores.map_on_cores(with_process, [1, 2]) == [(1, os.getpid()), (2, os.getpid())]


@forks
def test_the_share_of_a_helper_that_dies_is_still_done():
    assert cores.map_on_cores(dying_in_a_helper, JOBS) == list(JOBS)


@forks
def test_a_helpers_fault_is_raised_here_and_printed_nowhere(capfd):
    with pytest.raises(ZeroDivisionError):
        cores.map_on_cores(failing_once, JOBS)
    assert capfd.readouterr() == ("", "")


def test_a_system_that_allows_no_process_still_answers(monkeypatch):
    def refuse(_self):
        raise BlockingIOError

    monkeypatch.setattr(multiprocessing.process.BaseProcess, "start", refuse)
    assert cores.map_on_cores(abs, JOBS) == list(JOBS)
