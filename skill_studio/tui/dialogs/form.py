"""A few questions, checked as they are answered."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from textual import on
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from skill_studio.core.errors import StudioError
from skill_studio.present.lines import Hyperlink, Run, line
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.widgets.canvas import Banner, LinkClicked
from skill_studio.tui.widgets.field import LabelledInput
from skill_studio.tui.widgets.page import Page

Check = Callable[[list[str]], str | None]
"""Raises `StudioError` for answers that cannot be used, and may return a warning for the rest."""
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
        self.question = question
        self.value = question.options[0]
        if question.value in question.options:
            self.value = question.value
        self.styles.height = 2 if question.notes else 1
        self._repaint()

    def _repaint(self) -> None:
        chosen = "chip" if self.has_focus else "bold on-primary"
        runs: list[Run] = [(f"{self.question.label:<{_LABEL_WIDTH}} ", "title")]
        for option in self.question.options:
            style = chosen if option == self.value else "muted"
            runs.append((f" {option} ", style, Hyperlink("option", option)))
        note = line(" " * (_LABEL_WIDTH + 2), (self.question.notes.get(self.value, ""), "muted"))
        self.show([line(*runs), note])

    def watch_has_focus(self, _has_focus: bool) -> None:
        self._repaint()

    def action_step(self, by: int) -> None:
        options = self.question.options
        self._choose(options[(options.index(self.value) + by) % len(options)])

    def on_link_clicked(self, message: LinkClicked) -> None:
        message.stop()
        self._choose(message.link.target)

    def _choose(self, value: str) -> None:
        self.value = value
        self._repaint()
        self.post_message(self.Changed())


def _field(question: Question, number: int) -> _Options | LabelledInput:
    if question.options:
        return _Options(question)
    label = question.label.ljust(_LABEL_WIDTH)
    return LabelledInput(label, question.placeholder, id=f"answer-{number}", value=question.value)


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
        self.hints = (("enter", "go on"),)
        if len(questions) > 1:
            self.hints += (("tab", "next field"),)
        self._check = check
        self._remark = Page(id="remark", can_focus=False)
        self._fields = [_field(question, at) for at, question in enumerate(questions)]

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
            warning = self._check(answers)
        except StudioError as error:
            self._remark.show([line((str(error), "bad"))])
            return None
        self._remark.show([line((warning or "", "warn"))])
        return answers

    def action_submit(self) -> None:
        if answers := self._checked():
            self.answer(answers)
