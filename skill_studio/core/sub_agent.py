"""A sub-agent's definition, as far as it bears on skills."""

from pathlib import Path
from typing import NamedTuple

from skill_studio.core.cause import Reason
from skill_studio.core.skill import Tier


class SubAgent(NamedTuple):
    name: str
    tier: Tier
    path: Path | None = None
    """Its file; `None` for one that is built in."""
    skills: tuple[str, ...] = ()
    """The names that it asks to have preloaded."""
    model: str | None = None
    """Its own model; `None` when it runs on the main agent's."""
    tool_withheld_by: str | None = None
    """The field that leaves it no tool to call skills with."""
    denial: Reason | None = None
    """Why the model may not start it."""


class Cast(NamedTuple):
    """The agents that a conversation can have."""

    agents: tuple[SubAgent, ...]
    """One of each name."""
    main: SubAgent | None = None
    """The one that a setting puts in the main agent's place."""

    @property
    def names(self) -> list[str]:
        return sorted((agent.name for agent in self.agents), key=str.lower)

    def find(self, name: str) -> SubAgent | None:
        """The agent of exactly this name, or else one that differs in case and separators."""
        exact = [agent for agent in self.agents if agent.name == name]
        alike = [agent for agent in self.agents if _bare(agent.name) == _bare(name)]
        return next(iter(exact or alike), None)


def _bare(name: str) -> str:
    return "".join(char for char in name.lower() if char not in " _-")
