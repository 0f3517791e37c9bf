"""The rows of the tree, and how each is painted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.collation import sort_key
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.diagnosis.finding import Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import Line, Run, line
from skill_studio.present.states import (
    STATE_STYLES,
    TIER_STYLES,
    glyph,
    plugin_word,
    state_style,
    state_word,
    tiers_by_interest,
)
from skill_studio.sources.plugins import Plugin
from skill_studio.tui.paint.layout import fitted_name, spread, width_of
from skill_studio.tui.state import AppState, plugin_key

if TYPE_CHECKING:
    from skill_studio.services.problems import Problem

_LEVELS = "▁▂▃▄▅▆▇"
_CELLS_PER_LEVEL = 110
_MOST_PLACES = 3
_WIDE_TREE = 36


class TreeRow(NamedTuple):
    key: str
    tier: Tier
    depth: int = 0
    skill: Skill | None = None
    label: str = ""
    size: int | None = None
    """How many skills it holds, for a row that folds."""
    is_open: bool = False
    plugin: Plugin | None = None


class Outline:
    """A catalog's skills by tier and group, in an order that does not shift with their states."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.groups: dict[Tier, dict[str, list[TreeRow]]] = {
            tier: defaultdict(list) for tier in Tier
        }
        self._plugins = {plugin.id: plugin for plugin in catalog.survey.plugins}
        self.groups[Tier.PLUGIN].update((plugin_id, []) for plugin_id in self._plugins)
        for skill in sorted(catalog.skills, key=_servers_first):
            tier = skill.root.tier
            group = skill.root.group
            label = skill.name
            if group:
                label = label.removeprefix(f"{group}:").removeprefix(f"mcp__{group}__")
            depth = 2 if group and skill.kind is not Kind.SERVER else 1
            self.groups[tier][group_of(skill)].append(TreeRow(skill.id, tier, depth, skill, label))

        self._tiers = tiers_by_interest(tier for tier in Tier if self.groups[tier])
        is_bare = not any(self.groups[tier] for tier in Tier if tier is not Tier.BUNDLED)
        self._expected = (Tier.PROJECT, Tier.USER) if is_bare else ()
        """The empty tiers that say where a first skill would go."""

    @cached_property
    def wins(self) -> Counter[str]:
        reasons = (reason for skill in self.catalog.skills for reason in skill.reasons)
        return Counter(reason.rival_id for reason in reasons if reason.cause is Cause.SHADOWED)

    def rows(
        self, is_open: Callable[[str], bool], ranks: Mapping[str, int] | None = None
    ) -> Iterator[TreeRow]:
        """The rows that show. With `ranks`, only the skills that match, the best first."""
        for tier in self._tiers:
            groups = self.groups[tier]
            if ranks is not None:
                groups = {name: _ranked(rows, ranks) for name, rows in groups.items()}
                groups = {name: rows for name, rows in groups.items() if rows}
            size = sum(map(len, groups.values()))
            is_unfolded = bool(groups) and is_open(tier)
            yield TreeRow(tier, tier, label=tier.label, size=size, is_open=is_unfolded)
            if tier in self._expected and ranks is None:
                yield from self._places(tier)
            if not is_unfolded:
                continue
            for name, rows in sorted(groups.items()):
                if plugin := self._plugins.get(name):
                    key = plugin_key(plugin.id)
                    yield TreeRow(key, tier, 1, None, plugin.name, len(rows), is_open(key), plugin)
                    if is_open(key):
                        yield from rows
                elif name:
                    yield from _group(tier, name, rows, is_open)
                else:
                    yield from rows

    def _places(self, tier: Tier) -> Iterator[TreeRow]:
        texts = [f"nothing in {place}" for place in self.catalog.places(tier)[:_MOST_PLACES]]
        for text in texts or ["none for this agent"]:
            yield TreeRow(f"{tier}:{text}", tier, 1, label=text)


def group_of(skill: Skill) -> str:
    """The key of a skill's group: a plugin's id, since two marketplaces may use one name."""
    return skill.root.plugin_id or skill.root.group


