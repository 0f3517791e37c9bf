"""A one-line input with a label in front."""

from collections.abc import Callable

from rich.highlighter import Highlighter
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.suggester import Suggester
from textual.widgets import Input, Label

from skill_studio.tui.paint.layout import fitted_name, shown, width_of

_WIDEST_LABEL = 28


class _Printable(Highlighter):
    """Shows a dot for each control character, which pasted text and file names can hold."""

    def highlight(self, text: Text) -> None:
        if not text.plain.isprintable():
            text.plain = "".join(map(_sign, text.plain))


def _sign(char: str) -> str:
    return char if shown(char) == char else "·"


class Completer(Suggester):
    def __init__(self, complete: Callable[[str], str | None]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._complete = complete

    async def get_suggestion(self, value: str) -> str | None:
        return self._complete(value)


class LabelledInput(Horizontal):
    def __init__(
        self,
        label: str,
        placeholder: str = "",
        *,
        id: str,
        value: str = "",
        suggester: Suggester | None = None,
    ) -> None:
        super().__init__()
        self._label = Label(Content(shown(label)))
        self.input = Input(
            value,
            placeholder,
            _Printable(),
            id=id,
            suggester=suggester,
            compact=True,
            select_on_focus=False,
        )
        self.input.cursor_blink = False

    def compose(self) -> ComposeResult:
        yield self._label
        yield self.input

    @property
    def value(self) -> str:
        return self.input.value

    def describe(self, label: str, placeholder: str) -> None:
        content = Content(fitted_name(label, min(width_of(label), _WIDEST_LABEL)))
        if content != self._label.content:
            self._label.update(content)
        self.input.placeholder = shown(placeholder)

    def set_quietly(self, value: str) -> None:
        with self.input.prevent(Input.Changed):
            self.input.value = value
        self.input.cursor_position = len(value)
