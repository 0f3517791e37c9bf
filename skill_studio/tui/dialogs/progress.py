"""Slow work that shows its progress, and that Esc stops."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from textual.widget import Widget

from skill_studio.core.progress import ProgressStatus, ProgressTracker
from skill_studio.present.lines import bar, line
from skill_studio.tui.dialogs.dialog import Dialog
from skill_studio.tui.jobs import in_job
from skill_studio.tui.paint.layout import fitted
from skill_studio.tui.widgets.canvas import Banner

T = TypeVar("T")


class _ProgressDialog(Dialog[None]):
    leaving = "stop"

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.progress = ProgressTracker(lambda status: self.call_later(self._show, status))
        self._banner = Banner(id="progress")
        self._show(ProgressStatus("Starting…"))

    def contents(self) -> Iterable[Widget]:
        yield self._banner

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


async def with_progress(title: str, work: Callable[[ProgressTracker], T]) -> T:
    dialog = _ProgressDialog(title)
    await dialog.app.push_screen(dialog)
    try:
        return await in_job(work, dialog.progress)
    finally:
        dialog.progress.cancel()
        dialog.answer(None)
