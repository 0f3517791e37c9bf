"""Running the actions of the table on a screen."""

from collections.abc import Callable, Iterable
from inspect import isawaitable

from textual.screen import Screen

from skill_studio.tui.jobs import in_action, warning_of_failure
from skill_studio.tui.widgets.canvas import LinkClicked


class ActionScreen(Screen[None]):
    def performers(self) -> Iterable[object]:
        """The objects whose `do_…` methods perform actions, in the order that they are asked."""
        return [self]

    async def may_leave(self) -> bool:
        """Whether the screen may close, once the user has been asked about what would be lost."""
        return True

    async def action_perform(self, action_id: str) -> None:
        name = f"do_{action_id}"
        performer = next(each for each in self.performers() if hasattr(each, name))
        self.attempt(getattr(performer, name))

    def attempt(self, method: Callable[[], object]) -> None:
        """Run an action, and say why if it fails. One that has to wait goes on as a worker."""
        with warning_of_failure(self):
            outcome = method()
            if isawaitable(outcome):
                in_action(self, outcome)

    async def on_link_clicked(self, message: LinkClicked) -> None:
        if message.link.kind == "action":
            await self.action_perform(message.link.target)
