"""What every rule set answers. The defaults are those of an agent with no special behaviour."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.budget import Listing
from skill_studio.core.cause import Reason
from skill_studio.core.errors import StudioError
from skill_studio.core.header import Document, Header, read_document
from skill_studio.core.marked import MarkedText
from skill_studio.core.skill import Root, Skill, Tier
from skill_studio.core.steps import Caller
from skill_studio.core.substitution import Syntax, substitute
from skill_studio.engine.survey import Extras, Progress, Survey
from skill_studio.engine.trace_tools import READ_FILE, Load, Tool, read_whole
from skill_studio.sources.folders import Found
from skill_studio.sources.reader import Reader
from skill_studio.sources.world import World


class Outcome(StrEnum):
    RAN = "ran"
    ASKS = "asks"
    REFUSED = "refused"
    UNKNOWN = "unknown"


class Admission(NamedTuple):
    outcome: Outcome
    reason: Reason | None = None


class SettingEdit(NamedTuple):
    """One value to put in a JSON or TOML settings file. `None` removes the key."""

    path: Path
    keys: tuple[str, ...]
    value: object


class Model(NamedTuple):
    name: str
    window: int
    characters_per_token: int


class RuleSet(ABC):
    name: str
    title: str
    evidence: str
    """Where the rules come from: the release that was recorded, or that they were only read."""
    ranks: tuple[Tier, ...]
    """The tiers that this agent has, strongest first."""
    syntax: Syntax | None = None
    """`None` when the agent substitutes nothing."""
    nested_folder: str | None = None
    """The skills folder that it discovers on the way to a touched file."""
    models: tuple[str, ...] = ()
    """One model for each budget that the choice of model can give."""
    is_current: bool = True
    """False for the rules of an older release, which today's logs cannot be expected to match."""
    twin: str | None = None
    """The rule set that users most often confuse with this one."""
    fields: frozenset[str] = frozenset({"name", "description"})
    """The frontmatter keys that have an effect."""
    levels: tuple[str, ...] = ()
    """What `switch` can set a skill to."""
    lists_served_skills = False
    """An MCP server's skills are offered to the model."""
    markers: tuple[str, ...] = ()
    """Paths that show that the agent is in use: under `~`, from the working folder, or in a `$VARIABLE`."""
    tool: Tool = READ_FILE
    """What the model calls to load a skill."""
    lists_in_system = True
    """The listing is part of the system prompt, and not a reminder in the first message."""
    trace_assumption = ""
    """What is not known about how it loads a skill."""

    @abstractmethod
    def survey(self, world: World, reader: Reader, extras: Extras) -> Survey:
        """Read the disk."""

    @abstractmethod
    def read_skill(self, found: Found, root: Root, reader: Reader) -> Skill:
        """Name and describe one file as if it stood in `root`."""

    @abstractmethod
    def settle(self, survey: Survey, progress: Progress) -> list[Skill]:
        """Give every skill its state and handles, in listing order. The budget comes after."""

    @abstractmethod
    def allocate(self, survey: Survey, skills: Sequence[Skill]) -> Listing:
        """One announcement of these skills."""

    @abstractmethod
    def listing_text(self, announced: Listing) -> str:
        """An announcement exactly as it is sent."""

    def read_document(self, data: bytes) -> Document:
        return read_document(data)

    def read_header(self, data: bytes) -> Header:
        return self.read_document(data).header

    def read_nested(self, survey: Survey, holder: str, reader: Reader) -> list[Skill]:
        """The undiscovered skills of a folder below the working folder."""
        return []

    def model(self, survey: Survey) -> Model | None:
        """The model that sets the budget, where one does."""
        return None

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        """What the model is sent when the skill runs."""
        if self.syntax is None:
            return MarkedText(document.body)
        return substitute(document.body, typed, document.header.argument_names, self.syntax)

    def render_call(
        self, survey: Survey, skill: Skill, document: Document, typed: str
    ) -> MarkedText:
        """What the model is sent when it makes the call itself."""
        return self.render(survey, skill, document, typed)

    def load(self, survey: Survey, skill: Skill, content: str) -> Load:
        """The call of `tool` that brings the model this content."""
        return read_whole(str(skill.path), content)

    def is_in_use(self, world: World) -> bool:
        paths = (
            world.env_path(each[1:]) if each.startswith("$") else world.path(each)
            for each in self.markers
        )
        return any(path and os.path.exists(path) for path in paths)

    def variables(self, survey: Survey, skill: Skill) -> Mapping[str, str | None]:
        """The `${VARIABLES}` that it fills in. `None` stands for a value that only a running agent has."""
        return {}

    def runs_snippets(self, survey: Survey, skill: Skill) -> bool:
        return False

    def whole_text(self, skill: Skill) -> str:
        """The description as it would be listed if no length were too long."""
        return skill.description

    def longest_text(self, survey: Survey) -> int | None:
        """The length at which a listed description is cut."""
        return None

    def logs_folder(self, world: World) -> Path | None:
        """Where it keeps logs that `history` can read."""
        return None

    def home_for(self, survey: Survey, tier: Tier) -> Path | None:
        """The folder that a new skill of this tier goes in."""
        return next((root.path for root in survey.roots if root.tier is tier), None)

    def switch(self, survey: Survey, skill: Skill, level: str, scope: Tier) -> list[SettingEdit]:
        return self.switch_all(survey, [skill], level, scope)

    def switch_all(
        self, survey: Survey, skills: Sequence[Skill], level: str, scope: Tier
    ) -> list[SettingEdit]:
        """The edits to the agent's user or project settings that set skills to one of `levels`."""
        raise StudioError(f"{self.title} has no setting that switches a skill on or off.")

    def plugin_switch(
        self, survey: Survey, skill: Skill, is_on: bool, scope: Tier
    ) -> list[SettingEdit]:
        raise StudioError(f"{self.title} has no plugins.")

    def budget_setting(self, survey: Survey, budget: int, scope: Tier) -> list[SettingEdit]:
        """The edits that raise the budget to at least this size; none when no setting can."""
        return []

    def forks(self, skill: Skill) -> bool:
        return False

    def admit(
        self, survey: Survey, skill: Skill, caller: Caller, rendered: MarkedText
    ) -> Admission:
        """What happens when a call reaches this skill."""
        if skill.state.is_listed or (caller is Caller.USER and skill.handles):
            return Admission(Outcome.RAN)
        return Admission(Outcome.REFUSED, skill.reason)
