"""A skill's files in the editor: their small tree, and the keys that change them."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType

from skill_studio.changes.plan import Move, Plan
from skill_studio.core.errors import StudioError
from skill_studio.present.lines import Line, to_action
from skill_studio.services.skill_files import (
    add_file_plan,
    existing_path,
    free_path,
    own_folder,
    remove_file_plan,
    rename_file_plan,
)
from skill_studio.services.triggers import TESTS_FILE
from skill_studio.services.undo import redo_plan, undo_plan
from skill_studio.sources.folders import supporting_files
from skill_studio.tui.actions import GROUPS, bindings
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.flow import carry_out
from skill_studio.tui.jobs import in_job
from skill_studio.tui.paint.layout import spread
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.panel import Panel
from skill_studio.tui.widgets.row_list import RowList

if TYPE_CHECKING:
    from skill_studio.tui.editor.screen import EditorScreen

_TALLEST = 8
_KINDS = [
    Choice("references/", "Reference", "Markdown that the model reads when it needs to"),
    Choice("scripts/", "Script", "with the run bit"),
    Choice(TESTS_FILE, "Trigger tests", "requests that should, or should not, reach the skill"),
    Choice("", "Other file"),
]
_MENDING = [
    Choice(True, "Mend the links", "see the edits first"),
    Choice(False, "Leave them", "rename only"),
]


class FileRow(NamedTuple):
    name: str
    """Its path from the skill's folder."""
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


class FileFlows:
    def __init__(self, editor: "EditorScreen") -> None:
        self.editor = editor

    @property
    def _folder(self) -> Path:
        return own_folder(self.editor.state.on_disk, self.editor.needs_skill())

    @property
    def _chosen(self) -> str:
        entry = self.editor.files.entries.current
        if entry is None:
            raise StudioError("This skill's folder is gone or empty.")
        return entry.name

    async def do_add_file(self) -> None:
        folder = self._folder
        start = await Menu("Add", _KINDS).ask()
        if start is None:
            return
        name = await self._ask_name("Add", start)
        if name and await self._carry_out(partial(add_file_plan, folder, name)):
            if not self.editor.is_unsaved:
                await self.editor.open(folder / name)
                self.editor.text.move_cursor(self.editor.text.document.end)
            self.editor.files.go_to(name)

    async def do_create_missing(self) -> None:
        name = self.editor.missing_name()
        if name is None:
            raise StudioError("The cursor is not on a line that points to a missing file.")
        await self._carry_out(partial(add_file_plan, self._folder, name))

    async def do_rename_file(self) -> None:
        folder = self._folder
        name = self._chosen
        existing_path(folder, name)
        new_name = await self._ask_name(f"Rename {name}", name, folder / name)
        # Links are mended in what is on disk, so unsaved text is settled first.
        if not new_name or not await self.editor.may_leave():
            return
        planning = partial(rename_file_plan, folder, name, new_name)
        mend: bool | None = False
        if linking := (await in_job(planning)).drafts:
            names = ", ".join(path.relative_to(folder).as_posix() for path in linking)
            menu = Menu("Links", _MENDING, about=[f"The new name breaks links in {names}."])
            mend = await menu.ask()
        if mend is not None and await self._carry_out(partial(planning, mend=mend)):
            self.editor.files.go_to(new_name)

    async def do_remove_file(self) -> None:
        folder = self._folder
        name = self._chosen
        takes_open_file = self.editor.path.is_relative_to(existing_path(folder, name))
        if not takes_open_file or await self.editor.may_leave():
            await self._carry_out(partial(remove_file_plan, folder, name))

    async def do_undo_file(self) -> None:
        if await self.editor.may_leave():
            await self._carry_out(partial(undo_plan, self.editor.state.world))

    async def do_redo_file(self) -> None:
        if await self.editor.may_leave():
            await self._carry_out(partial(redo_plan, self.editor.state.world))

    async def _ask_name(self, title: str, start: str, renamed: Path | None = None) -> str:
        folder = self._folder

        def check(answers: list[str]) -> None:
            free_path(folder, answers[0], renamed)

        answers = await Form(title, [Question("Path", start)], check).ask()
        return answers[0] if answers else ""

    async def _carry_out(self, make_plan: Callable[[], Plan]) -> bool:
        editor = self.editor
        plan = await carry_out(editor.state, make_plan, self._key)
        if plan:
            editor.files_changed(self._place_after(plan))
        return plan is not None

    def _key(self, way_back: str) -> str:
        key = self.editor.state.key("undo_file" if way_back == "undo" else "redo_file")
        return f"In the files, {key}"

    def _place_after(self, plan: Plan) -> Path | None:
        """Where the open file is now, or else the skill's own, unless that has gone too."""
        editor = self.editor
        path = editor.path
        for step in plan.operations:
            if isinstance(step, Move) and path.is_relative_to(step.source):
                path = step.path / path.relative_to(step.source)
        folder = editor.files.folder
        if folder and path.is_relative_to(folder) and path.is_file():
            return path
        own = editor.needs_skill().path
        return own if own and own.is_file() else None
