"""The rows of the budget: what each skill or plugin sends, in the order that was chosen."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from skill_studio.core.budget import Listing
from skill_studio.core.losses import loss_word, losses_text
from skill_studio.core.skill import Skill, Tier
from skill_studio.core.text import cells, cut_to_cells
from skill_studio.present.lines import Hyperlink, Line, Run, bar, line
from skill_studio.present.states import TIER_STYLES, glyph
from skill_studio.services.costs import BudgetReport, Cost, SkillCost, costs
from skill_studio.tui.paint.layout import fitted_name, width_of
from skill_studio.tui.state import plugin_key

_SCALE_HEADROOM = 1.25
_LEAD_WIDTH = 3
_SENDS_WIDTH = 7
_WOULD_TAKE_WIDTH = 12
_USES_WIDTH = 6
_TOKENS_WIDTH = 8
_NOTE_WIDTH = 11
_GROUP_NOTE_WIDTH = 18
_WIDEST_NAME = 44
_NARROWEST_BAR = 6


class BudgetColumn(StrEnum):
    WOULD_TAKE = "Would take"
    SENDS = "Sends"
    USES = "Uses"
    NAME = "Name"


class BudgetRow(NamedTuple):
    key: str
    name: str
    skill: Skill
    """The skill, or a group's first."""
    sent: int
    wanted: int
    uses: int
    group: Cost | None = None
    """`None` for a single skill."""


# The order in which each column is first shown: the most telling rows on top.
_ORDERS: dict[BudgetColumn, Callable[[BudgetRow], Any]] = {
    BudgetColumn.WOULD_TAKE: lambda row: (row.wanted == row.sent, -row.wanted),
    BudgetColumn.SENDS: lambda row: -row.sent,
    BudgetColumn.USES: lambda row: -row.uses,
    BudgetColumn.NAME: lambda row: row.name.casefold(),
}


class _Widths(NamedTuple):
    """The columns that give way to the names. One with no room has 0."""

    uses: int
    note: int
    tokens: int
    bar: int


