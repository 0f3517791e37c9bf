"""The six tiers, with the filter above them."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.strip import Strip
from textual.widgets import Input

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.query import SkillFilter, Sources, parse_query
from skill_studio.present.lines import Line, line
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.ink import Pen
from skill_studio.tui.state import AppState
from skill_studio.tui.tree_rows import Outline, TreeRow, group_of, paint_row
from skill_studio.tui.widgets.field import LabelledInput
from skill_studio.tui.widgets.panel import Panel
from skill_studio.tui.widgets.row_list import RowList

_FOLDED_AT_FIRST = (Tier.BUNDLED, Tier.MANAGED, Tier.PLUGIN, Tier.MCP)
_OPENING_ROWS = 3
_PLUGIN_ROWS = f"{Tier.PLUGIN}/"


class TreeList(RowList[TreeRow]):
    """The tree's list. A tier's heading that would scroll away stays at that edge."""

    _headings: Sequence[int] = ()

    def show(self, rows: Sequence[TreeRow]) -> None:
        self._headings = [at for at, row in enumerate(rows) if not row.depth]
        was_in_sight = self._is_in_sight(self.cursor)
        super().show(rows)
        if was_in_sight:
            self.reveal_cursor()

    def _pinned(self) -> Sequence[int]:
        return self._headings if self.size.height > len(self._headings) else ()

    def _shown_at(self, at: int) -> int:
        """The row that is painted where this one would be."""
        y = at - self.top
        headings = self._pinned()
        if 0 <= y < len(headings) and headings[y] < at:
            return headings[y]
        from_bottom = self.size.height - y
        if 0 < from_bottom <= len(headings) and headings[-from_bottom] > at:
            return headings[-from_bottom]
        return at

    def _is_in_sight(self, at: int) -> bool:
        return self.top <= at < self.top + self.size.height

    def shows_row(self, at: int) -> bool:
        return self._is_in_sight(at) and self._shown_at(at) == at

    def row(self, at: int, pen: Pen) -> Strip:
        return super().row(self._shown_at(at), pen)

    def clicked_row(self, click: events.Click) -> int:
        return self._shown_at(click.y + self.top)

    def margins(self) -> tuple[int, int]:
        above = sum(heading < self.cursor for heading in self._pinned())
        below = sum(heading > self.cursor for heading in self._pinned())
        return above, below

    def is_chosen_by(self, click: events.Click) -> bool:
        """Whether a click chooses the row: one folds a heading, and two open a skill."""
        if self.current and self.current.skill:
            return click.chain > 1
        return True


def _sources(catalog: Catalog) -> Sources:
    # Imported here, because few filters ask for a source.
    from skill_studio.services.skill_sources import skill_sources

    return skill_sources(catalog)


class _Matches(NamedTuple):
    filter_text: str
    moves_cursor: bool
    ranks: dict[str, int]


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

    class Moved(Message):
        """The user has moved the cursor, as against a change on disk."""

    class Opened(Message):
        pass

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state
        self.filter = LabelledInput("/", "filter", id="filter")
        self.rows = TreeList(self._paint, lambda row: row.key, id="tree")
        self.rows.placeholder = line(("  Reading skills…", "muted"))
        self._catalog = state.catalog
        self._problems = state.problems
        self._outline = Outline(state.catalog)
        self._search = SkillFilter(state.catalog, _sources)
        self._unfolded: dict[str, bool] = {}
        """The rows that the user has opened or closed."""
        self._ranks: Mapping[str, int] | None = None
        self._is_leading = True
        """Whether its cursor makes the selection, as against a list in the view."""
        self._searching: Job[_Matches] = Job(self, self._found)

    def compose(self) -> ComposeResult:
        yield self.filter
        yield self.rows

    def show(self) -> None:
        catalog = self.state.catalog
        is_first = not self.rows.rows
        if self._problems is not self.state.problems:
            self._problems = self.state.problems
            if parse_query(self.filter.value).has_problem:
                self._apply_filter(moves=False)
        if catalog is self._catalog:
            self.rows.refresh()
            return
        self._catalog = catalog
        self._search = SkillFilter(catalog, _sources)
        # A saved body changes no row, unless the filter searches bodies.
        searches_bodies = parse_query(self.filter.value).reads_files
        if catalog.is_settled_like(self._outline.catalog) and not (is_first or searches_bodies):
            self.rows.refresh()
            return
        self._outline = Outline(catalog)
        self._apply_filter(moves=False)
        if is_first:
            self.rows.move_to(self._opening_row(), quietly=True)
            self._select()

    def _opening_row(self) -> int:
        """The first skill, unless the tree would have to scroll for it."""
        first = self.rows.rows[:_OPENING_ROWS]
        return next((at for at, row in enumerate(first) if row.skill), 0)

    def follow(self, key: str, *, scrolls: bool) -> None:
        """Let a list in the view make the selection. The cursor shows only if it is on that."""
        self._is_leading = False
        self.state.selected_id = key
        at = self.rows.index_of(key) if key else None
        if at is not None and (scrolls or self.rows.shows_row(at)):
            self.rows.move_to(at, quietly=True)
        rests = at == self.rows.cursor
        if rests != self.rows.rests:
            self.rows.rests = rests
            self.rows.refresh()

    def lead(self) -> None:
        """Make the selection again, starting from what was selected meanwhile."""
        if not self._is_leading:
            self.reveal(self.state.selected_id, quietly=True)

    def reveal(self, key: str, *, quietly: bool = False) -> None:
        """Go to the row of a skill, a plugin or a tier. `quietly` leaves the view as it is."""
        self._is_leading = self.rows.rests = True
        if key and self.rows.index_of(key) is None:
            self.filter.set_quietly("")
            self._ranks = None
            self._unfolded.update(dict.fromkeys(self._rows_above(key), True))
            self._fill()
        found = self.rows.index_of(key)
        if found is not None:
            self.rows.move_to(found, quietly=quietly)
        self._select()

    def _rows_above(self, key: str) -> list[str]:
        if skill := self.state.catalog.by_id.get(key):
            return [skill.tier, f"{skill.tier}/{group_of(skill)}"]
        return [Tier.PLUGIN] if key.startswith(_PLUGIN_ROWS) else []

    def _paint(self, row: TreeRow, width: int) -> Line:
        return paint_row(row, width, self._outline, self.state)

    def _is_open(self, key: str) -> bool:
        if self._ranks is not None:
            return True
        is_folded_at_first = key in _FOLDED_AT_FIRST or key.startswith(_PLUGIN_ROWS)
        return self._unfolded.get(key, not is_folded_at_first)

    def _fill(self) -> None:
        self.rows.show(list(self._outline.rows(self._is_open, self._ranks)))
        self.caption(self.BORDER_TITLE, self._found_note())
        unmatched = self.filter.value.strip() if self._ranks == {} else ""
        if unmatched != self.state.unmatched_name:
            self.state.unmatched_name = unmatched
            self.post_message(self.Selected())
        self._select()

    def _found_note(self) -> str:
        """How much the filter finds. Problems are counted as the overview counts them."""
        if self._ranks is None:
            return ""
        if not parse_query(self.filter.value).has_problem:
            return f"{len(self._ranks):,} found"
        if self.state.problems is None:
            return "checking…"
        rows = self.state.problems.open
        count = sum(any(each in self._ranks for each in row.skill_ids) for row in rows)
        whole = plural(len(rows), "problem")
        return whole if count == len(rows) else f"{count:,} of {whole}"

    @on(RowList.Moved)
    def _moved(self) -> None:
        self._is_leading = self.rows.rests = True
        self._select()
        self.post_message(self.Moved())

    def _select(self) -> None:
        row = self.rows.current
        if self._is_leading and row and row.key != self.state.selected_id:
            self.state.selected_id = row.key
            self.post_message(self.Selected())

    @on(Input.Changed)
    def _filter_changed(self) -> None:
        self._apply_filter(moves=True)
        if self.filter.value:
            self.post_message(self.Moved())

    def _apply_filter(self, moves: bool) -> None:
        text = self.filter.value
        query = parse_query(text)
        search = self._search
        problems = self.state.problems.by_skill if self.state.problems else {}

        def find() -> _Matches:
            return _Matches(text, moves, search.ranks(query, problems))

        if not any(query):
            self._drop_filter()
        elif query.reads_files:
            self.caption(self.BORDER_TITLE, "searching…")
            self._searching.run(find)
        else:
            self._found(find())

    def _drop_filter(self) -> None:
        was_filtered = self._ranks is not None
        self._ranks = None
        selected = self.state.selected
        self._fill()
        if was_filtered and selected and self._is_leading:
            self.reveal(selected.id, quietly=True)

    def _found(self, matches: _Matches) -> None:
        if matches.filter_text != self.filter.value:
            return
        had_found_nothing = self._ranks == {}
        self._ranks = matches.ranks
        self._fill()
        if matches.ranks and (matches.moves_cursor or had_found_nothing):
            best = min(matches.ranks, key=matches.ranks.__getitem__)
            self.rows.move_to(self.rows.index_of(best) or 0, quietly=not matches.moves_cursor)
            self._select()

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.rows.focus()

    @on(RowList.Chosen)
    def _choose(self) -> None:
        row = self.rows.current
        if row and row.skill:
            self.post_message(self.Opened())
        elif row:
            self._unfolded[row.key] = not row.is_open
            self._fill()

    def action_step(self, by: int) -> None:
        self.rows.action_move(by)

    def action_fold(self) -> None:
        row = self.rows.current
        if row and row.is_open:
            self._unfolded[row.key] = False
            self._fill()
        elif row and row.depth:
            parent = self.rows.cursor
            while self.rows.rows[parent].depth >= row.depth:
                parent -= 1
            self.rows.move_to(parent)

    def action_unfold(self) -> None:
        if row := self.rows.current:
            self._unfolded[row.key] = True
            self._fill()

    def do_mark(self) -> None:
        if self.state.selected is None:
            raise StudioError("Move to a skill first.")
        self.state.marked_ids ^= {self.state.selected_id}
        if isinstance(listed := self.screen.focused, RowList):
            listed.action_move(1)
        self.state.announce()

    def do_mark_all(self) -> None:
        """Select or unselect the skills in the open rows: under a filter, all that it found."""
        shown = {row.skill.id for row in self.rows.rows if row.skill}
        if not shown:
            raise StudioError("No skill is shown.")
        if shown == self.state.marked_ids:
            self.state.marked_ids.clear()
        elif shown < self.state.marked_ids:
            # To unselect them would leave a selection of which nothing is in sight.
            self.state.marked_ids = shown
        else:
            self.state.marked_ids |= shown
        self.state.announce()
