"""What every view has."""

from textual.containers import Vertical
from textual.widget import Widget

from skill_studio.present.lines import Hyperlink
from skill_studio.tui.state import AppState
from skill_studio.tui.widgets.canvas import LinkClicked


class View(Vertical):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self.state = state

    def show(self) -> None:
        """Bring the view up to date. Called only while it is the current one."""
        raise NotImplementedError

    def show_selected(self) -> None:
        """Bring the view up to date when only the tree's cursor has moved."""
        self.show()

    @property
    def entry_point(self) -> Widget | None:
        """Where the focus goes on entering the view."""
        return next(
            (each for each in self.query(Widget) if each.focusable and each.region.area), None
        )

    def follow(self, link: Hyperlink) -> None:
        """Do what a click on the link would."""
        self.post_message(LinkClicked(link))
