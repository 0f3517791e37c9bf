"""What every page of the pane has."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Input

from skill_studio.present.lines import Hyperlink, to_action
from skill_studio.tui.fixables import Fixable, of_selection
from skill_studio.tui.state import AppState
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.field import LabelledInput


class View(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("left,h", "to_tree", id="fold")]
    takes_focus = True
    """Whether opening it puts the focus in it. If not, the tree is the list that it follows."""
    entry_word = "open"
    """What Enter in the tree does, for the key bar."""

    class Changed(Message):
        """Its rows, or what its keys can do, have changed."""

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
        shown = (each for each in self.query(Widget) if each.focusable)
        return next(
            (each for each in shown if all(up.display for up in each.ancestors_with_self)), None
        )

    @property
    def subject(self) -> str | None:
        """The tree's key for the row under the view's own cursor; empty if that is no skill.

        With `None`, the view has no such cursor in use, and the tree makes the selection.
        """
        return None

    @property
    def filter_field(self) -> LabelledInput | None:
        """The view's own filter, while the filter's key is to go there and not to the tree."""
        return None

    def fixable(self) -> Fixable | None:
        return of_selection(self.state)

    def hints(self) -> dict[str, str]:
        """The view's own actions that do something now, each with its word for the key bar."""
        return {}

    def has_other_fields(self, field: Input) -> bool:
        """Whether the field is one of several that the view shows."""
        shown = [each for each in self.query(Input) if each.region]
        return field in shown and len(shown) > 1

    def follow(self, link: Hyperlink) -> None:
        """Do what a click on the link would."""
        self.post_message(LinkClicked(link))

    def action_to_tree(self) -> None:
        self.follow(to_action("back"))
