"""A frame with a title above and a note below."""

from textual.containers import Vertical
from textual.content import Content


class Panel(Vertical):
    _captions = ("", "")

    def caption(self, title: str, note: str = "") -> None:
        # Setting even the same text would repaint all that is inside.
        if (title, note) != self._captions:
            self._captions = title, note
            self.border_title = Content(title)
            self.border_subtitle = Content(note) if note else None

    def on_descendant_focus(self) -> None:
        self._mark_focus()

    def on_descendant_blur(self) -> None:
        self._mark_focus()

    def _mark_focus(self) -> None:
        # With `:focus-within`, Textual would restyle all that is inside, hidden views too.
        if self.has_focus_within != self.has_class("focused"):
            self.set_class(self.has_focus_within, "focused", update=False)
            self.app.stylesheet.update_nodes([self])
