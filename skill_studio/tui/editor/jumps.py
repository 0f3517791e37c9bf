"""Going to a place in the text: by its words, its line number or its finding."""

from typing import TYPE_CHECKING

from skill_studio.core.errors import StudioError
from skill_studio.core.text import plural
from skill_studio.tui.dialogs.form import Form, Question

if TYPE_CHECKING:
    from skill_studio.tui.editor.screen import EditorScreen

_MOST_DIGITS = 9


class Jumps:
    def __init__(self, editor: "EditorScreen") -> None:
        self.editor = editor
        self.text = editor.text
        self.finder = editor.finder

    def do_find(self) -> None:
        if self.finder.has_focus_within:
            self.finder.action_step(1)
        else:
            self.finder.open()
        self.editor.show_help()

    def do_replace_all(self) -> None:
        if count := self.finder.replace_all():
            self.finder.close()
            self.editor.notify(
                f"Replaced {plural(count, 'match', 'matches')}. ctrl+z takes it back."
            )

    async def do_go_to_line(self) -> None:
        last = self.text.document.line_count

        def check(answers: list[str]) -> None:
            if not answers[0].isdecimal() or len(answers[0]) > _MOST_DIGITS:
                raise StudioError(f"Give a number from 1 to {last}.")

        form = Form("Go to line", [Question("Line", placeholder=f"1 to {last}")], check)
        if answers := await self.editor.app.push_screen_wait(form):
            self._go_to(min(max(int(answers[0]), 1), last) - 1, 0)

    def do_next_finding(self) -> None:
        rows = sorted(self.text.findings)
        if not rows:
            raise StudioError("No line of this file has a finding.")
        here, _ = self.text.cursor_location
        row = next((row for row in rows if row > here), rows[0])
        self._go_to(row, self.text.findings[row].column - 1)

    def _go_to(self, row: int, column: int) -> None:
        self.finder.close()
        self.text.move_cursor(self.text.clamp_visitable((row, column)), center=True)
