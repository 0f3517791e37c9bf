"""What one conversation's log says of one name."""

from typing import NamedTuple

from skill_studio.core.steps import Caller
from skill_studio.evidence.past_conversation import PastConversation
from skill_studio.sources.logs.log import LoggedEntry, LoggedRun, LoggedTouch


class Story(NamedTuple):
    entry: LoggedEntry | None
    """As the model first heard of it."""
    is_late: bool
    """It was not in the first listing."""
    woken_by: str
    """The file that was touched last before a late listing."""
    runs: tuple[LoggedRun, ...]

    @property
    def is_described(self) -> bool:
        return bool(self.entry and self.entry.text)

    @property
    def was_called(self) -> bool:
        return any(run.caller is Caller.MODEL and not run.failed for run in self.runs)

    @property
    def was_refused(self) -> bool:
        return not self.was_called and any(run.failed for run in self.runs)

    @property
    def was_typed(self) -> bool:
        return any(run.caller is Caller.USER for run in self.runs)

    @property
    def listed(self) -> str:
        """It follows "it was"."""
        if self.entry is None:
            return "not listed"
        how = "listed by name only"
        if self.is_described:
            how = "listed with its description"
        if self.woken_by:
            return f"{how} after {self.woken_by} was touched"
        return f"{how} part of the way through" if self.is_late else how

    @property
    def ran(self) -> str:
        """A clause."""
        if self.was_called:
            return "the model called it"
        model = "the model never called it"
        if self.was_refused:
            model = "the model's call failed"
        return f"{model} (you typed it)" if self.was_typed else model

    @property
    def clause(self) -> str:
        return f"it was {self.listed}, and {self.ran}"


def story_of(past: PastConversation, name: str) -> Story:
    runs = tuple(run for run in past.runs if run.name == name)
    touched = ""
    for event in past.events:
        if isinstance(event, LoggedTouch):
            touched = event.path
        elif not isinstance(event, LoggedRun):
            entry = next((each for each in event.entries if each.name == name), None)
            if entry and event.is_initial:
                return Story(entry, False, "", runs)
            if entry:
                return Story(entry, True, touched, runs)
    return Story(None, False, "", runs)
