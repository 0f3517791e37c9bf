"""Slow work that shows its progress, and that Esc stops."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from textual import on
from textual.app import App
from textual.message import Message
from textual.widget import Widget

from skill_studio.core.progress import ProgressStatus, ProgressTracker
from skill_studio.present.lines import bar, line
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.jobs import in_job
from skill_studio.tui.paint.layout import fitted
from skill_studio.tui.widgets.banner import Banner

T = TypeVar("T")


class _ProgressDialog(Dialog[None]):
    leaving = "stop"

    class Progressed(Message):
        def __init__(self, status: ProgressStatus) -> None:
            super().__init__()
            self.status = status

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.progress = ProgressTracker(lambda status: self.post_message(self.Progressed(status)))
        self._banner = Banner(id="progress")
        self._show(ProgressStatus("Starting…"))

    def contents(self) -> Iterable[Widget]:
        yield self._banner

    @on(Progressed)
    def _progressed(self, message: Progressed) -> None:
        self._show(message.status)

    def _show(self, status: ProgressStatus) -> None:
        self._banner.show(
            lambda width: [
                line(fitted(status.text, width)),
                line((bar(status.fraction or 0, width - 1), "primary")),
            ]
        )

    def action_leave(self) -> None:
        self.progress.cancel()
        self._show(ProgressStatus("Stopping…"))


async def with_progress(app: App[Any], title: str, work: Callable[[ProgressTracker], T]) -> T:
    dialog = _ProgressDialog(title)
    await app.push_screen(dialog)
    try:
        return await in_job(app, lambda: work(dialog.progress))
    finally:
        dialog.progress.cancel()
        dialog.answer(None)
