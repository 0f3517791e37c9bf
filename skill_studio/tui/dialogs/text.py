"""Something to read, and perhaps to agree to."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widget import Widget

from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.widgets.canvas import Painter
from skill_studio.tui.widgets.page import Page


class TextDialog(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,y", "agree"),
        Binding("q,n,question_mark", "leave"),
    ]

    def __init__(self, title: str, painter: Painter, agree: str = "") -> None:
        """`agree` names what Enter does, when there is something to agree to."""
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
