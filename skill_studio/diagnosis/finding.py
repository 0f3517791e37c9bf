"""What is wrong with a skill, and the change that would mend it."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.engine.ruleset import SettingEdit


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    HINT = "hint"

    @property
    def rank(self) -> int:
        """0 for the gravest."""
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


class Edit(NamedTuple):
    """Put `new` in place of `old`, which starts at byte `start`. If `old` is not there, the file has changed."""

    path: Path
    start: int
    old: bytes
    new: bytes

    @property
    def end(self) -> int:
        return self.start + len(self.old)


class Move(NamedTuple):
    """Move or rename a file, a folder or a link. The target is free, but its parent may have to be made."""

    source: Path
    target: Path


class Link(NamedTuple):
    """Make a symbolic link at `path`, whose parent may have to be made."""

    path: Path
    target: str
    """As it is written in the link."""
    replaces: bool = False
    """A broken link, or the text file that stands for one, is at `path` now."""


FixStep = Edit | Move | Link | SettingEdit


class Fix(NamedTuple):
    """The edits of one fix never overlap, and their offsets are into the file as it is now. Two fixes may overlap."""

    steps: tuple[FixStep, ...]
    is_safe: bool = False
    """It changes neither what the agent sends nor a shell example."""


class Finding(NamedTuple):
    cause: Cause
    severity: Severity
    message: str
    """One sentence about this very skill."""
    effect: str
    """What the agent does as a result."""
    advice: str
    """The fix, as a sentence."""
    skill_id: str = ""
    """Empty for a fault that belongs to no one skill, such as a broken settings file."""
    path: Path | None = None
    line: int | None = None
    """Counted from 1."""
    column: int = 1
    """Counted from 1, in characters."""
    width: int = 0
    """How many characters are at fault; 0 for the rest of the line."""
    fix: Fix | None = None
    """Present where the fix is mechanical."""

    @property
    def code(self) -> str:
        return self.cause.value

    @property
    def is_problem(self) -> bool:
        return self.severity is not Severity.HINT
