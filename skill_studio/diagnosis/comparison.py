"""Skills against agents: one row a name, one cell an agent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from skill_studio.agents.registry import AGENTS, rule_set
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.collation import sort_key
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import SKILL_FILE, Kind, Skill, State, Tier
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.reasons.fixes import obstacles
from skill_studio.engine.catalog import Catalog, no_such_name
from skill_studio.engine.scan import blocked
from skill_studio.engine.survey import Doubt, SurveyInputs
from skill_studio.engine.workspace import load
from skill_studio.sources.folders import Found
from skill_studio.sources.world import World


class AgentColumn(NamedTuple):
    agent: str
    title: str
    evidence: str
    is_in_use: bool
    """One of the agent's own folders exists."""


@dataclass(frozen=True, eq=False)
class Cell:
    skill: Skill
    """The copy that gets furthest, as this agent sees it."""
    catalog: Catalog = field(repr=False)

    @property
    def state(self) -> State:
        return self.skill.state

    @property
    def reason(self) -> str:
        reasons = " ".join(reason.text for reason in self.skill.reasons)
        return reasons or "It is listed with its description."

    @cached_property
    def findings(self) -> list[Finding]:
        """What keeps it from the agent. Fixes read the disk, so they wait until they are wanted."""
        return obstacles(self.catalog, self.skill)

    @property
    def advice(self) -> str:
        """What would make the skill reach the agent; empty when it does."""
        sentences = dict.fromkeys(found.advice for found in self.findings if found.advice)
        return " ".join(sentences)

    @property
    def can_fix(self) -> bool:
        return bool(self.findings) and all(found.fix for found in self.findings)


class AgentRow(NamedTuple):
    name: str
    cells: Mapping[str, Cell]
    """By agent, in the order of the columns."""


@dataclass(frozen=True, eq=False)
class AgentComparison:
    columns: tuple[AgentColumn, ...]
    """The agents in use come first."""
    rows: tuple[AgentRow, ...]
    catalogs: Mapping[str, Catalog] = field(repr=False)
    names: Mapping[str, str] = field(repr=False)
    """The name of the row that each file belongs to."""

    @cached_property
    def by_name(self) -> dict[str, AgentRow]:
        return {row.name: row for row in self.rows}

    def row_of(self, skill: Skill) -> AgentRow | None:
        """For a skill of any agent's catalog. Bundled skills and servers have none."""
        return self.by_name.get(self.names.get(_identity(skill), ""))

    def find(self, name: str) -> AgentRow:
        """By any name that any agent knows a skill by, or by its path."""
        if name in self.by_name:
            return self.by_name[name]
        known = [skill for catalog in self.catalogs.values() for skill in catalog.named(name)]
        if row := next(filter(None, map(self.row_of, known)), None):
            return row
        if known:
            raise StudioError(
                f"{name} is built into one agent or is a server, so there is nothing to compare."
            )
        near = dict.fromkeys(
            each for catalog in self.catalogs.values() for each in catalog.nearest_names(name)
        )
        raise StudioError(no_such_name(name, list(near)[:3]))


def compare(
    world: World, extras: SurveyInputs | None = None, previous: AgentComparison | None = None
) -> AgentComparison:
    """Files that are unchanged since `previous` are not parsed again."""
    catalogs = {}
    columns = []
    for agent in AGENTS:
        rules = rule_set(agent)
        earlier = previous.catalogs[agent] if previous else None
        catalogs[agent] = load(world, rules, extras or SurveyInputs(), earlier)
        columns.append(
            AgentColumn(agent, rules.title, rules.about.basis, rules.about.is_in_use(world))
        )
    columns.sort(key=lambda column: not column.is_in_use)

    names: dict[str, str] = {}
    copies: dict[str, dict[str, Skill]] = {}
    for agent, skill in _loaded_first(catalogs):
        name = names.setdefault(_identity(skill), skill.name)
        best = copies.setdefault(name, {})
        if agent not in best or skill.state.distance < best[agent].state.distance:
            best[agent] = skill
    rows = []
    for name in sorted(copies, key=sort_key):
        cells = {each.agent: _cell(catalogs[each.agent], copies[name]) for each in columns}
        rows.append(AgentRow(name, cells))
    return AgentComparison(tuple(columns), tuple(rows), catalogs, names)


def _loaded_first(catalogs: Mapping[str, Catalog]) -> list[tuple[str, Skill]]:
    """Where agents name a file differently, the first that loads it decides."""
    seen: list[tuple[str, Skill]] = []
    for agent, catalog in catalogs.items():
        seen += [(agent, skill) for skill in catalog.skills if _is_compared(skill)]
    return sorted(seen, key=lambda pair: pair[1].state.distance >= State.DUPLICATE.distance)


def _is_compared(skill: Skill) -> bool:
    return skill.tier is not Tier.BUNDLED and skill.kind is not Kind.SERVER


def _identity(skill: Skill) -> str:
    return skill.real_path or skill.id


def _cell(catalog: Catalog, copies: dict[str, Skill]) -> Cell:
    skill = copies.get(catalog.rules.name) or _unseen(catalog, next(iter(copies.values())))
    return Cell(skill, catalog)


def _source_holding(catalog: Catalog, skill: Skill) -> Doubt | None:
    """The source of this agent's that we cannot read, if the skill's file lies in one."""
    if skill.folder is None:
        return None
    for doubt in catalog.survey.doubts:
        if any(map(skill.folder.is_relative_to, doubt.folders)):
            return doubt
    return None


def _unseen(catalog: Catalog, skill: Skill) -> Skill:
    """Another agent's skill, from a place where this one does not even look for near misses."""
    title = catalog.rules.title
    path = skill.path
    if source := _source_holding(catalog, skill):
        text = f"It may come from {source.text}. The files cannot tell whether {title} loads it."
        reason = Reason(Cause.NOT_MODELLED, text)
        return skill._replace(state=State.UNKNOWN, reason=reason, notes=(), handles=())
    if path is None or skill.tier is Tier.MCP:
        reason = Reason(
            Cause.NOT_OFFERED, f"It comes from {skill.root.group}, which {title} does not use."
        )
    elif path.name != SKILL_FILE and skill.kind is Kind.SKILL and skill.reason:
        # It is no skill file for any agent.
        reason = skill.reason
    else:
        where = catalog.world.pretty(skill.root.path or path)
        if skill.root.group:
            where = f"the plugin {skill.root.group}"
        reason = Reason(Cause.OTHER_AGENT_FOLDER, f"It is in {where}, which {title} does not read.")
        if path.name == SKILL_FILE:
            found = Found(path.parent.name, path, skill.real_path)
            read = catalog.rules.scanner.read_skill(found, skill.root, catalog.reader)
            return next(blocked([read], State.NOT_LOADED, reason))
    return skill._replace(state=State.NOT_LOADED, reason=reason, notes=(), handles=())
