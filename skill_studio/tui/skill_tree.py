"""The six tiers, with the filter above them."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Input

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Tier
from skill_studio.engine.query import SkillFilter, parse_query
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.lines import Line, line
from skill_studio.tui.studio import Studio
from skill_studio.tui.tree_rows import Outline, Row, paint_row
from skill_studio.tui.widgets.field import Field
from skill_studio.tui.widgets.panel import Panel
from skill_studio.tui.widgets.row_list import RowList

_FOLDED_AT_FIRST = (Tier.BUNDLED, Tier.MANAGED, Tier.PLUGIN, Tier.MCP)


class _Rows(RowList[Row]):
    def is_chosen_by(self, click: events.Click) -> bool:
        return click.chain > 1 if self.current and self.current.skill else True


class SkillTree(Panel):
    BORDER_TITLE = "Skills"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "fold", id="fold"),
        Binding("right,l", "unfold", id="unfold"),
        Binding("down", "step(1)"),
        Binding("up", "step(-1)"),
    ]

    class Selected(Message):
        pass

    class Opened(Message):
        pass

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self.studio = studio
        self.filter = Field("/", "filter", id="filter")
        self.rows = _Rows(self._paint, lambda row: row.key, id="tree")
        self.rows.placeholder = line(("  Reading skills…", "muted"))
        self._outline, self._search = Outline(studio.catalog), SkillFilter(studio.catalog)
        self._folded: set[str] = set(_FOLDED_AT_FIRST)
        self._ranks: Mapping[str, int] | None = None
        self._searching: Job[tuple[str, bool, dict[str, int]]] = Job(self, self._found)

    def compose(self) -> ComposeResult:
        yield self.filter
        yield self.rows

    def show(self) -> None:
        catalog, is_first = self.studio.catalog, not self.rows.rows
        if catalog is self._outline.catalog:
            self.rows.refresh()
            return
        self._outline, self._search = Outline(catalog), SkillFilter(catalog)
        self._apply_filter(moves=False)
        if is_first:
            own = [
                at
                for at, row in enumerate(self.rows.rows)
                if row.skill and row.skill.state.is_listed
            ]
            self.rows.move_to(
                max(own[:200], key=self._usage, default=self.rows.index_of(Tier.PROJECT) or 0),
                quietly=True,
            )
            self._select()

    def _usage(self, at: int) -> tuple[bool, float]:
        """The app opens on the project's most used skill."""
        row = self.rows.rows[at]
        return row.tier is Tier.PROJECT, self.studio.catalog.survey.usage.get(row.label, 0)

    def reveal(self, skill_id: str) -> None:
        if skill := self.studio.catalog.by_id.get(skill_id):
            if self._ranks is not None and skill_id not in self._ranks:
                self.filter.set_quietly("")
                self._ranks = None
            self._folded -= {skill.tier, f"{skill.tier}/{skill.root.group}"}
            self._fill()
            self.rows.move_to(self.rows.index_of(skill_id) or self.rows.cursor)

    def _paint(self, row: Row, width: int) -> Line:
        return paint_row(row, width, self._outline, self.studio)

    def _fill(self) -> None:
        is_filtered = self._ranks is not None
        self.rows.show(
            list(
                self._outline.rows(lambda key: is_filtered or key not in self._folded, self._ranks)
            )
        )
        self.caption(
            self.BORDER_TITLE, "" if self._ranks is None else f"{len(self._ranks):,} found"
        )
        unmatched = self.filter.value.strip() if self._ranks == {} else ""
        if unmatched != self.studio.unmatched_name:
            self.studio.unmatched_name = unmatched
            self.post_message(self.Selected())
        self._select()

    @on(RowList.Moved)
    def _select(self) -> None:
        row = self.rows.current
        if row and row.key != self.studio.selected_id:
            self.studio.selected_id = row.key
            self.post_message(self.Selected())

    @on(Input.Changed)
    def _filter_changed(self) -> None:
        self._apply_filter(moves=True)

    def _apply_filter(self, moves: bool) -> None:
        text = self.filter.value
        if not any(query := parse_query(text)):
            was_filtered, self._ranks = self._ranks is not None, None
            self.reveal(
                self.studio.selected_id
            ) if was_filtered and self.studio.selected else self._fill()
        elif query.body:
            self.caption(self.BORDER_TITLE, "searching…")
            self._searching.run(
                partial(lambda search: (text, moves, search.ranks(query)), self._search)
            )
        else:
            self._found((text, moves, self._search.ranks(query)))

    def _found(self, result: tuple[str, bool, dict[str, int]]) -> None:
        text, moves, ranks = result
        if text == self.filter.value:
            self._ranks = ranks
            self._fill()
            if moves and ranks:
                self.rows.move_to(self.rows.index_of(min(ranks, key=ranks.__getitem__)) or 0)

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.rows.focus()

    @on(RowList.Chosen)
    def _choose(self) -> None:
        if (row := self.rows.current) and row.skill:
            self.post_message(self.Opened())
        elif row:
            self._folded ^= {row.key}
            self._fill()

    def action_step(self, by: int) -> None:
        self.rows.action_move(by)

    def action_fold(self) -> None:
        row = self.rows.current
        if row and row.is_open:
            self._folded.add(row.key)
            self._fill()
        elif row and row.depth:
            self.rows.move_to(
                next(
                    at
                    for at in range(self.rows.cursor, -1, -1)
                    if self.rows.rows[at].depth < row.depth
                )
            )

    def action_unfold(self) -> None:
        if row := self.rows.current:
            self._folded.discard(row.key)
            self._fill()

    def mark(self) -> None:
        if self.studio.selected is None:
            raise StudioError("Move to a skill first.")
        self.studio.marked_ids ^= {self.studio.selected_id}
        self.rows.action_move(1)

    def do_next_problem(self) -> None:
        keys = [row.key for row in self._outline.rows(lambda _key: True)]
        after = keys.index(self.studio.selected_id) + 1 if self.studio.selected_id in keys else 0
        following = next(
            (key for key in keys[after:] + keys[:after] if key in self.studio.problems), None
        )
        if following is None:
            raise StudioError("No skill has an error or a warning.")
        self.reveal(following)
