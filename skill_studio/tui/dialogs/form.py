"""A few questions, checked as they are answered."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from textual import on
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from skill_studio.core.errors import StudioError
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.paint.lines import Run, line
from skill_studio.tui.widgets.banner import Banner
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.field import Field
from skill_studio.tui.widgets.page import Page

Check = Callable[[list[str]], str | None]
"""Raises `StudioError` for answers that cannot be used, and returns a warning for those that can."""
_LABEL_WIDTH = 12


class Question(NamedTuple):
    label: str
    value: str = ""
    placeholder: str = ""
    options: Sequence[str] = ()
    notes: Mapping[str, str] = {}
    """A line about each option."""


class _Options(Banner, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,h", "step(-1)"),
        Binding("right,l,space", "step(1)"),
    ]

    class Changed(Message):
        pass

    def __init__(self, question: Question) -> None:
        super().__init__()
        self.question, self.value = (
            question,
            question.value if question.value in question.options else question.options[0],
        )
        self.styles.height = 2 if question.notes else 1
        self.on_focus()

    def on_focus(self) -> None:
        chosen = "chip" if self.has_focus else "bold on-primary"
        runs: list[Run] = [
            (f" {each} ", f"{chosen if each == self.value else 'muted'}@{each}")
            for each in self.question.options
        ]
        note = line(" " * (_LABEL_WIDTH + 2), (self.question.notes.get(self.value, ""), "muted"))
        self.show(
            lambda _width: [line((f"{self.question.label:<{_LABEL_WIDTH}} ", "title"), *runs), note]
        )

    def watch_has_focus(self, _has_focus: bool) -> None:
        self.on_focus()

    def action_step(self, by: int) -> None:
        options = self.question.options
        self._choose(options[(options.index(self.value) + by) % len(options)])

    def on_link_clicked(self, message: LinkClicked) -> None:
        message.stop()
        self._choose(message.link)

    def _choose(self, value: str) -> None:
        self.value = value
        self.on_focus()
        self.post_message(self.Changed())


class Form(Dialog[list[str]]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", priority=True),
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
    ]

    def __init__(
        self, title: str, questions: Sequence[Question], check: Check = lambda _answers: None
    ) -> None:
        super().__init__(title)
        self.hints = (("enter", "go on"), *([("tab", "next field")] if len(questions) > 1 else []))
        self._check = check
        self._remark = Page(id="remark")
        self._remark.can_focus = False
        self._fields = [
            _Options(each)
            if each.options
            else Field(
                f"{each.label:<{_LABEL_WIDTH}}",
                each.placeholder,
                id=f"answer-{at}",
                value=each.value,
            )
            for at, each in enumerate(questions)
        ]

    def contents(self) -> Iterable[Widget]:
        return [*self._fields, self._remark]

    @on(Input.Changed)
    @on(_Options.Changed)
    def _changed(self) -> None:
        if self._fields[0].value:
            self._checked()

    def _checked(self) -> list[str] | None:
        answers = [field.value.strip() for field in self._fields]
        try:
            remark, style = self._check(answers) or "", "warn"
        except StudioError as error:
            remark, style = str(error), "bad"
        self._remark.show(lambda _width: [line((remark, style))])
        return None if style == "bad" else answers

    def action_submit(self) -> None:
        if answers := self._checked():
            self.answer(answers)
