"""One past request, explained, with the keys that act on it."""

from collections.abc import Iterable, Mapping, Sequence

from textual import events
from textual.widget import Widget

from skill_studio.present.lines import Line
from skill_studio.tui.actions import ACTIONS
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.widgets.page import Page

_WORDS = {"fix": "remedies", "should_trigger": "keep as test", "should_not_trigger": "should not"}


class RequestDialog(Dialog[str]):
    """Its answer is the id of an action."""

    def __init__(
        self, title: str, lines: Sequence[Line], keymap: Mapping[str, str], *, has_actions: bool
    ) -> None:
        super().__init__(title)
        offered = _WORDS if has_actions else {}
        keys = {each: keymap.get(each, ACTIONS[each].keys).split(",") for each in offered}
        self._actions = {key: each for each in offered for key in keys[each]}
        self.hints = tuple((keys[each][0], offered[each]) for each in offered if keys[each][0])
        self.page = Page()
        self.page.fits_content = True
        self.page.show(list(lines))

    def contents(self) -> Iterable[Widget]:
        yield self.page

    def on_key(self, event: events.Key) -> None:
        if event.key in self._actions:
            event.stop()
            self.answer(self._actions[event.key])
