"""Asking git about a repository on this machine. It only reads, and never connects."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import PIPE, TimeoutExpired
from typing import NamedTuple

from skill_studio.sources.processes.leftovers import child
from skill_studio.sources.world import World

OBJECT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
# A partial clone fetches what it lacks, through programs that its config names. A git too old for
# the first variable still obeys the second, which outranks every config.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_SHA1_DIGITS = 40
_PATIENCE_SECONDS = 5


class Finished(NamedTuple):
    code: int
    output: bytes
    errors: bytes


def git_environment(world: World, variables: Mapping[str, str]) -> dict[str, str]:
    """`variables`, and what git needs to start and to complain in English."""
    needed = {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(world.home)}
    return {**needed, **variables, "LC_ALL": "C"}


def run_offline(
    words: Sequence[str], cwd: Path, env: Mapping[str, str], given: bytes, seconds: float
) -> Finished:
    """Raises `OSError` if git cannot start, and `TimeoutExpired` after `seconds`."""
    # A repository's own config could otherwise name a program for git to run.
    command = ["git", "-c", "core.fsmonitor=false", *words]
    pipes = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
    with child(command, cwd=cwd, env={**env, **OFFLINE}, **pipes) as git:
        output, errors = git.communicate(given, seconds)
        return Finished(git.returncode, output, errors)


def is_untracked(file: Path, world: World) -> bool:
    """The file lies in a repository, and git says that it does not track it."""
    words = ["--literal-pathspecs", "ls-files", "--", file.name]
    try:
        listed = run_offline(words, file.parent, git_environment(world, {}), b"", _PATIENCE_SECONDS)
    except (OSError, TimeoutExpired):
        return False
    return listed.code == 0 and not listed.output


def is_stored_as(data: bytes, object_id: str) -> bool:
    """Line endings make no difference, since a checkout may have turned them."""
    algorithm = "sha1" if len(object_id) == _SHA1_DIGITS else "sha256"
    for form in (data, data.replace(b"\r\n", b"\n")):
        stored = b"blob %d\0%b" % (len(form), form)
        if hashlib.new(algorithm, stored, usedforsecurity=False).hexdigest() == object_id:
            return True
    return False