def _servers_first(skill: Skill) -> tuple[bool, object]:
    return skill.kind is not Kind.SERVER, sort_key(skill.name)


def _ranked(rows: list[TreeRow], ranks: Mapping[str, int]) -> list[TreeRow]:
    return sorted((row for row in rows if row.key in ranks), key=lambda row: ranks[row.key])


def _group(
    tier: Tier, name: str, rows: list[TreeRow], is_open: Callable[[str], bool]
) -> Iterator[TreeRow]:
    """A group's rows. A server's own row heads its skills."""
    servers = [row for row in rows if row.depth == 1]
    members = [row for row in rows if row.depth > 1]
    if servers:
        header = servers[0]
    else:
        label = rows[0].skill.root.group if rows[0].skill else name
        header = TreeRow(f"{tier}/{name}", tier, 1, label=label)
    if members:
        header = header._replace(size=len(members), is_open=is_open(header.key))
    yield header
    if header.is_open:
        yield from members
    yield from servers[1:]


def paint_row(row: TreeRow, width: int, outline: Outline, state: AppState) -> Line:
    indent = " " * row.depth
    if row.skill:
        return _skill_row(row, row.skill, width, outline, state)
    if row.size is None:
        return line(indent, (fitted_name(row.label, width - len(indent) - 1), "muted italic"))
    sign = "▾" if row.is_open else "▸"
    arrow = (f"{indent}{sign} ", "muted")
    count: Run = (f" {row.size:>3,} ", "muted")
    if row.plugin and row.plugin.reason:
        count = (f" {plugin_word(row.plugin)} ", STATE_STYLES[row.plugin.state])
    if row.depth:
        problem = state.problems and row.plugin and state.problems.by_plugin.get(row.plugin.id)
        mark = [_problem_mark(problem), " "] if problem else []
        left = [arrow, (row.label, "muted" if row.plugin and row.plugin.reason else "")]
        right = [count, *mark] if width_of(*left, count, *mark) <= width else mark
        return spread(left, right, width, is_name=True)
    ranks = outline.catalog.rules.about.ranks
    rank = f"priority {ranks.index(row.tier) + 1}" if row.tier in ranks else ""
    style = f"bold {TIER_STYLES[row.tier]}" if row.size else "muted"
    return spread([arrow, (row.label, style)], [(rank, "muted dim"), count], width)


def _skill_row(row: TreeRow, skill: Skill, width: int, outline: Outline, state: AppState) -> Line:
    """A skill's row. Its name comes before the word for its state, which its sign also tells."""
    mark: Run = ("✓", "key") if skill.id in state.marked_ids else " "
    label_style = "" if skill.handles or skill.state.can_wake else "muted"
    left = [mark, " " * (row.depth - 1), glyph(skill), (row.label, label_style)]
    problem = state.problems and state.problems.by_skill.get(skill.id)
    last = _problem_mark(problem) if problem else _size_mark(skill, outline)
    for right in ([_state_note(skill, outline, width), last, " "], [" ", last, " "]):
        if width_of(*left, *right) <= width:
            return spread(left, right, width)
    return spread(left, [last] if problem else [], width, is_name=True)


def _state_note(skill: Skill, outline: Outline, width: int) -> Run:
    word = state_word(skill)
    if word != State.ACTIVE:
        return f" {word} ", state_style(skill)
    if wins := outline.wins[skill.id]:
        return (" hides a copy " if wins == 1 else f" hides {wins} copies "), "ok"
    # In a narrow tree only the short names would have it, and the rest would look inactive.
    return (f" {word} ", "muted dim") if width >= _WIDE_TREE else " "


def _problem_mark(problem: "Problem") -> Run:
    return "!", "bold bad" if problem.lead.severity is Severity.ERROR else "bold warn"


def _size_mark(skill: Skill, outline: Outline) -> Run:
    entry = outline.catalog.entries.get(skill.id)
    if entry is None:
        return " "
    level = min(entry.cost // _CELLS_PER_LEVEL, len(_LEVELS) - 1)
    return _LEVELS[level], "muted dim"
