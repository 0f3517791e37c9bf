"""Whole commands, ours and the peers', timed in turns so that a busy moment costs all of them alike."""

import shutil
import statistics
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

OURS = str(Path(sys.executable).with_name("skill-studio"))
PEERS = ["whyskill list", "skill-tax-cli list", "gh skill list", "agnix --target claude-code ."]
_PATIENCE = 120


@cache
def without_network():
    """What to put before a command to cut it off; empty where the system cannot."""
    prefix = ["unshare", "--map-root-user", "--net"]
    return (
        prefix
        if shutil.which("unshare") and subprocess.run([*prefix, "true"]).returncode == 0
        else []
    )


def commands_for(tree):
    ours = {"list --json": ["list", "--json"], "lint": ["lint"], "why NAME": ["why", tree.names[1]]}
    commands = {f"skill-studio {label}": [OURS, *words] for label, words in ours.items()}
    # A peer may call home, so it runs only where it can be cut off.
    installed = (peer for peer in PEERS if without_network() and shutil.which(peer.split()[0]))
    return commands | {peer: peer.split() for peer in installed}


def seconds(command, tree):
    began = time.perf_counter()
    done = subprocess.run(
        [*without_network(), *command],
        cwd=tree.project,
        env=tree.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=_PATIENCE,
    )
    took = time.perf_counter() - began
    # Exit 1 is also how a checker reports findings.
    if done.returncode > 1 or not done.stdout:
        raise SystemExit(
            f"{' '.join(command)} failed: {done.stderr.decode(errors='replace')[-500:]}"
        )
    return took


def medians(commands, tree, rounds):
    """After a round that warms the caches."""
    times = [
        {label: seconds(command, tree) for label, command in commands.items()}
        for _ in range(rounds + 1)
    ][1:]
    return {label: statistics.median(each[label] for each in times) for label in commands}
