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
