"""The text area: colours, findings marked on their lines, and completion of fields."""

from collections.abc import Hashable, Sequence

from rich.text import Text
from textual import events
from textual.cache import LRUCache
from textual.geometry import Offset
from textual.strip import Strip
from textual.widgets import TextArea

from skill_studio.core.field_help import FieldHelp, field_help
from skill_studio.core.text import visible
from skill_studio.diagnosis.finding import Finding
from skill_studio.tui.paint import highlight
from skill_studio.tui.paint.findings import SEVERITY_STYLES
from skill_studio.tui.paint.ink import ink_of


class SkillText(TextArea):
    def __init__(self) -> None:
        self.file_name, self.is_skill_file = "", False
        self.field = FieldHelp()
        self.findings: dict[int, Finding] = {}
        self._kinds: list[str] | None = None
        self._strips: LRUCache[Hashable, Strip] = LRUCache(300)
        super().__init__(show_line_numbers=True, tab_behavior="indent", id="text")
        self.cursor_blink, self.match_cursor_bracket, self.indent_width = False, False, 2

    def open(self, name: str, text: str, *, is_skill_file: bool) -> None:
        self.file_name, self.is_skill_file, self.findings = name, is_skill_file, {}
        self._strips.clear()
        self.load_text(text)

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
        """A text area paints every row anew on every key. Those away from the cursor are kept here."""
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
            self.wrap_width,
            self.gutter_width,
        )
        if key not in self._strips:
            self._strips[key] = super().render_line(y)
        return self._strips[key]

    def _language(self, row: int) -> str:
        if self._kinds is None or len(self._kinds) != self.document.line_count:
            self._kinds = highlight.file_languages(self.file_name, self.document.lines)
        return self._kinds[row]

    def get_line(self, line_index: int) -> Text:
        source, ink = self.document.get_line(line_index), ink_of(self.app)
        # One sign for each hidden character, so that columns stay where the cursor expects them.
        text = Text(
            source if source.isprintable() else "".join(map(_sign, source)), end="", no_wrap=True
        )
        for start, end, style in highlight.stretches(source, self._language(line_index)):
            text.stylize(ink.style(style), start, end)
        if finding := self.findings.get(line_index):
            style, start = SEVERITY_STYLES[finding.severity], finding.column - 1
            text.stylize(
                ink.style(f"{style} on-{style} underline"),
                start,
                start + finding.width if finding.width else None,
            )
        return text

    def update_suggestion(self) -> None:
        self._kinds = None
        self.suggest()

    def suggest(self) -> None:
        (row, column), lines = self.cursor_location, self.document.lines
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


def _sign(char: str) -> str:
    picture = visible(char)
    return picture if len(picture) == 1 else "·"
