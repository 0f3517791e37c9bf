"""The rows of the tree, and how each is painted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.collation import sort_key
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.diagnosis.finding import Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.tui.paint.lines import Line, Run, fitted, line, spread
from skill_studio.tui.paint.states import TIER_STYLES, glyph, state_style, state_word
from skill_studio.tui.studio import Studio

_LEVELS = "▁▂▃▄▅▆▇"
_CELLS_PER_LEVEL = 110
_name_order = lru_cache(maxsize=50_000)(sort_key)


class Row(NamedTuple):
    key: str
    tier: Tier
    depth: int = 0
    skill: Skill | None = None
    label: str = ""
    size: int | None = None
    """How many skills it holds, for a row that folds."""
    is_open: bool = False


class Outline:
    """A catalog's skills by tier and group, in an order that does not shift when their states do."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.groups: dict[Tier, dict[str, list[Row]]] = {tier: defaultdict(list) for tier in Tier}
        for skill in sorted(
            catalog.skills, key=lambda each: (each.kind is not Kind.SERVER, _name_order(each.name))
        ):
            tier, group = skill.root.tier, skill.root.group
            label = (
                skill.name.removeprefix(f"{group}:").removeprefix(f"mcp__{group}__")
                if group
                else skill.name
            )
            is_inside = bool(group) and skill.kind is not Kind.SERVER
            self.groups[tier][group].append(Row(skill.id, tier, 1 + is_inside, skill, label))

    @cached_property
    def wins(self) -> Counter[str]:
        reasons = (reason for skill in self.catalog.skills for reason in skill.reasons)
        return Counter(reason.rival_id for reason in reasons if reason.cause is Cause.SHADOWED)

    def rows(
        self, is_open: Callable[[str], bool], ranks: Mapping[str, int] | None = None
    ) -> Iterator[Row]:
        """With `ranks`, only the skills that match, the best first."""
        for tier, groups in self.groups.items():
            if ranks is not None:
                groups = {name: _ranked(rows, ranks) for name, rows in groups.items()}
            size = sum(map(len, groups.values()))
            header = Row(tier, tier, 0, None, tier.label, size, size > 0 and is_open(tier))
            yield header
            if not size and ranks is None:
                yield from self._places(tier)
            for name, rows in sorted(groups.items()) if header.is_open else ():
                yield from _group(tier, name, rows, is_open) if name and rows else rows

    def _places(self, tier: Tier) -> Iterator[Row]:
        texts = [f"nothing in {place}" for place in self.catalog.places(tier)[:3]] or [
            "none for this agent"
        ]
        return (Row(f"{tier}:{text}", tier, 1, label=text) for text in texts)


def _ranked(rows: list[Row], ranks: Mapping[str, int]) -> list[Row]:
    return sorted((row for row in rows if row.key in ranks), key=lambda row: ranks[row.key])


def _group(tier: Tier, name: str, rows: list[Row], is_open: Callable[[str], bool]) -> Iterator[Row]:
    """A server's own row heads its skills."""
    servers = [row for row in rows if row.depth == 1]
    members = rows[len(servers) :] if not servers else [row for row in rows if row.depth > 1]
    header = servers[0] if servers else Row(f"{tier}/{name}", tier, 1, label=name)
    yield header._replace(size=len(members), is_open=is_open(header.key)) if members else header
    yield from members if is_open(header.key) else ()
    yield from servers[1:]


def paint_row(row: Row, width: int, outline: Outline, studio: Studio) -> Line:
    indent = "  " * row.depth
    if row.skill:
        return _skill_row(row, row.skill, width, outline, studio)
    if row.size is None:
        return line(indent, (fitted(row.label, width - len(indent) - 1), "muted italic"))
    arrow = (f"{indent}{'▾' if row.is_open else '▸'} ", "muted")
    count: Run = (f"{row.size:>5,} ", "muted")
    if row.depth:
        return spread([arrow, row.label], [count], width)
    ranks = outline.catalog.rules.about.ranks
    rank = f"rank {ranks.index(row.tier) + 1}" if row.tier in ranks else ""
    style = "bold" if row.tier is Tier.BUNDLED else f"bold {TIER_STYLES[row.tier]}"
    return spread([arrow, (row.label, style)], [(rank, "muted dim"), count], width)


def _skill_row(row: Row, skill: Skill, width: int, outline: Outline, studio: Studio) -> Line:
    word, style = state_word(skill), state_style(skill)
    if word == State.ACTIVE:
        word, style = (
            (f"beats {wins}", "ok") if (wins := outline.wins[skill.id]) else (word, "muted dim")
        )
    entry, problems = outline.catalog.entries.get(skill.id), studio.problems.get(skill.id, ())
    size = _LEVELS[min(entry.cost // _CELLS_PER_LEVEL, len(_LEVELS) - 1)] if entry else " "
    is_error = any(problem.severity is Severity.ERROR for problem in problems)
    last: Run = ("!", "bold bad" if is_error else "bold warn") if problems else (size, "muted dim")
    mark: Run = ("✓ ", "key") if skill.id in studio.marked_ids else "  "
    left = [
        mark,
        "  " * (row.depth - 1),
        glyph(skill),
        (row.label, "" if skill.handles or skill.state.can_wake else "muted"),
    ]
    return spread(left, [(f" {word} ", style), last, " "], width)
