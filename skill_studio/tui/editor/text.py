"""The text area: colours, findings marked on their lines, and completion."""

import re
from collections.abc import Callable, Hashable, Sequence
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.cache import LRUCache
from textual.expand_tabs import expand_text_tabs_from_widths
from textual.strip import Strip
from textual.widgets import TextArea
from textual.widgets.text_area import DocumentNavigator, Edit, EditResult, Location

from skill_studio.core import limits
from skill_studio.core.field_help import FieldHelp, field_help
from skill_studio.core.markdown import fence_of
from skill_studio.core.parser import Parser
from skill_studio.diagnosis.finding import Finding
from skill_studio.present.findings import SEVERITY_STYLES
from skill_studio.present.lines import Line, line, to_action
from skill_studio.services.skill_files import path_help
from skill_studio.tui.editor.document import ExactDocument, WrappedRows
from skill_studio.tui.editor.new_line import new_line
from skill_studio.tui.editor.partial_repaint import PartialRepaintMixin
from skill_studio.tui.paint import highlight
from skill_studio.tui.paint.ink import ink_of
from skill_studio.tui.textual_patches import OpenTextAreaMixin

_LONG_LINE = 2_000
_DASHES_OR_BREAK = re.compile(r"---|[\r\n]")
_FIELD = re.compile(r"([\w-]+):")


class Cursor(NamedTuple):
    lines: Sequence[str]
    body_start: int
    row: int
    language: str


