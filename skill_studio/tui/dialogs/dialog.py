"""The frame that every dialog shares, and the plainest dialog: something to read."""

from collections.abc import Iterable
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.keys import format_key
from textual.screen import ModalScreen
from textual.widget import Widget

from skill_studio.present.lines import Hyperlink, Run, line
from skill_studio.tui.paint.layout import shown
from skill_studio.tui.widgets.canvas import Banner, LinkClicked, Painter
from skill_studio.tui.widgets.page import Page

T = TypeVar("T")
_KEY_LABELS = {"escape": "esc", "down": "↓", "pagedown": "pgdn", "enter": "enter"}
TICKED: Run = ("[✓] ", "ok", Hyperlink("key", "space"))
UNTICKED: Run = ("[ ] ", "muted", Hyperlink("key", "space"))


class Dialog(ModalScreen[T | None]):
    """A framed question. Esc always leaves, with no answer."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave")]
    hints: tuple[tuple[str, str], ...] = ()
    leaving = "close"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def contents(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        keys = Banner(id="hints")
        runs: list[Run] = []
        for key, word in (*self.hints, ("escape", self.leaving)):
            link = Hyperlink("key", key)
            runs += [
                (_KEY_LABELS.get(key) or format_key(key), "key", link),
                (f" {word}   ", "muted", link),
            ]
        keys.show([line(*runs)])
        frame = Vertical(*self.contents(), keys, classes="frame")
        frame.border_title = Content(shown(self._title))
        yield frame

    async def ask(self) -> T | None:
        """Open the dialog, and wait for its answer."""
        return await self.app.push_screen_wait(self)

    def answer(self, value: T | None) -> None:
        if self.is_active:
            self.dismiss(value)

    def action_leave(self) -> None:
        self.answer(None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_leave()

    def on_link_clicked(self, message: LinkClicked) -> None:
        message.stop()
        # A key that this screen sent itself would stop here, short of the bindings.
        self.app.call_later(self.app.simulate_key, message.link.target)


class TextDialog(Dialog[bool]):
    """Something to read. If it is also to be agreed to, `agree` names what Enter does."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,y", "agree"),
        Binding("q,n,question_mark", "leave"),
    ]

    def __init__(self, title: str, painter: Painter, agree: str = "") -> None:
        super().__init__(title)
        self.hints = (("enter", agree),) if agree else ()
        self.leaving = "cancel" if agree else "close"
        self.page = Page()
        self.page.fits_content = True
        self.page.show(painter)

    def contents(self) -> Iterable[Widget]:
        yield self.page

    def action_agree(self) -> None:
        self.answer(True)
