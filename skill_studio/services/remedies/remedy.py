"""One way to mend a problem."""

from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.plan import Plan
from skill_studio.core.skill import Skill


class OpenEditor(NamedTuple):
    """Open a file that is the user's to edit."""

    path: Path
    line: int | None = None
    skill_id: str = ""
    """The skill that the file belongs to; empty for a settings file or a manifest."""


class CopyCommand(NamedTuple):
    """Hand over a command for the user to run. We never run it."""

    command: str


class RunAction(NamedTuple):
    """Go on with one of the app's own actions, such as `sync`."""

    action_id: str


class Remedy(NamedTuple):
    label: str
    """A short order, such as "Keep the project's copy"."""
    gain: str
    """A sentence on what it gains, and on what it costs."""
    step: Plan | OpenEditor | CopyCommand | RunAction
    then: OpenEditor | None = None
    """The file to open once the plan is applied."""
    compares: tuple[Skill, Skill] | None = None
    """The two copies whose diff helps to choose."""
    is_a_loss: bool = False
    """It takes away something that may be wanted, and so is never the choice by default."""