class BudgetTable:
    def __init__(self) -> None:
        self.column = BudgetColumn.WOULD_TAKE
        self.is_reversed = False
        self.is_grouped = False
        self.opened: set[str] = set()
        self._report: BudgetReport | None = None
        self._scale = 1.0
        self._longest_name = 0

    def sort_by(self, column: BudgetColumn) -> None:
        """Sort by a column. The same column again turns the order round."""
        self.is_reversed = column is self.column and not self.is_reversed
        self.column = column

    def rows(self, report: BudgetReport) -> list[BudgetRow]:
        self._report = report
        rows = [_skill_row(cost) for cost in report.costs]
        if self.is_grouped:
            rows = self._grouped(rows, costs(report.catalog))
            self._scale = _largest(rows)
        else:
            # Bundled skills would dwarf the user's own, so the longest of theirs run off the scale.
            own = [row for row in rows if row.skill.tier is not Tier.BUNDLED]
            self._scale = _largest(own or rows) * _SCALE_HEADROOM
            rows = self._sorted(rows)
        self._longest_name = max((cells(row.name) for row in rows), default=0)
        return rows

    def heading(self, width: int) -> list[Line]:
        widths = self._widths(width)
        runs: list[Run] = []
        if widths.uses:
            runs.append(self._title(BudgetColumn.USES, f">{widths.uses}"))
        runs.append(self._title(BudgetColumn.WOULD_TAKE, f">{_WOULD_TAKE_WIDTH}"))
        runs.append(self._title(BudgetColumn.SENDS, f">{_SENDS_WIDTH}"))
        if widths.tokens:
            runs.append(("Tokens".rjust(widths.tokens), "muted"))
        name = self._title(BudgetColumn.NAME, f"<{max(width - width_of(*runs), 1)}")
        return [line(name, *runs, wraps=False)]

    def paint(self, row: BudgetRow, width: int, tried: Mapping[str, str]) -> Line:
        widths = self._widths(width)
        level = tried.get(row.key, "")
        runs = self._bar(row, widths.bar)
        if widths.note:
            note = level or _note(row)
            runs.append((cut_to_cells(note, widths.note - 1).rjust(widths.note), "warn"))
        if widths.uses:
            uses = f"{row.uses:,}" if self._report and self._report.has_counts else "?"
            runs.append((uses.rjust(widths.uses), "" if row.uses else "muted"))
        would_take = f"{row.wanted:,}" if row.wanted != row.sent else ""
        if level and not widths.note:
            would_take = level
        # With no column between them, a name may have the room that the figure leaves.
        runs.append((would_take.rjust(_WOULD_TAKE_WIDTH if runs else 0), "warn"))
        runs.append(f" {row.sent:,}".rjust(_SENDS_WIDTH))
        if widths.tokens:
            runs.append((f"~{self._tokens(row):,}".rjust(widths.tokens), "muted"))
        lead = self._lead(row)
        name = fitted_name(row.name, max(width - width_of(*lead, *runs) - 1, 1))
        return line(*lead, (f"{name} ", "bold" if row.group else ""), *runs, wraps=False)

    def _grouped(self, skills: list[BudgetRow], found: list[Cost]) -> list[BudgetRow]:
        by_id = {row.key: row for row in skills}
        groups = []
        members = {}
        for cost in found:
            if listed := [by_id[skill.id] for skill in cost.skills if skill.id in by_id]:
                groups.append(_group_row(cost, listed))
                members[groups[-1].key] = listed
        rows = []
        for group in self._sorted(groups):
            rows.append(group)
            if group.key in self.opened:
                rows += self._sorted(list(map(_without_group_name, members[group.key])))
        return rows

    def _sorted(self, rows: list[BudgetRow]) -> list[BudgetRow]:
        return sorted(rows, key=_ORDERS[self.column], reverse=self.is_reversed)

    def _widths(self, width: int) -> _Widths:
        """Each column in turn, while the names stay whole. The one that is sorted by is kept."""
        names = _LEAD_WIDTH + min(self._longest_name, _WIDEST_NAME)
        room = width - names - _WOULD_TAKE_WIDTH - _SENDS_WIDTH
        uses = _USES_WIDTH if room >= _USES_WIDTH or self.column is BudgetColumn.USES else 0
        room -= _USES_WIDTH
        tokens = 0
        if self._listing.unit != "tokens":
            tokens = _TOKENS_WIDTH if room >= _TOKENS_WIDTH else 0
            room -= _TOKENS_WIDTH
        note = _GROUP_NOTE_WIDTH if self.is_grouped else _NOTE_WIDTH
        if room < note:
            return _Widths(uses, 0, tokens, 0)
        # The bar is the one column that gives way to a very long name too.
        room -= note + max(min(self._longest_name - _WIDEST_NAME, _WIDEST_NAME // 2), 0)
        return _Widths(uses, note, tokens, room if room >= _NARROWEST_BAR else 0)

    @property
    def _listing(self) -> Listing:
        return self._report.catalog.listing if self._report else Listing()

    def _tokens(self, row: BudgetRow) -> int:
        if row.group:
            return row.group.tokens
        assert self._report
        return self._listing.tokens_of(self._report.catalog.entries[row.key])

    def _title(self, column: BudgetColumn, alignment: str) -> Run:
        link = Hyperlink("sort", column)
        if column is not self.column:
            return format(column, alignment), "muted", link
        is_rising = self.is_reversed != (column is BudgetColumn.NAME)
        arrow = "↑" if is_rising else "↓"
        return format(f"{column}{arrow}", alignment), "title", link

    def _lead(self, row: BudgetRow) -> list[Run]:
        if row.group:
            return [("▾ " if row.key in self.opened else "▸ ", "muted")]
        if self.is_grouped:
            return [" ", glyph(row.skill)]
        return [glyph(row.skill)]

    def _bar(self, row: BudgetRow, width: int) -> list[Run]:
        if not width:
            return []
        kept = bar(row.sent / self._scale, width)
        if row.sent > self._scale:
            kept = kept[:-1] + "»"
        lost = ""
        if row.wanted > row.sent:
            wanted = round(width * min(row.wanted / self._scale, 1))
            lost = "┅" * max(wanted - len(kept), 1)
        room = width - len(kept)
        return [(kept, TIER_STYLES[row.skill.tier]), (lost[:room].ljust(room), "warn")]


def _skill_row(cost: SkillCost) -> BudgetRow:
    skill, entry, uses = cost
    return BudgetRow(skill.id, skill.name, skill, entry.cost, entry.wanted, uses)


def _group_row(cost: Cost, listed: list[BudgetRow]) -> BudgetRow:
    # A group has the key of its plugin's or its tier's row in the tree.
    key = plugin_key(cost.plugin.id) if cost.plugin else cost.tier
    name = cost.plugin.name if cost.plugin else cost.tier.label
    first = listed[0].skill
    return BudgetRow(key, name, first, cost.sent, cost.wanted, cost.uses or 0, cost)


def _without_group_name(row: BudgetRow) -> BudgetRow:
    return row._replace(name=row.name.removeprefix(f"{row.skill.root.group}:"))


def _largest(rows: Sequence[BudgetRow]) -> int:
    return max((row.wanted for row in rows), default=0) or 1


def _note(row: BudgetRow) -> str:
    return losses_text(row.group.skills) if row.group else loss_word(row.skill)
