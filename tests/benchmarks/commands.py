"""Our commands and the peers', timed in turns so that a busy moment costs all of them alike."""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

OURS = str(Path(sys.executable).with_name("skill-studio"))
WHYSKILL = "whyskill list"
GH = "gh skill list"
AGNIX = "agnix --target claude-code ."
PEERS = [WHYSKILL, "skill-tax-cli list", GH, AGNIX]
# Its time grows with the square of their number, to over a minute at 10,000.
_MOST_SKILLS_FOR_AGNIX = 1_000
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
    commands = {}
    for label in ("list --json", "list", "status", "lint .", "why NAME"):
        words = label.replace("NAME", tree.names[1]).split()
        commands[f"skill-studio {label}"] = [OURS, *words]
    # A peer may call home, so it runs only where it can be cut off.
    installed = (peer for peer in PEERS if without_network() and shutil.which(peer.split()[0]))
    commands |= {peer: peer.split() for peer in installed}
    if len(tree.names) > _MOST_SKILLS_FOR_AGNIX:
        commands.pop(AGNIX, None)
    return commands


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


def times(tree, rounds):
    """The seconds of each command in each round, and of ours also with the cache deleted."""
    taken, first_runs = defaultdict(list), defaultdict(list)
    for _ in range(rounds):
        for label, command in commands_for(tree).items():
            if command[0] == OURS:
                tree.delete_cache()
                first_runs[label].append(seconds(command, tree))
            taken[label].append(seconds(command, tree))
    return taken, first_runs