class SkillText(PartialRepaintMixin, OpenTextAreaMixin, TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+home", "cursor_text_start"),
        Binding("ctrl+end", "cursor_text_end"),
        Binding("ctrl+shift+home", "cursor_text_start(True)"),
        Binding("ctrl+shift+end", "cursor_text_end(True)"),
    ]
    wrapped_document: WrappedRows

    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self.file_name = ""
        self.is_skill_file = False
        self.file_names: Sequence[str] = ()
        """The names of all the skill's files. Like `file_name`, they start from its folder."""
        self.sought: re.Pattern[str] | None = None
        self.field = FieldHelp()
        self.findings: dict[int, Finding] = {}
        self._kinds: list[str] | None = None
        self._keeps_kinds = False
        self._strips: LRUCache[Hashable, Strip] = LRUCache(300)
        super().__init__(show_line_numbers=True, tab_behavior="indent", id="text")
        self.cursor_blink = False
        self.match_cursor_bracket = False
        self.indent_width = 2

    def open(self, name: str, text: str, *, is_skill_file: bool) -> None:
        self.file_name = name
        self.is_skill_file = is_skill_file
        self.findings = {}
        self._strips.clear()
        self.load_text(text)

    def change_to(self, text: str) -> None:
        """Make this the text, by one edit that undo takes back."""
        self.history.checkpoint()
        self.replace(text, (0, 0), self.document.end)

    def go_to_line(self, number: int, column: int = 0) -> None:
        """Put the cursor on a line, and in the middle of the screen once the text is laid out."""
        row = min(max(number, 1), self.document.line_count) - 1
        self.move_cursor(self.clamp_visitable((row, column)))
        self.call_after_refresh(self.scroll_cursor_visible, center=True)

    def action_cursor_text_start(self, select: bool = False) -> None:
        self.move_cursor((0, 0), select=select)

    def action_cursor_text_end(self, select: bool = False) -> None:
        self.move_cursor(self.document.end, select=select)

    def make_documents(self, text: str) -> None:
        document = ExactDocument(text)
        self.document = document
        self.wrapped_document = WrappedRows(document.shown, tab_width=self.indent_width)
        self.navigator = DocumentNavigator(self.wrapped_document)

    def get_cursor_line_end_location(self) -> Location:
        """The end of the whole line: a row broken between two characters has no place after it."""
        row, _ = self.cursor_location
        return row, len(self.document[row])

    def get_cursor_line_start_location(self, smart_home: bool = False) -> Location:
        row, column = self.cursor_location
        line = self.document[row]
        indent = len(line) - len(line.lstrip())
        if smart_home and (column == 0 or column > indent):
            return row, indent
        return row, 0

    def get_target_document_location(self, event: events.MouseEvent) -> Location:
        """The place of a click.

        A click to the right of a row lands after its last character, unless that is a space.
        """
        row, column = super().get_target_document_location(event)
        if column + 1 not in self.wrapped_document.get_offsets(row):
            return row, column
        last = self.wrapped_document.document[row][column]
        row_width = self.wrapped_document.location_to_offset((row, column)).x + cell_len(last)
        clicked = event.x - self.gutter.left - self.gutter_width
        if clicked >= row_width and last not in " \t":
            return row, column + 1
        return row, column

    def on_paste(self, event: events.Paste) -> None:
        if not self.has_room(event.text, self.selected_text, "pasted"):
            event.prevent_default().stop()

    def has_room(self, new: str, old: str, done: str) -> bool:
        """Whether `new` can take the place of `old`. If not, the user is told."""
        kept = len(self.text.encode()) - len(old.encode())
        if kept + len(new.encode()) <= limits.SKILL_BYTES:
            return True
        message = f"Nothing was {done}: the file would pass {limits.SKILL_BYTES:,} bytes."
        self.notify(message, severity="warning")
        return False

    def show_matches(self, sought: re.Pattern[str] | None) -> None:
        self.sought = sought
        self.notify_style_update()
        self.refresh()

    @property
    def body_start(self) -> int:
        """The first row after the frontmatter."""
        row = 1
        while row < self.document.line_count and self._language(row) == highlight.FRONTMATTER:
            row += 1
        return row + 1 if row > 1 else 0

    @property
    def cursor(self) -> Cursor:
        row = min(self.cursor_location[0], self.document.line_count - 1)
        return Cursor(self.document.lines.copy(), self.body_start, row, self._language(row))

    @property
    def cursor_field(self) -> str:
        """The frontmatter field that the cursor is in, on whichever of its lines."""
        row, _ = self.cursor_location
        while self.is_skill_file and 0 < row < self.body_start - 1:
            if key := _FIELD.match(self.document[row]):
                return key[1]
            row -= 1
        return ""

    def mark(self, findings: Sequence[Finding]) -> None:
        gravest_last = sorted(findings, key=lambda each: -each.severity.rank)
        by_row = {each.line - 1: each for each in gravest_last if each.line}
        if by_row != self.findings:
            self.findings = by_row
            self.notify_style_update()
            self.refresh()

    def notify_style_update(self) -> None:
        self._strips.clear()
        super().notify_style_update()

    def rows_now(self) -> list[Strip]:
        self.painting_theme.apply_css(self)
        return [self.render_line(y) for y in range(self.size.height)]

    def render_line(self, y: int) -> Strip:
        """One row. Textual paints each anew on every key, so those off the cursor are kept here."""
        at = self.scroll_offset.y + y
        if at >= self.wrapped_document.height:
            return super().render_line(y)
        row, start, end = self.wrapped_document.span_at(at)
        source = self.document[row]
        if len(source) > _LONG_LINE:
            return self._row_of_long_line(row, start, end)
        (first, _), (last, _) = sorted(self.selection)
        if first <= row <= last:
            return super().render_line(y)
        key = (row, start, end, source, self._language(row), self.wrap_width, self.gutter_width)
        if key not in self._strips:
            self._strips[key] = super().render_line(y)
        return self._strips[key]

    def _row_of_long_line(self, row: int, start: int, end: int) -> Strip:
        """One row, painted by itself.

        Textual would style and cut up the whole line for each of its rows.
        """
        theme = self.painting_theme
        cursor_row, cursor_column = self.cursor_location
        text = self._coloured(row, start, end)
        line = self.wrapped_document.document[row]
        if end == len(line):
            # The cursor's place after the last character.
            text.append(" ")
        line_style = theme.base_style
        gutter_style = theme.gutter_style
        if row == cursor_row:
            line_style = theme.cursor_line_style
            gutter_style = theme.cursor_line_gutter_style
            text.stylize(line_style or "")
        top, bottom = sorted(self.selection)
        selection_start = max(top, (row, start))
        selection_end = min(bottom, (row, end))
        if selection_start < selection_end:
            style = theme.selection_style or ""
            text.stylize(style, selection_start[1] - start, selection_end[1] - start)
        cursor = cursor_column - start
        if row == cursor_row and cursor >= 0 and self.draws_cursor:
            text.stylize(theme.cursor_style or "", cursor, cursor + 1)
        tab_widths = self.wrapped_document.get_tab_widths(row)[line.count("\t", 0, start) :]
        text = expand_text_tabs_from_widths(text, tab_widths[: line.count("\t", start, end)])
        number = "" if start else f"{row + 1}  "
        gutter = Segment(number.rjust(self.gutter_width), gutter_style)
        strip = Strip([gutter, *text.render(self.app.console)])
        strip = strip.extend_cell_length(self.scrollable_content_region.width, line_style)
        return strip.apply_style(theme.base_style or self.rich_style)

    def _language(self, row: int) -> str:
        if self._kinds is None or len(self._kinds) != self.document.line_count:
            self._kinds = highlight.file_languages(
                self.file_name, self.document.lines, self._parser
            )
        return self._kinds[row]

    def get_line(self, line_index: int) -> Text:
        return self._coloured(line_index, 0, len(self.document[line_index]))

    def _coloured(self, row: int, start: int, end: int) -> Text:
        """A part of a line, with its syntax colours and its finding."""
        source = self.document[row]
        stretches = list(highlight.stretches(source, self._language(row)))
        if finding := self.findings.get(row):
            role = SEVERITY_STYLES[finding.severity]
            first = finding.column - 1
            last = first + finding.width if finding.width else len(source)
            stretches.append((first, last, f"{role} on-{role} underline"))
        if self.sought:
            reach = len(self.sought.pattern)
            found = self.sought.finditer(source, max(start - reach, 0), end + reach)
            stretches += [(*each.span(), "accent on-accent bold") for each in found]
        ink = ink_of(self.app)
        text = Text(self.wrapped_document.document[row][start:end], end="", no_wrap=True)
        for first, last, style in stretches:
            if first < end and last > start:
                text.stylize(ink.style(style), max(first - start, 0), last - start)
        return text

    def update_suggestion(self) -> None:
        if not self._keeps_kinds:
            self._kinds = None
        self.suggest()

    def edit(self, edit: Edit) -> EditResult:
        """Make an edit.

        Only a fence changes what kind the other lines are, so most keys need no new look.
        """
        row, start = edit.top
        last_row, end = edit.bottom
        if row == last_row and self.body_start <= row < self.document.line_count:
            old = self.document[row]
            new = old[:start] + edit.text + old[end:]
            self._keeps_kinds = not (_divides(old) or _divides(new))
        try:
            return super().edit(edit)
        finally:
            self._keeps_kinds = False

    def suggest(self) -> None:
        row, column = self.cursor_location
        lines = self.document.lines
        self.field = FieldHelp()
        if self.is_skill_file and row < len(lines) and self._language(row) == highlight.FRONTMATTER:
            above_body = zip(lines, self._kinds or (), strict=False)
            present = {
                text.partition(":")[0]
                for text, kind in above_body
                if kind == highlight.FRONTMATTER and ":" in text
            }
            self.field = field_help(lines[row], column, present)
        elif row < len(lines) and self.file_name.lower().endswith(".md"):
            self.field = path_help(lines[row], column, self.file_name, self.file_names)
        # On an empty line the arrow key should still move on.
        self.suggestion = self.field.completion if self.field.typed else ""

    def on_key(self, event: events.Key) -> None:
        if event.key == "tab" and self.field.completion:
            event.prevent_default().stop()
            self.insert(self.field.completion)
        elif event.key == "enter" and self.selection.is_empty:
            event.prevent_default().stop()
            self._start_line()

    def _start_line(self) -> None:
        row, column = self.cursor_location
        started = new_line(self.document[row], column, self._language(row))
        if started.ends_list:
            self.replace("", (row, 0), (row, column), maintain_selection_offset=False)
        else:
            self.insert("\n" + started.opening, maintain_selection_offset=False)


def _divides(text: str) -> bool:
    """Whether the text may start or end a line, the frontmatter or a block of code."""
    return bool(_DASHES_OR_BREAK.search(text) or fence_of(text))


def cursor_help(
    text: SkillText, missing_name: Callable[[], str | None], create_key: str
) -> list[Line]:
    """The lines under the text: the field at the cursor, its completions, or its finding."""
    field = text.field
    key = f"{field.key} " if field.help else ""
    about = line((key, "primary"), (field.help, "muted"))
    if field.candidates:
        candidates = "  ".join(each.removesuffix(": ") for each in field.candidates)
        return [about, line(("tab ", "key"), (candidates, "accent"))]
    row, _ = text.cursor_location
    if finding := text.findings.get(row):
        style = SEVERITY_STYLES[finding.severity]
        if not field.help:
            about = line((finding.message, style))
        if name := missing_name():
            offer = (create_key, "key", to_action("create_missing"))
            return [about, line(offer, f" creates {name}")]
        return [about, line((finding.advice, style))]
    return [about]
