"""What a rule set finds on disk, and what a conversation adds to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Root, Skill
from skill_studio.core.sub_agent import Cast
from skill_studio.sources.mcp.report import ServerReport
from skill_studio.sources.plugins import Plugin, PluginSource
from skill_studio.sources.repository import Walk
from skill_studio.sources.servers import Server
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World


class Doubt(NamedTuple):
    """What a prediction takes for granted. It is no fault, so only `why` says it."""

    skill_id: str | None
    """`None` for a source of skills that we cannot read, which may have any name that we miss."""
    cause: Cause
    text: str
    """A sentence about a skill. For a source, the words that follow "It may come from"."""
    advice: str = ""
    prefix: str = ""
    """How the names of that source start."""
    folders: tuple[Path, ...] = ()
    """Where that source keeps its files, at any depth."""


def unread_source(words: str, *folders: Path) -> Doubt:
    """A source of skills that the agent has, and that the rules do not cover."""
    return Doubt(None, Cause.NOT_MODELLED, words, folders=folders)


def closed_source(world: World, path: Path) -> Doubt:
    """A folder or a file that we have no right to read."""
    words = f"{world.pretty(path)}, which we may not read"
    return Doubt(None, Cause.UNREADABLE, words, "Give yourself the right to read it.")


@dataclass(frozen=True, slots=True)
class SurveyInputs:
    """What is too slow to learn at start-up, or is learned only on request."""

    walk: Walk = field(default_factory=Walk)
    inside_skills: bool = False
    """Also look for near misses inside the skills that load."""
    reads_logs: bool = True
    """Take from the agent's logs what its other files do not tell."""
    reports: tuple[ServerReport, ...] = ()
    """What the MCP servers that the user connected to had to offer."""
    opened_plugins: tuple[PluginSource, ...] = ()
    """Those in the world's `skills_dirs`, for an agent that can load one in place."""
    left_out: frozenset[Path] = frozenset()
    """Skill files to take for absent, as one member's own."""

    def with_report(self, report: ServerReport) -> "SurveyInputs":
        """The inputs with this report in place of its server's earlier one, unless cancelled."""
        if report.is_cancelled:
            return self
        others = (each for each in self.reports if each.server.id != report.server.id)
        return replace(self, reports=(*others, report))


class UseCount(NamedTuple):
    times: int = 0
    last: float | None = None


class UseCounter:
    """Counts the uses once, when first asked, as that may read every log.

    A survey is pickled on its way from the head start, so `count` can be no lambda.
    """

    def __init__(self, count: Callable[[], Mapping[str, UseCount] | None]) -> None:
        self._count = count

    @cached_property
    def counts(self) -> Mapping[str, UseCount] | None:
        return self._count()


@dataclass(frozen=True, slots=True)
class Survey:
    world: World
    inputs: SurveyInputs
    skills: tuple[Skill, ...]
    """In load order. Those that are read are `active` until the rule set settles them."""
    roots: tuple[Root, ...]
    settings: Settings = field(default_factory=Settings)
    problems: tuple[Reason, ...] = ()
    """Faults that belong to no one skill, such as a broken settings file."""
    plugins: tuple[Plugin, ...] = ()
    servers: tuple[Server, ...] = ()
    """Strongest first."""
    usage: Mapping[str, float] = field(default_factory=dict)
    """How much each name has been used lately."""
    cast: Cast | None = None
    """`None` when the agent's sub-agents are not modelled."""
    logged_mode: str | None = None
    """The permission mode that the last conversation in this folder began in."""
    use_counter: UseCounter | None = field(default=None, compare=False)
    other_release: str = ""
    """The release in the newest log, if the rules were recorded on another."""
    placed: tuple[Skill, ...] | None = None
    """`skills` as the files alone give them, if entries that we cannot place were added."""
    doubts: tuple[Doubt, ...] = ()
    authored: tuple[Path, ...] = ()
    """The paths that were read as their author has them, in place of all that is installed."""

    @property
    def use_counts(self) -> Mapping[str, UseCount] | None:
        """The uses of each name over all projects; `None` when not all of them are known."""
        return self.use_counter.counts if self.use_counter else None

    def sources_for(self, name: str) -> list[Doubt]:
        """The sources that we cannot read, and that may have this name."""
        bare = name.removeprefix("/")
        return [
            doubt
            for doubt in self.doubts
            if doubt.skill_id is None and bare.startswith(doubt.prefix)
        ]


class ActivationState(NamedTuple):
    """What the files touched in a conversation have brought about."""

    discovered: frozenset[str] = frozenset()
    """Nested folders that the agent has walked into."""
    woken: frozenset[str] = frozenset()
    """Ids of the skills whose `paths` have matched."""
