"""Giving the app's terminal to the user's own editor."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from skill_studio.core.errors import StudioError
from skill_studio.sources.processes.editor import run_editor


def edit_outside(app: App[Any], env: Mapping[str, str], path: Path, line: int | None) -> int:
    """Give the terminal to the editor until it ends, and return its exit code."""
    try:
        return run_editor(env, path, _suspended(app), line)
    except SuspendNotSupported as error:
        raise StudioError(f"The editor cannot be started: {error}.") from None


@contextmanager
def _suspended(app: App[Any]) -> Iterator[None]:
    suspension = app.suspend()
    suspension.__enter__()
    try:
        yield
    finally:
        # An error must not pass through `suspend`, or the app would stay suspended.
        suspension.__exit__(None, None, None)
