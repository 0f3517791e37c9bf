"""Running the actions of the table on a screen."""

from collections.abc import Awaitable, Callable, Iterable
from inspect import isawaitable

from textual.screen import Screen

from skill_studio.core.errors import StudioError, sentence
from skill_studio.tui.widgets.canvas import LinkClicked


class ActionScreen(Screen[None]):
    def performers(self) -> Iterable[object]:
        """The objects whose `do_…` methods perform actions, in the order that they are asked."""
        return [self]

    async def may_leave(self) -> bool:
        """Ask about anything that would be lost."""
        return True

    async def action_perform(self, action_id: str) -> None:
        name = f"do_{action_id}"
        performer = next(each for each in self.performers() if hasattr(each, name))
        self.attempt(getattr(performer, name))

    def attempt(self, method: Callable[[], object]) -> None:
        """An action that fails says why. One that waits for a dialog goes on as a worker."""
        try:
            outcome = method()
        except (StudioError, OSError) as error:
            self.notify(sentence(error), severity="warning")
            return
        if isawaitable(outcome):
            self.run_worker(self._finish(outcome), group="action")

    async def _finish(self, action: Awaitable[object]) -> None:
        try:
            await action
        except (StudioError, OSError) as error:
            self.notify(sentence(error), severity="warning")

    async def on_link_clicked(self, message: LinkClicked) -> None:
        if message.link.kind == "action":
            await self.action_perform(message.link.target)
