"""Finding a place by its words, its line number or its finding, and replacing text."""

import re
from bisect import bisect_left
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input
from textual.widgets.text_area import Location, Selection

from skill_studio.core.errors import StudioError
from skill_studio.core.text import plural
from skill_studio.present.lines import Line, Run, line
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.editor.text import SkillText
from skill_studio.tui.widgets.field import LabelledInput

_MOST_DIGITS = 9


class FindBar(Vertical):
    DEFAULT_CSS = "FindBar { height: 2; display: none; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)"),
        Binding("up", "step(-1)"),
        Binding("tab,shift+tab", "other_field"),
    ]

    def __init__(self, text: SkillText) -> None:
        super().__init__()
        self.text = text
        self.sought = LabelledInput("find   ", "capitals count once you type one", id="sought")
        self.replacement = LabelledInput("replace", id="replacement")

    def compose(self) -> ComposeResult:
        yield from (self.sought, self.replacement)

    def open(self) -> None:
        selected = self.text.selected_text
        if selected and "\n" not in selected:
            self.sought.set_quietly(selected)
        self.display = True
        self.sought.input.focus()
        self.sought.input.select_all()
        self._seek()

    def close(self) -> None:
        self.display = False
        self.text.show_matches(None)
        self.text.focus()

    def help_lines(self, replace_all_key: str) -> list[Line]:
        hints = {"↓↑": "next", "tab": "field", "enter": "replace one", replace_all_key: "all"}
        runs: list[Run] = []
        for key, word in hints.items():
            runs += [(key, "key"), (f" {word}  ", "muted")]
        return [line((self._tally(), "accent")), line(*runs)]

    def _tally(self) -> str:
        if not self.sought.value:
            return ""
        matches = self._matches()
        if self.text.selection in matches:
            return f"{matches.index(self.text.selection) + 1:,} of {len(matches):,}"
        return plural(len(matches), "match", "matches")

    def _matches(self) -> list[Selection]:
        pattern = self.text.sought
        if pattern is None:
            return []
        return [
            Selection((row, found.start()), (row, found.end()))
            for row, text in enumerate(self.text.document.lines)
            for found in pattern.finditer(text)
        ]

    @on(Input.Changed, "#sought")
    def _seek(self) -> None:
        words = self.sought.value
        flags = re.IGNORECASE if words == words.lower() else re.NOFLAG
        self.text.show_matches(re.compile(re.escape(words), flags) if words else None)
        self._select(min(self.text.selection))

    def _select(self, place: Location, shift: int = 0) -> None:
        """Select the first match from `place` on, around the end if need be."""
        if matches := self._matches():
            at = bisect_left(matches, place, key=lambda match: match.start)
            self.text.selection = matches[(at + shift) % len(matches)]

    def action_step(self, by: int) -> None:
        if by > 0:
            self._select(max(self.text.selection))
        else:
            self._select(min(self.text.selection), shift=-1)

    def action_other_field(self) -> None:
        field = self.replacement if self.sought.input.has_focus else self.sought
        field.input.focus()

    @on(Input.Submitted, "#sought")
    def _next(self) -> None:
        self.action_step(1)

    @on(Input.Submitted, "#replacement")
    def _replace_one(self) -> None:
        if self.text.selection in self._matches():
            self._replace(self.replacement.value, *self.text.selection)
        self.action_step(1)

    def do_replace_all(self) -> None:
        matches = self._matches()
        if self.text.sought is None or not matches:
            raise StudioError("Nothing matches, so nothing was replaced.")
        start = matches[0].start
        end = matches[-1].end
        kept = self.text.sought.split(self.text.get_text_range(start, end))
        if self._replace(self.replacement.value.join(kept), start, end):
            self.text.move_cursor(start)
            self.close()
            count = plural(len(matches), "match", "matches")
            self.notify(f"Replaced {count}. ctrl+z takes it back.")

    def _replace(self, new: str, start: Location, end: Location) -> bool:
        """Replace a stretch as one step of undo. False if the file would be too large."""
        if not self.text.has_room(new, self.text.get_text_range(start, end), "replaced"):
            return False
        self.text.history.checkpoint()
        self.text.replace(new, start, end, maintain_selection_offset=False)
        self.text.history.checkpoint()
        return True

    async def do_go_to_line(self) -> None:
        last = self.text.document.line_count

        def check(answers: list[str]) -> None:
            if not answers[0].isdecimal() or len(answers[0]) > _MOST_DIGITS:
                raise StudioError(f"Give a number from 1 to {last}.")

        form = Form("Go to line", [Question("Line", placeholder=f"1 to {last}")], check)
        if answers := await form.ask():
            self.close()
            self.text.go_to_line(int(answers[0]))

    def do_next_finding(self) -> None:
        rows = sorted(self.text.findings)
        if not rows:
            raise StudioError("No line of this file has a problem or a hint.")
        here, _ = self.text.cursor_location
        row = next((row for row in rows if row > here), rows[0])
        column = self.text.findings[row].column - 1
        self.close()
        self.text.go_to_line(row + 1, column)
