"""Editing one of a skill's files."""

import asyncio
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.widgets import TextArea

from skill_studio.changes.edits.text import (
    editable_text,
    edited_bytes,
    is_utf8,
    open_file,
    resumed_text,
)
from skill_studio.changes.store.drafts import Draft, DraftKeeper
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.sources.folders import supporting_files
from skill_studio.sources.reader import read_bytes
from skill_studio.tui import bars
from skill_studio.tui.action_screen import ActionScreen
from skill_studio.tui.actions import GROUPS, bindings
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.editor.draft_offer import chosen_draft
from skill_studio.tui.editor.exit_signals import before_ending
from skill_studio.tui.editor.live import LivePreview
from skill_studio.tui.editor.save import save_file
from skill_studio.tui.editor.text import SkillText
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.findings import SEVERITY_STYLES
from skill_studio.tui.paint.lines import Line, line, shown
from skill_studio.tui.studio import Studio
from skill_studio.tui.widgets.banner import Banner
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.panel import Panel

_SIDE_BY_SIDE = 100
_TITLE_MARGIN = 4
_UNSAVED = [
    Choice("save", "Save"),
    Choice("keep", "Keep editing"),
    Choice("drop", "Discard my changes"),
]


class EditorScreen(ActionScreen):
    BINDINGS: ClassVar[list[BindingType]] = bindings(GROUPS["Editor"], priority=True)
    AUTO_FOCUS = "#text"

    def __init__(
        self,
        studio: Studio,
        skill: Skill,
        path: Path,
        opened: bytes,
        keeper: DraftKeeper | None = None,
    ) -> None:
        """With a `keeper`, the editing goes on from the draft that it holds."""
        super().__init__()
        self.studio = studio
        self.skill = skill
        self.path = path
        self.opened = opened
        self._saved_text = editable_text(opened)
        self._keeper = keeper or DraftKeeper(studio.world)
        self._keeping: Job[str] = Job(self, self._draft_kept)
        self._draft_fault = ""
        self._saving = asyncio.Lock()
        self._signals = ExitStack()
        self.text = SkillText(studio.catalog.rules.parser)
        self.live = LivePreview(studio, skill)
        self.status = Banner(id="status")
        self.help = Banner(id="field-help")
        self.keys = Banner(id="keys")
        self.panel = Panel(self.text, self.help, id="writing")

    def compose(self) -> ComposeResult:
        yield self.status
        yield Container(self.panel, self.live, id="halves")
        yield self.keys

    def on_mount(self) -> None:
        self.keys.show(partial(bars.key_bar, GROUPS["Editor"], self.studio.keymap))
        self.studio.listeners.append(self._disk_changed)
        self._show(self.path, self.opened, self._keeper.draft)
        self._signals.enter_context(before_ending(self._write_last_draft))

    def on_unmount(self) -> None:
        self.studio.listeners.remove(self._disk_changed)
        self._write_last_draft()
        self._signals.close()
        with suppress(StudioError):
            self._keeper.close()

    def on_resize(self) -> None:
        self.set_class(self.size.width >= _SIDE_BY_SIDE, "wide")

    async def on_link_clicked(self, message: LinkClicked) -> None:
        # The status bar's links belong to the main screen.
        if message.link.removeprefix("do:") not in {action.id for action in GROUPS["Editor"]}:
            message.prevent_default()

    @property
    def is_unsaved(self) -> bool:
        return self.text.text != self._saved_text

    def _show(self, path: Path, opened: bytes, draft: Draft | None = None) -> None:
        place = self.text.cursor_location if path == self.path else (0, 0)
        self.path = path
        self.opened = opened
        self._saved_text = editable_text(opened)
        text = resumed_text(opened, draft.data) if draft else self._saved_text
        self.text.open(path.name, text, is_skill_file=path == self.skill.path)
        self.text.move_cursor(place)
        if not is_utf8(opened):
            self.notify(
                f"{path.name} is not UTF-8. Its other bytes show as signs and are saved as they "
                "were, but what you type is saved as UTF-8. Convert the file before you edit it.",
                severity="warning",
                timeout=15,
            )

    def _draft(self) -> Draft | None:
        if not self.is_unsaved:
            return None
        data = edited_bytes(self.opened, self.text.text)
        return Draft(self.path, self.skill.path or self.path, self.opened, data)

    def _write_draft(self) -> str:
        """Why it failed, if it did."""
        try:
            self._keeper.flush()
        except StudioError as error:
            return str(error)
        return ""

    def _write_last_draft(self) -> None:
        """A crash or a signal may come before the last key has been reported."""
        if self.text.file_name:
            self._keeper.want(self._draft())
            self._write_draft()

    def _draft_kept(self, fault: str) -> None:
        if fault and not self._draft_fault:
            self.notify(fault, severity="warning", timeout=15)
        if fault != self._draft_fault:
            self._draft_fault = fault
            self._caption()

    def _disk_changed(self) -> None:
        """Text that is saved follows the file. Otherwise the conflict waits for the next save."""
        on_disk = read_bytes(self.path)
        if isinstance(on_disk, bytes) and on_disk != self.opened:
            is_text = b"\0" not in on_disk
            if is_text and not self.is_unsaved:
                self._show(self.path, on_disk)
        self._edited()

    @on(TextArea.Changed)
    def _edited(self) -> None:
        self._keeper.want(self._draft())
        self._keeping.run(self._write_draft)
        self._caption()
        if self.text.is_skill_file:
            self.live.follow((self.path, self.opened, self.text.text))
        else:
            self.live.follow(None)

    def _caption(self) -> None:
        title = shown(self.studio.world.pretty(self.path))
        if self.panel.size and len(title) >= self.panel.size.width - _TITLE_MARGIN:
            title = shown(self.path.name)
        if not self.is_unsaved:
            self.panel.caption(title, "saved")
        elif self._draft_fault:
            self.panel.caption(title, "● unsaved, and no draft")
        else:
            self.panel.caption(title, "● unsaved")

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
        field = self.text.field
        key = f"{field.key} " if field.help else ""
        about = line((key, "primary"), (field.help, "muted"))
        if field.candidates:
            candidates = "  ".join(each.removesuffix(": ") for each in field.candidates)
            return [about, line(("tab ", "key"), (candidates, "accent"))]
        row, _ = self.text.cursor_location
        if finding := self.text.findings.get(row):
            return [about, line((finding.advice, SEVERITY_STYLES[finding.severity]))]
        return [about]

    async def do_save(self) -> bool:
        # A second save would take the first one's write for another program's.
        async with self._saving:
            return await self._save()

    async def _save(self) -> bool:
        text = self.text.text
        data = edited_bytes(self.opened, text)
        outcome = await save_file(self.app, self.studio, self.path, self.opened, data)
        if outcome == "saved":
            self.opened = data
            self._saved_text = text
            self._edited()
        elif outcome == "dropped":
            self._show(self.path, open_file(self.path))
        return outcome != "unsettled"

    async def may_leave(self) -> bool:
        if not self.is_unsaved:
            return True
        menu = Menu(f"{self.path.name} has unsaved changes", _UNSAVED)
        choice = await self.app.push_screen_wait(menu)
        if choice == "drop":
            self._show(self.path, self.opened)
        elif choice == "save":
            await self.do_save()
        return not self.is_unsaved

    async def do_close(self) -> None:
        if self.live.has_focus_within:
            self.text.focus()
        elif await self.may_leave() and self.is_active:
            self.dismiss()

    async def do_other_file(self) -> None:
        if (folder := self.skill.folder) is None:
            raise StudioError("This skill is a single file.")
        choices = [Choice(folder / name, name) for name in supporting_files(folder)]
        if not choices:
            raise StudioError("This skill's folder is gone or empty.")
        path = await self.app.push_screen_wait(Menu("Edit", choices, self.path))
        if path is None or path == self.path or not await self.may_leave():
            return
        keeper = await chosen_draft(self.app, self.studio, path)
        if keeper and keeper.draft:
            self._keeper.want(None)
            self._keeper.close()
            self._keeper = keeper
            self._show(path, keeper.draft.opened, keeper.draft)
        else:
            self._show(path, open_file(path))

    def do_arguments(self) -> None:
        if self.live.has_focus_within:
            self.text.focus()
        else:
            self.live.arguments.input.focus()
