"""Running the user's own git so that it can neither prompt nor run what a repository names."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.errors import StudioError
from skill_studio.sources.origins.address import PROTOCOLS
from skill_studio.sources.origins.progress import ProgressTracker
from skill_studio.sources.processes.git import OFFLINE, git_environment
from skill_studio.sources.processes.leftovers import child, scratch_folder
from skill_studio.sources.world import World

_OPTIONS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}
# Inside a hook, these point at the user's own repository.
_OTHER_REPOSITORY = re.compile(
    r"GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|\w*OBJECT_DIR\w+|SHALLOW_FILE"
    r"|QUARANTINE_PATH|TRACE\w*)"
)
_PROGRESS = re.compile(r"(?:remote: )?([A-Z][a-z]+ [a-z]+): +(\d+)%")
_POLL_SECONDS = 0.05
_SILENT_SECONDS = 120
_TAIL_BYTES = 4_096
_LINES_BEFORE_FATAL = 2
_LEAST_FREE_BYTES = 65_536
# A few nested trees can stand for billions of files.
_MOST_LISTED = 32_000_000


class Done(NamedTuple):
    is_ok: bool
    output: bytes
    complaint: str
    """May hold credentials."""


class Git:
    def __init__(
        self, world: World, folder: Path, tracker: ProgressTracker, *, may_connect: bool = True
    ) -> None:
        self._folder = folder
        self._tracker = tracker
        inherited = {
            name: value
            for name, value in world.env.items()
            if not _OTHER_REPOSITORY.fullmatch(name)
        }
        self._env = git_environment(world, inherited) | _NO_PROMPTS
        if may_connect:
            self._env["GIT_ALLOW_PROTOCOL"] = ":".join(PROTOCOLS)
        else:
            self._env |= OFFLINE

    def run(self, *words: str, given: bytes = b"", guard: Callable[[], int] | None = None) -> Done:
        """`guard` is called while git works, and stops it by raising.

        A change in what it returns counts as progress, since git reads a plain web server silently.
        The output is bounded unless `given` chose it.
        """
        command = ["git"]
        for option in _OPTIONS:
            command += ["-c", option]
        command += words
        # Files, unlike pipes, never fill up, and can be read without waiting on every system.
        with scratch_folder() as scratch:
            source = scratch / "in"
            output = scratch / "out"
            errors = scratch / "err"
            source.write_bytes(given)
            with ExitStack() as running:
                starting = child(
                    command,
                    stdin=running.enter_context(source.open("rb")),
                    stdout=running.enter_context(output.open("wb")),
                    stderr=running.enter_context(errors.open("wb")),
                    cwd=self._folder,
                    env=self._env,
                )
                try:
                    process = running.enter_context(starting)
                except FileNotFoundError:
                    raise StudioError(
                        "This source needs git, which is not installed or not on the PATH."
                    ) from None
                self._follow(process, errors, guard, None if given else output)
            # On a full disk, git cannot even write down its complaint.
            if process.returncode and shutil.disk_usage(scratch).free < _LEAST_FREE_BYTES:
                raise StudioError(f"Git failed, and no space is left in {scratch.parent}.")
            return Done(process.returncode == 0, output.read_bytes(), _complaint(_tail(errors)))

    def _follow(
        self,
        process: subprocess.Popen[bytes],
        errors: Path,
        guard: Callable[[], int] | None,
        listed: Path | None,
    ) -> None:
        heard = ("", 0)
        heard_at = time.monotonic()
        while process.returncode is None:
            self._tracker.check()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
            received = guard() if guard else 0
            if listed and listed.stat().st_size > _MOST_LISTED:
                raise StudioError(
                    "The repository has too many files to search. "
                    "Clone it, and install a folder of it."
                )
            said = _tail(errors)
            if (said, received) != heard:
                heard = (said, received)
                heard_at = time.monotonic()
                for stage, percent in _PROGRESS.findall(said)[-1:]:
                    self._tracker.report(stage, min(int(percent), 100) / 100)
            elif time.monotonic() - heard_at > _SILENT_SECONDS:
                raise StudioError(
                    f"Git made no progress for {_SILENT_SECONDS} seconds, and was stopped."
                )


def _tail(path: Path) -> str:
    """Whole lines only, because half a URL could not be recognised as one."""
    with path.open("rb") as file:
        start = file.seek(max(path.stat().st_size - _TAIL_BYTES, 0))
        lines = file.read(_TAIL_BYTES).decode("utf-8", "replace").splitlines()
    return "\n".join(lines[1:] if start else lines)


def _complaint(said: str) -> str:
    lines = [
        line.strip() for line in said.splitlines() if line.strip() and not _PROGRESS.match(line)
    ]
    last = next((at for at, line in enumerate(lines) if line.startswith("fatal: ")), len(lines) - 1)
    first = max(last - _LINES_BEFORE_FATAL, 0)
    return " ".join(line.removeprefix("fatal: ") for line in lines[first : last + 1])
