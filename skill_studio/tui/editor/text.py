"""The text area: colours, findings marked on their lines, and completion of fields."""

from collections.abc import Hashable, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.cache import LRUCache
from textual.document._document import Location
from textual.document._document_navigator import DocumentNavigator
from textual.geometry import Offset
from textual.strip import Strip
from textual.widgets import TextArea

from skill_studio.core import limits
from skill_studio.core.field_help import FieldHelp, field_help
from skill_studio.core.parser import Parser
from skill_studio.diagnosis.finding import Finding
from skill_studio.tui.editor.document import ExactDocument, Rows
from skill_studio.tui.paint import highlight
from skill_studio.tui.paint.findings import SEVERITY_STYLES
from skill_studio.tui.paint.ink import ink_of


class SkillText(TextArea):
    def __init__(self, parser: Parser) -> None:
        self._parser = parser
        self.file_name = ""
        self.is_skill_file = False
        self.field = FieldHelp()
        self.findings: dict[int, Finding] = {}
        self._kinds: list[str] | None = None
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

    def _set_document(self, text: str, language: str | None) -> None:
        document = ExactDocument(text)
        self.document = document
        self.wrapped_document = Rows(document.shown, tab_width=self.indent_width)
        self.navigator = DocumentNavigator(self.wrapped_document)
        self.move_cursor((0, 0))
        self._rewrap_and_refresh_virtual_size()

    def get_cursor_line_end_location(self) -> Location:
        """Of the line: a row that breaks between two characters has no place after its last."""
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
        """A click to the right of a row lands after its last character, unless that is a space."""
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
        kept = len(self.text.encode()) - len(self.selected_text.encode())
        if kept + len(event.text.encode()) > limits.SKILL_BYTES:
            event.prevent_default().stop()
            self.notify(
                f"Nothing was pasted: the file would pass {limits.SKILL_BYTES:,} bytes.",
                severity="warning",
            )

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

    def render_line(self, y: int) -> Strip:
        """A text area paints every row anew on every key. Those off the cursor are kept here."""
        offset = self.scroll_offset + Offset(0, y)
        row, column = self.wrapped_document.offset_to_location(offset)
        (first, _), (last, _) = sorted(self.selection)
        if first <= row <= last or offset.y >= self.virtual_size.height:
            return super().render_line(y)
        key = (
            row,
            column,
            self.document.get_line(row),
            self._language(row),
            tuple(self.wrapped_document.get_offsets(row)),
            self.wrap_width,
            self.gutter_width,
        )
        if key not in self._strips:
            self._strips[key] = super().render_line(y)
        return self._strips[key]

    def _language(self, row: int) -> str:
        if self._kinds is None or len(self._kinds) != self.document.line_count:
            self._kinds = highlight.file_languages(
                self.file_name, self.document.lines, self._parser
            )
        return self._kinds[row]

    def get_line(self, line_index: int) -> Text:
        source = self.document.get_line(line_index)
        ink = ink_of(self.app)
        text = Text(self.wrapped_document.document[line_index], end="", no_wrap=True)
        for start, end, style in highlight.stretches(source, self._language(line_index)):
            text.stylize(ink.style(style), start, end)
        if finding := self.findings.get(line_index):
            style = SEVERITY_STYLES[finding.severity]
            start = finding.column - 1
            end = start + finding.width if finding.width else len(text)
            text.stylize(ink.style(f"{style} on-{style} underline"), start, end)
        return text

    def update_suggestion(self) -> None:
        self._kinds = None
        self.suggest()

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
        # On an empty line the arrow key should still move on.
        self.suggestion = self.field.completion if self.field.typed else ""

    def on_key(self, event: events.Key) -> None:
        if event.key == "tab" and self.field.completion:
            event.prevent_default().stop()
            self.insert(self.field.completion)
