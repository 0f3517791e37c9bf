"""Time `history` on a large log, and what thousands of logs add to every command.

usage: python -m tests.benchmarks.logs LOG.jsonl

LOG is any log of Claude Code, such as one from `tests.conformance.record --keep`.
It is repeated to 300 MB.
"""

import argparse
import tempfile
import time
import tracemalloc
from pathlib import Path

from skill_studio.agents.registry import rule_set
from skill_studio.engine.survey import SurveyInputs
from skill_studio.engine.workspace import load
from skill_studio.services.history import read_history
from tests.logs import listing, said, write_log
from tests.machine import Machine

LARGE_BYTES = 300_000_000


def cpu(work, tries):
    def once():
        started = time.process_time()
        work()
        return time.process_time() - started

    return min(once() for _ in range(tries))


def added_ms(machine):
    def loading(reads_logs):
        return cpu(
            lambda: load(machine.world, rule_set("claude"), SurveyInputs(reads_logs=reads_logs)), 9
        )

    return 1_000 * (loading(True) - loading(False))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    sample = parser.parse_args().log.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder).resolve())
        large = write_log(machine, said("hello"), b"")
        with large.open("ab") as file:
            file.writelines([sample] * (LARGE_BYTES // len(sample)))
        catalog = machine.catalog()
        print(
            f"history of {large.stat().st_size / 1e6:.0f} MB: "
            f"{cpu(lambda: read_history(catalog), 2):.2f} s of CPU"
        )
        tracemalloc.start()
        read_history(catalog)
        print(f"at most {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB of memory")
        tracemalloc.stop()
        for number in range(5_000):
            write_log(machine, listing("- a"), name=number, cwd=machine.root / str(number % 50))
        large.touch()
        large.parent.touch()
        print(f"bundled skills, with 5,000 logs in 50 projects: {added_ms(machine):.1f} ms")
        for number in range(5_000):
            write_log(machine, listing("- a"), name=number)
        large.rename(large.with_name("old"))
        write_log(machine, sample)
        print(f"with 5,000 more in the newest project: {added_ms(machine):.1f} ms")


if __name__ == "__main__":
    main()
