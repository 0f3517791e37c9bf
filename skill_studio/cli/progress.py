"""Showing how far a fetch has come."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from skill_studio.core.progress import ProgressStatus, ProgressTracker
from skill_studio.core.text import cells, cut_to_cells, one_line

_WIDEST = 70


@contextmanager
def progress() -> Iterator[ProgressTracker]:
    """A tracker that draws one line on a terminal, which is gone afterwards."""

    def draw(status: ProgressStatus) -> None:
        percent = "" if status.fraction is None else f" {status.fraction:.0%}"
        text = cut_to_cells(one_line(status.text + percent), _WIDEST)
        sys.stderr.write(f"\r{text}{' ' * (_WIDEST - cells(text))}\r")
        sys.stderr.flush()

    if not sys.stderr.isatty():
        yield ProgressTracker()
        return
    try:
        yield ProgressTracker(draw)
    finally:
        draw(ProgressStatus(""))
