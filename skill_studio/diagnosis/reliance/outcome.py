"""What looking a path up can show."""

import os
import stat
from enum import Enum, auto
from typing import NamedTuple

from skill_studio.core.shell_words import SCRIPT_SUFFIXES, Role
from skill_studio.diagnosis.reliance.reference import Reference

_LONGEST_SHEBANG = 256


class Outcome(Enum):
    FOUND = auto()
    UNRESOLVED = auto()
    """It may lie in a project that we do not know, or only a run could tell."""
    NO_RUN_BIT = auto()
    WINDOWS_LINE_ENDS = auto()
    NO_INTERPRETER = auto()
    """It is no shell script, and has no `#!` line."""
    ONLY_FROM_SKILL = auto()
    """It leads to a file from the skill's folder, and is used from the working folder."""
    ONLY_FROM_PLUGIN = auto()
    ELSEWHERE = auto()
    """It leads nowhere, and a file of that name ships in another place."""
    OUTSIDE_PLUGIN = auto()
    DANGLING = auto()
    """It is a link to nothing."""
    ABSENT = auto()
    ABSENT_HERE = auto()
    """This project or this home lacks it, and another may have it."""


class Lookup(NamedTuple):
    outcome: Outcome
    file: str = ""
    """The whole path of the file that it leads to, or that it likely means."""
    is_sure: bool = True
    """Otherwise the author may well mean what the text says."""

    @property
    def is_misnamed(self) -> bool:
        """Whether the file ships, and only the path to it is wrong."""
        return self.outcome in (
            Outcome.ONLY_FROM_SKILL,
            Outcome.ONLY_FROM_PLUGIN,
            Outcome.ELSEWHERE,
        )

    @property
    def cannot_start(self) -> bool:
        return self.outcome in (
            Outcome.NO_RUN_BIT,
            Outcome.WINDOWS_LINE_ENDS,
            Outcome.NO_INTERPRETER,
        )


UNRESOLVED = Lookup(Outcome.UNRESOLVED)


def exists(path: str) -> bool:
    """Whether something is there. Most paths lead nowhere, and `os.path` is slow to say so."""
    try:
        return os.access(path, os.F_OK)
    except ValueError:
        return False


def on_disk(reference: Reference, path: str) -> Lookup | None:
    """The lookup of a whole path, if something is there."""
    if not exists(path):
        return None
    if reference.role is Role.RUN and os.name != "nt" and os.path.isfile(path):
        return Lookup(_as_a_program(path), path)
    return Lookup(Outcome.FOUND, path)


def _as_a_program(path: str) -> Outcome:
    """Whether the system may start the script, and can find its interpreter."""
    try:
        if not os.stat(path).st_mode & stat.S_IXUSR:
            return Outcome.NO_RUN_BIT
        with open(path, "rb") as file:
            first = file.readline(_LONGEST_SHEBANG)
    except OSError:
        return Outcome.FOUND
    if first.startswith(b"#!"):
        return Outcome.WINDOWS_LINE_ENDS if first.endswith(b"\r\n") else Outcome.FOUND
    needs_one = path.endswith(SCRIPT_SUFFIXES) and not path.endswith("sh")
    return Outcome.NO_INTERPRETER if needs_one else Outcome.FOUND
