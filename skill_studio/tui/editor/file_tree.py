"""A skill's files, as a small tree."""

import os
from pathlib import Path, PurePosixPath
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType

from skill_studio.present.lines import Line, to_action
from skill_studio.sources.folders import supporting_files
from skill_studio.tui.actions import GROUPS, bindings
from skill_studio.tui.paint.layout import spread
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.panel import Panel
from skill_studio.tui.widgets.row_list import RowList

_TALLEST = 8


class FileRow(NamedTuple):
    name: str
    """From the skill's folder."""
    is_folder: bool = False
    is_runnable: bool = False


class FileTree(Panel):
    BORDER_TITLE = "Files"
    BINDINGS: ClassVar[list[BindingType]] = bindings(GROUPS["Editor's files"])

    def __init__(self, folder: Path | None) -> None:
        super().__init__()
        self.folder = folder
        self.names: list[str] = []
        self.entries: RowList[FileRow] = RowList(self._paint, lambda entry: entry.name, id="files")
        self.entries.rests = False
        self._open_name = ""

    def compose(self) -> ComposeResult:
        yield self.entries

    def action_perform(self, action_id: str) -> None:
        self.post_message(LinkClicked(to_action(action_id)))

    def read(self, open_name: str) -> None:
        if self.folder is None:
            return
        self.names = supporting_files(self.folder)
        entries = _entries(self.folder, self.names)
        if entries != self.entries.rows or open_name != self._open_name:
            self._open_name = open_name
            self.entries.show(entries)
            self.entries.styles.height = max(min(len(entries), _TALLEST), 1)

    def go_to(self, name: str) -> None:
        self.entries.move_to(self.entries.index_of(name) or 0)

    def _paint(self, entry: FileRow, width: int) -> Line:
        path = PurePosixPath(entry.name)
        indent = "  " * (len(path.parts) - 1)
        if entry.is_folder:
            return spread([f" {indent}", (f"▾ {path.name}/", "primary")], [], width)
        label = (f"  {path.name}", "")
        if entry.name == self._open_name:
            label = (f"● {path.name}", "accent bold")
        note = "runnable " if entry.is_runnable else ""
        return spread([f" {indent}", label], [(note, "muted")], width)


def _entries(folder: Path, names: list[str]) -> list[FileRow]:
    entries: dict[str, FileRow] = {}
    for name in names:
        for parent in reversed(PurePosixPath(name).parents[:-1]):
            entries.setdefault(str(parent), FileRow(str(parent), is_folder=True))
        # Windows says that every file can be run.
        is_runnable = os.name != "nt" and os.access(folder / name, os.X_OK)
        entries[name] = FileRow(name, is_runnable=is_runnable)
    return list(entries.values())
