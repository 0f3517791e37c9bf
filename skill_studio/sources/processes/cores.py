"""Computing on the machine's other cores."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from typing import IO, Any, Generic, TypeVar

J = TypeVar("J")
R = TypeVar("R")
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
"""Only Linux can fork safely. A spawned helper starts Python anew, and imports what it needs."""
FEWEST_JOBS_A_CORE = 150 if START_METHOD == "fork" else 750
"""A process for fewer jobs takes longer to start than it saves."""
_MOST_PROCESSES = 16


class Helper(Generic[R]):
    """A process that does one piece of work and ends, so none outlives a kill for long.

    The work and its result must be picklable.
    """

    def __init__(self, work: Callable[[], R]) -> None:
        import multiprocessing

        context: Any = multiprocessing.get_context(START_METHOD)
        self._pipe, its_end = context.Pipe(duplex=False)
        self._process = context.Process(target=_send, args=(work, self._pipe, its_end), daemon=True)
        # The system may allow no more processes.
        with its_end, suppress(OSError):
            self._process.start()

    def result(self) -> R | None:
        """What the work gave. With `None` it failed, and the caller does it and meets the fault."""
        try:
            result: R = self._pipe.recv()
        except (EOFError, OSError):
            return None
        return result

    def close(self) -> None:
        if self._process.pid:
            self._process.kill()
            self._process.join()
        self._pipe.close()


@contextmanager
def forked(write: Callable[[IO[bytes]], None]) -> Iterator[Callable[[], IO[bytes] | None]]:
    """A function that waits for what a fork writes, or gives `None` if there is nothing.

    It is for start-up, where importing `multiprocessing` would cost a tenth of the gain, and a
    spawned helper would come too late.
    """
    if sys.platform != "linux" or not spare_cores():
        yield lambda: None
        return
    with ExitStack() as cleanup:
        try:
            file = cleanup.enter_context(open(os.memfd_create("result"), "w+b"))
            running = [os.fork()]
        except OSError:
            yield lambda: None
            return
        if running == [0]:
            try:
                write(file)
                file.seek(0)
                os._exit(0)
            finally:
                os._exit(1)

        def written() -> IO[bytes] | None:
            status = 1
            # Whoever started us may have had the system discard our children's statuses.
            with suppress(ChildProcessError):
                _, status = os.waitpid(running[0], 0)
            running.clear()
            return None if status else file

        try:
            yield written
        finally:
            for process_id in running:
                with suppress(ProcessLookupError):
                    os.kill(process_id, signal.SIGKILL)


def spare_cores() -> int:
    """How many helpers can run beside this process."""
    # A process that is forked while another thread holds a lock would wait for ever.
    if threading.active_count() > 1:
        return 0
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0)) - 1
    return (os.cpu_count() or 1) - 1


def map_on_cores(work: Callable[[J], R], jobs: Sequence[J]) -> list[R]:
    """What `work` gives for each job, in order."""
    count = max(min(spare_cores() + 1, len(jobs) // FEWEST_JOBS_A_CORE, _MOST_PROCESSES), 1)
    own, *others = (partial(_mapped, work, jobs[first::count]) for first in range(count))
    with ExitStack() as cleanup:
        helpers = [cleanup.enter_context(closing(Helper(share))) for share in others]
        results = [own()]
        for helper, share in zip(helpers, others, strict=True):
            results.append(helper.result() or share())
    return [results[at % count][at // count] for at in range(len(jobs))]


def _mapped(work: Callable[[J], R], jobs: Sequence[J]) -> list[R]:
    return list(map(work, jobs))


def _send(work: Callable[[], object], parents_end: Any, pipe: Any) -> None:
    # While this copy is open, sending to a parent that was killed would wait for ever.
    parents_end.close()
    try:
        pipe.send(work())
    except BaseException:
        # The parent does the work again and reports the fault, once.
        os._exit(1)
