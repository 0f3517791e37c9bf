"""Sharing a long computation among the machine's cores."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import _ConnectionBase

J = TypeVar("J")
R = TypeVar("R")
FEWEST_JOBS_A_CORE = 100
"""A process for fewer jobs takes longer to start than it saves."""


def map_on_cores(work: Callable[[J], R], jobs: Sequence[J]) -> list[R]:
    """What `work` gives for each job, in order.

    `work`, the jobs and the results must be picklable. Each helper does one share and ends, so
    none outlives a kill for long. The share of one that fails is done here, which also raises
    whatever it met.
    """
    shares = min(_cores(), len(jobs) // FEWEST_JOBS_A_CORE)
    # A process that is forked while another thread holds a lock would wait for ever.
    if shares < 2 or threading.active_count() > 1:
        return list(map(work, jobs))
    import multiprocessing

    helpers = []
    results: list[list[R]] = [[] for _ in range(shares)]
    # The system may allow no more processes.
    with suppress(OSError):
        for first in range(1, shares):
            ours, theirs = multiprocessing.Pipe(duplex=False)
            share = (work, jobs[first::shares], ours, theirs)
            process = multiprocessing.Process(target=_send_results, args=share, daemon=True)
            with theirs:
                process.start()
            helpers.append((process, ours))
    try:
        for first in range(shares):
            if 0 < first <= len(helpers):
                results[first] = _received(helpers[first - 1][1])
            results[first] = results[first] or list(map(work, jobs[first::shares]))
    finally:
        for process, pipe in helpers:
            pipe.close()
            process.kill()
            process.join()
    return [results[at % shares][at // shares] for at in range(len(jobs))]


def _cores() -> int:
    """How many cores this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _send_results(
    work: Callable[[J], R],
    jobs: Sequence[J],
    parents_end: "_ConnectionBase",
    pipe: "_ConnectionBase",
) -> None:
    # While this copy is open, sending to a parent that was killed would wait for ever.
    parents_end.close()
    try:
        pipe.send(list(map(work, jobs)))
    except BaseException:
        # The parent does the share again and reports the fault, once.
        os._exit(1)


def _received(pipe: "_ConnectionBase") -> list[R]:
    """A helper's results; none if it failed."""
    results: list[R] = []
    with suppress(EOFError, OSError):
        results = pipe.recv()
    return results
