"""Record random trees with a real Claude Code, in a jail, and keep those on which we differ.

usage: make drift CLIENT=PATH_TO_BINARY [TREES=100] [SEED=N]
"""

import argparse
import random
import shutil
import sys
import tempfile
from pathlib import Path

from tests.conformance.case import save
from tests.conformance.compare import asker, differences
from tests.conformance.generate import generate
from tests.conformance.record import recorded
from tests.machine import Machine

_LINE_WIDTH = 160


def differences_on(case):
    with tempfile.TemporaryDirectory() as folder:
        ask = asker(case, Machine(Path(folder).resolve()))
        return list(differences(case, ask("simulate", *case["steps"])))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("client", type=Path, help="the client's native binary")
    parser.add_argument("--trees", type=int, default=100)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="the first one")
    parser.add_argument("--into", type=Path, default=Path("build/drift"))
    options = parser.parse_args()
    if not options.client.is_file():
        parser.error(f"{options.client} is not a file.")
    if not shutil.which("bwrap"):
        parser.error("The jail needs bubblewrap (bwrap), and so Linux.")

    seeds = range(options.seed, options.seed + options.trees)
    equal = 0
    for seed in seeds:
        case = recorded(generate(seed), options.client)
        lines = differences_on(case)
        if lines and not differences_on(recorded(generate(seed), options.client)):
            # On a busy machine, the client now and then announces a skill a step late.
            print(f"Seed {seed}: the client answered in two ways, and one is ours.", flush=True)
            lines = []
        if not lines:
            equal += 1
            continue
        options.into.mkdir(parents=True, exist_ok=True)
        save(case, path := options.into / f"random-{seed}.json")
        print(path, *(line[:_LINE_WIDTH] for line in lines), sep="\n  ", flush=True)
    print(f"{equal} of {len(seeds)} trees equal the client, from seed {options.seed}.")
    return 0 if equal == len(seeds) else 1


if __name__ == "__main__":
    sys.exit(main())
