"""Editing one of a skill's files."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.widgets import TextArea

from skill_studio.changes.editing import editable_text, edited_bytes, open_file
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.sources.folders import supporting_files
from skill_studio.sources.reader import read_bytes
from skill_studio.tui import bars
from skill_studio.tui.actions import GROUPS, bindings
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.editor.live import LivePreview
from skill_studio.tui.editor.saving import save_file
from skill_studio.tui.editor.text import SkillText
from skill_studio.tui.paint.findings import SEVERITY_STYLES
from skill_studio.tui.paint.lines import Line, line, shown
from skill_studio.tui.performing import PerformingScreen
from skill_studio.tui.studio import Studio
from skill_studio.tui.widgets.banner import Banner
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.panel import Panel

_SIDE_BY_SIDE = 100
_UNSAVED = [
    Choice("save", "Save"),
    Choice("keep", "Keep editing"),
    Choice("drop", "Discard my changes"),
]


class EditorScreen(PerformingScreen):
    BINDINGS: ClassVar[list[BindingType]] = bindings(GROUPS["Editor"], priority=True)
    AUTO_FOCUS = "#text"

    def __init__(
        self, studio: Studio, skill: Skill, path: Path, opened: bytes, unsaved: bytes | None = None
    ) -> None:
        super().__init__()
        self.studio, self.skill, self.path, self.opened = studio, skill, path, opened
        self._saved_text, self._first_text = (
            editable_text(opened),
            editable_text(opened if unsaved is None else unsaved),
        )
        self.text, self.live = SkillText(), LivePreview(studio, skill)
        self.status, self.help, self.keys = (
            Banner(id="status"),
            Banner(id="field-help"),
            Banner(id="keys"),
        )
        self.panel = Panel(self.text, self.help, id="writing")

    def compose(self) -> ComposeResult:
        yield self.status
        yield Container(self.panel, self.live, id="halves")
        yield self.keys

    def on_mount(self) -> None:
        self.keys.show(partial(bars.key_bar, GROUPS["Editor"], self.studio.keymap))
        self.studio.listeners.append(self._disk_changed)
        self._load(self._first_text)

    def on_unmount(self) -> None:
        self.studio.listeners.remove(self._disk_changed)

    def on_resize(self) -> None:
        self.set_class(self.size.width >= _SIDE_BY_SIDE, "wide")

    async def on_link_clicked(self, message: LinkClicked) -> None:
        # The status bar's links belong to the main screen.
        if message.link.removeprefix("do:") not in {action.id for action in GROUPS["Editor"]}:
            message.prevent_default()

    @property
    def is_unsaved(self) -> bool:
        return self.text.text != self._saved_text

    def _load(self, text: str) -> None:
        self.text.open(self.path.name, text, is_skill_file=self.path == self.skill.path)

    def _open(self, path: Path) -> None:
        place = self.text.cursor_location if path == self.path else (0, 0)
        self.opened, self.path = open_file(path), path
        self._saved_text = editable_text(self.opened)
        self._load(self._saved_text)
        self.text.move_cursor(place)

    def _disk_changed(self) -> None:
        """Text with no unsaved changes follows the file. Otherwise the conflict waits for the save."""
        on_disk = read_bytes(self.path)
        if (
            isinstance(on_disk, bytes)
            and on_disk != self.opened
            and b"\0" not in on_disk
            and not self.is_unsaved
        ):
            self._open(self.path)
        self._edited()

    @on(TextArea.Changed)
    def _edited(self) -> None:
        title = shown(self.studio.world.pretty(self.path))
        title = (
            title
            if len(title) < self.panel.size.width - 4 or not self.panel.size
            else shown(self.path.name)
        )
        self.panel.caption(title, "● unsaved" if self.is_unsaved else "saved")
        self.live.follow(
            (self.path, self.opened, self.text.text) if self.text.is_skill_file else None
        )

    @on(LivePreview.Followed)
    def _followed(self) -> None:
        if outlook := self.live.outlook:
            self.text.mark([each for each in outlook.findings if each.path == self.path])
            self.status.show(partial(bars.status_bar, self.studio, outlook.catalog))
            self._moved()

    @on(TextArea.SelectionChanged)
    def _moved(self) -> None:
        self.text.suggest()
        self.help.show(self._help)

    def _help(self, _width: int) -> list[Line]:
        field, finding = self.text.field, self.text.findings.get(self.text.cursor_location[0])
        about = line((f"{field.key} " if field.help else "", "primary"), (field.help, "muted"))
        if field.candidates:
            return [
                about,
                line(
                    ("tab ", "key"),
                    ("  ".join(each.removesuffix(": ") for each in field.candidates), "accent"),
                ),
            ]
        return (
            [about, line((finding.advice, SEVERITY_STYLES[finding.severity]))]
            if finding
            else [about]
        )

    async def do_save(self) -> bool:
        text = self.text.text
        data = edited_bytes(self.opened, text)
        outcome = await save_file(self.app, self.studio, self.path, self.opened, data)
        if outcome == "saved":
            self.opened, self._saved_text = data, text
            self._edited()
        elif outcome == "dropped":
            self._open(self.path)
        return outcome != "unsettled"

    async def may_leave(self) -> bool:
        if not self.is_unsaved:
            return True
        choice = await self.app.push_screen_wait(
            Menu(f"{self.path.name} has unsaved changes", _UNSAVED)
        )
        return choice == "drop" or (choice == "save" and await self.do_save())

    async def do_close(self) -> None:
        if self.live.has_focus_within:
            self.text.focus()
        elif await self.may_leave() and self.is_active:
            self.dismiss()

    async def do_other_file(self) -> None:
        if (folder := self.skill.folder) is None:
            raise StudioError("This skill is a single file.")
        choices = [Choice(folder / name, name) for name in supporting_files(folder)]
        path = await self.app.push_screen_wait(Menu("Edit", choices, self.path))
        if path and path != self.path and await self.may_leave():
            self._open(path)

    def do_arguments(self) -> None:
        (self.text if self.live.has_focus_within else self.live.arguments.input).focus()
