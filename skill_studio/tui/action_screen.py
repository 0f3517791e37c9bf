"""Running the actions of the table on a screen."""

from collections.abc import Callable, Iterable
from inspect import isawaitable

from textual.screen import Screen

from skill_studio.core.errors import StudioError, sentence
from skill_studio.tui.widgets.canvas import LinkClicked


class PerformingScreen(Screen[None]):
    def performers(self) -> Iterable[object]:
        """The objects whose `do_…` methods perform actions, in the order that they are asked."""
        return [self]

    async def may_leave(self) -> bool:
        """Ask about anything that would be lost."""
        return True

    async def action_perform(self, action_id: str) -> None:
        method = next(
            getattr(each, f"do_{action_id}")
            for each in self.performers()
            if hasattr(each, f"do_{action_id}")
        )
        self.attempt(method)

    def attempt(self, method: Callable[[], object]) -> None:
        """An action that cannot be done says why. One that waits for a dialog goes on as a worker."""
        try:
            outcome = method()
        except (StudioError, OSError) as error:
            self.notify(sentence(error), severity="warning")
            return
        if isawaitable(outcome):

            async def finish() -> None:
                try:
                    await outcome
                except (StudioError, OSError) as error:
                    self.notify(sentence(error), severity="warning")

            self.run_worker(finish(), group="action")

    async def on_link_clicked(self, message: LinkClicked) -> None:
        if message.link.startswith("do:"):
            await self.action_perform(message.link.removeprefix("do:"))
