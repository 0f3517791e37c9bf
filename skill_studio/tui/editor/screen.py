"""Editing one of a skill's files, or a file of no skill, such as the agent's settings."""

import asyncio
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Vertical
from textual.widgets import Input, TextArea

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.present.lines import Line
from skill_studio.services.drafts import Draft, DraftKeeper
from skill_studio.services.editing import (
    editable_text,
    edited_bytes,
    is_utf8,
    open_file,
    resumed_text,
)
from skill_studio.services.skill_files import folder_of, missing_name
from skill_studio.sources.evals import EVALS_FOLDER
from skill_studio.sources.reader import read_bytes
from skill_studio.tui import bars
from skill_studio.tui.action_screen import ActionScreen
from skill_studio.tui.actions import ACTIONS, GROUPS, bindings
from skill_studio.tui.dialogs.dialog import TextDialog
from skill_studio.tui.dialogs.help import editor_help_lines
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.editor.files import FileFlows, FileTree
from skill_studio.tui.editor.find import FindBar
from skill_studio.tui.editor.partial_repaint import PartialRepaintBanner
from skill_studio.tui.editor.preview import LivePreview, Typed
from skill_studio.tui.editor.text import SkillText, cursor_help
from skill_studio.tui.editor.trigger_panel import TriggerPanel
from skill_studio.tui.editor.unsaved import before_ending, chosen_draft, save_file
from skill_studio.tui.jobs import Job
from skill_studio.tui.paint.layout import shown
from skill_studio.tui.state import AppState
from skill_studio.tui.widgets.canvas import LinkClicked
from skill_studio.tui.widgets.panel import Panel
from skill_studio.tui.widgets.row_list import RowList

_SIDE_BY_SIDE = 100
_TITLE_MARGIN = 4
_TRIGGER_FIELDS = ("description", "when_to_use")
_NEEDING_A_SKILL = [
    ("other_file",),
    ("arguments",),
    ("ask_model_here",),
    ("improve_here",),
    ("create_missing",),
]
_UNSAVED = [
    Choice("save", "Save"),
    Choice("keep", "Keep editing"),
    Choice("drop", "Discard my changes"),
]


class EditorScreen(ActionScreen):
    """The editor. With a `keeper`, it goes on from the draft that the keeper holds."""

    BINDINGS: ClassVar[list[BindingType]] = bindings(GROUPS["Editor"], priority=True)
    AUTO_FOCUS = "#text"

    def __init__(
        self,
        state: AppState,
        skill: Skill | None,
        path: Path,
        opened: bytes,
        keeper: DraftKeeper | None = None,
        first_line: int | None = None,
    ) -> None:
        super().__init__()
        self.state = state
        self.skill = skill
        self.path = path
        self.opened = opened
        self._first_line = first_line
        self._own_file = skill.path if skill else None
        self._saved_text = editable_text(opened)
        self._keeper = keeper or DraftKeeper(state.world)
        self._keeping: Job[str] = Job(self, self._draft_kept)
        self._draft_fault = ""
        self._saving = asyncio.Lock()
        self._signals = ExitStack()
        self.text = SkillText(state.catalog.rules.parser)
        self.live = LivePreview(state, skill)
        self.status = PartialRepaintBanner(id="status")
        self.help = PartialRepaintBanner(id="field-help")
        self.keys = PartialRepaintBanner(id="keys")
        self.finder = FindBar(self.text)
        self.panel = Panel(self.text, self.finder, self.help, id="writing")
        self.files = FileTree(folder_of(skill) if skill else None)
        self.triggers = TriggerPanel(state)

    def compose(self) -> ComposeResult:
        yield self.status
        if self.state.is_simulated:
            band = PartialRepaintBanner(id="band")
            band.show(partial(bars.trial_band, self.state, has_key=False))
            yield band
        side = Vertical(self.files, self.triggers, self.live, id="side")
        side.display = self.skill is not None
        yield Container(self.panel, side, id="halves")
        yield self.keys

    def on_mount(self) -> None:
        self._show_keys()
        self.state.listeners.append(self._disk_changed)
        self._show(self.path, self.opened, self._keeper.draft)
        if self._first_line:
            self.text.go_to_line(self._first_line)
        if self.skill is None:
            self.status.show(partial(bars.status_bar, self.state, self.state.catalog))
        self._signals.enter_context(before_ending(self._write_last_draft))

    def on_unmount(self) -> None:
        self.state.listeners.remove(self._disk_changed)
        self._write_last_draft()
        self._signals.close()
        with suppress(StudioError):
            self._keeper.close()

    def on_resize(self) -> None:
        self.set_class(self.size.width >= _SIDE_BY_SIDE, "wide")
        self._arrange()

    def needs_skill(self) -> Skill:
        if self.skill is None:
            raise StudioError(f"{self.path.name} belongs to no skill.")
        return self.skill

    def performers(self) -> Iterable[object]:
        return [self, FileFlows(self), self.finder]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.skill is None and parameters in _NEEDING_A_SKILL:
            return False
        return parameters != ("replace_all",) or self.finder.display

    @on(events.DescendantFocus)
    def _focus_moved(self) -> None:
        self._show_keys()
        self._arrange()

    @property
    def _is_in_files(self) -> bool:
        return self.focused is self.files.entries

    def _show_keys(self) -> None:
        actions = GROUPS["Editor"]
        if self._is_in_files:
            actions = [*GROUPS["Editor's files"], ACTIONS["close"], ACTIONS["editor_help"]]
        if self.skill is None:
            actions = [each for each in actions if (each.id,) not in _NEEDING_A_SKILL]
        hints = [bars.hint(action.id, self.state.keymap) for action in actions]
        self.keys.show(partial(bars.key_bar, hints))

    @property
    def _is_in_tests(self) -> bool:
        return self.text.file_name.startswith(f"{EVALS_FOLDER}/")

    @property
    def _bears_on_triggers(self) -> bool:
        return self._is_in_tests or self.text.cursor_field in _TRIGGER_FIELDS

    @on(TriggerPanel.Tested)
    def _arrange(self) -> None:
        """Choose the panels to show. A narrow screen has room for one panel beside the text."""
        has_files = self.files.folder is not None
        is_testing = has_files and self._bears_on_triggers
        if self.has_class("wide"):
            self.files.display = has_files
            self.triggers.display = is_testing
            self.live.display = True
            return
        is_writing = not self._is_in_files and not self.live.has_focus_within
        self.files.display = self._is_in_files
        has_news = self.triggers.suite is not None or self._is_in_tests
        self.triggers.display = is_writing and is_testing and has_news
        self.live.display = not (self.files.display or self.triggers.display)

    async def on_link_clicked(self, message: LinkClicked) -> None:
        # The status bar's links belong to the main screen.
        action = ACTIONS.get(message.link.target)
        if message.link.kind != "action" or action is None or action.scope != "editor":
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
        self._read_files()
        self.text.open(self._name_of(path), text, is_skill_file=path == self._own_file)
        self.text.move_cursor(place)
        if not is_utf8(opened):
            self.notify(
                f"{path.name} is not UTF-8. Its other bytes show as signs and are saved as they "
                "were, but what you type is saved as UTF-8. Convert the file before you edit it.",
                severity="warning",
                timeout=15,
            )

    def _name_of(self, path: Path) -> str:
        folder = self.files.folder
        if folder and path.is_relative_to(folder):
            return path.relative_to(folder).as_posix()
        return path.name

    def _read_files(self) -> None:
        self.files.read(self._name_of(self.path))
        self.text.file_names = self.files.names

    def files_changed(self, path: Path | None) -> None:
        """Go on with the file at `path`, or with `None`, close because the skill has gone."""
        if self.is_unsaved or path == self.path:
            self._disk_changed()
        elif path:
            self._show(path, open_file(path))
        elif self.is_active:
            self.dismiss()

    def _draft(self) -> Draft | None:
        if not self.is_unsaved:
            return None
        data = edited_bytes(self.opened, self.text.text)
        return Draft(self.path, self._own_file or self.path, self.opened, data)

    def _write_draft(self) -> str:
        """Write the draft, and return why that failed, if it did."""
        try:
            self._keeper.flush()
        except StudioError as error:
            return str(error)
        return ""

    def _write_last_draft(self) -> None:
        """Write the text as it is now.

        A crash or a signal may come before the last key has been reported.
        """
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
        """Follow the file if the text is saved. Otherwise the conflict waits for the next save."""
        self._read_files()
        on_disk = read_bytes(self.path)
        if isinstance(on_disk, bytes) and on_disk != self.opened:
            is_text = b"\0" not in on_disk
            if is_text and not self.is_unsaved:
                self._show(self.path, on_disk)
        self._edited()

    @on(TextArea.Changed)
    def _edited(self) -> None:
        self._keeper.want(self._draft())
        # The key is painted first.
        self.call_after_refresh(self._keeping.run, self._write_draft)
        self._caption()
        if self.text.is_skill_file:
            self.live.follow(Typed(self.path, self.opened, self.text.cursor))
        else:
            self.live.follow(None)

    def _caption(self) -> None:
        title = shown(self.state.world.pretty(self.path))
        if self.panel.size and len(title) >= self.panel.size.width - _TITLE_MARGIN:
            title = shown(self.text.file_name)
        if not self.is_unsaved:
            self.panel.caption(title, "saved")
        elif self._draft_fault:
            self.panel.caption(title, "● unsaved, and no draft")
        else:
            self.panel.caption(title, "● unsaved")

    @on(LivePreview.Followed)
    def _followed(self) -> None:
        if latest := self.live.latest:
            self.text.mark([each for each in self.live.findings if each.path == self.path])
            self.status.show(partial(bars.status_bar, self.state, latest.effect.catalog))
            self._moved()

    @on(TextArea.SelectionChanged)
    def _moved(self) -> None:
        text = self.text
        text.suggest()
        self._show_help()
        self.live.follow_cursor(text.cursor if text.is_skill_file else None)
        if self.skill and self.live.latest and self._bears_on_triggers:
            self.triggers.follow(self.live.latest.effect.catalog, self.skill)
        self._arrange()

    @on(Input.Changed, "#sought")
    def _show_help(self) -> None:
        self.help.show(self._help)

    def missing_name(self) -> str | None:
        """The file that the cursor's line points to in vain."""
        row, _ = self.text.cursor_location
        folder = self.files.folder
        if folder is None:
            return None
        for finding in self.live.findings:
            is_here = finding.path == self.path and finding.line == row + 1
            if is_here and (name := missing_name(folder, finding)):
                return name
        return None

    def _help(self, _width: int) -> list[Line]:
        if self.finder.display:
            return self.finder.help_lines(self.state.key("replace_all"))
        return cursor_help(self.text, self.missing_name, self.state.key("create_missing"))

    async def do_save(self) -> bool:
        # A second save would take the first one's write for another program's.
        async with self._saving:
            return await self._save()

    async def _save(self) -> bool:
        text = self.text.text
        data = edited_bytes(self.opened, text)
        outcome = await save_file(self.state, self.path, self.opened, data)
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
        choice = await Menu(f"{self.path.name} has unsaved changes", _UNSAVED).ask()
        if choice == "drop":
            self._show(self.path, self.opened)
        elif choice == "save":
            await self.do_save()
        return not self.is_unsaved

    async def do_close(self) -> None:
        if self.live.has_focus_within or self._is_in_files:
            self.text.focus()
        elif self.finder.display:
            self.finder.close()
            self._show_help()
        elif await self.may_leave() and self.is_active:
            self.dismiss()

    def do_find(self) -> None:
        if self.finder.has_focus_within:
            self.finder.action_step(1)
        else:
            self.finder.open()
        self._show_help()

    def do_other_file(self) -> None:
        if self.files.folder is None:
            raise StudioError("This skill is a single file.")
        self._read_files()
        if not self.files.names:
            raise StudioError("This skill's folder is gone or empty.")
        if self._is_in_files:
            self.text.focus()
            return
        self.files.display = True
        self.set_focus(self.files.entries)
        self.files.go_to(self.text.file_name)

    @on(RowList.Chosen)
    def _file_chosen(self) -> None:
        entry = self.files.entries.current
        if self.files.folder and entry and not entry.is_folder:
            self.attempt(partial(self.open, self.files.folder / entry.name))

    async def open(self, path: Path) -> None:
        self.text.focus()
        if path == self.path or not await self.may_leave():
            return
        keeper = await chosen_draft(self.state, path)
        if keeper and keeper.draft:
            self._keeper.want(None)
            self._keeper.close()
            self._keeper = keeper
            self._show(path, keeper.draft.opened, keeper.draft)
        else:
            self._show(path, open_file(path))

    async def do_ask_model_here(self) -> None:
        from skill_studio.tui.flows.live import LiveFlows

        if self.is_unsaved:
            raise StudioError("Save first: the model is asked about the skill as it is on disk.")
        await LiveFlows(self.state).ask_model(self.needs_skill())

    async def do_improve_here(self) -> None:
        """Put a better description in the text, as one edit that is not yet saved."""
        from skill_studio.tui.flows.improve import ImproveFlows

        skill = self.needs_skill()
        await self.open(self._own_file or self.path)
        if self.path != self._own_file:
            return
        data = edited_bytes(self.opened, self.text.text)
        result = await ImproveFlows(self.state).accepted(skill, data)
        if result is None:
            return
        if edited_bytes(self.opened, self.text.text) != data:
            raise StudioError(f"{self.path.name} has changed meanwhile, so it was left as it is.")
        self.text.change_to(resumed_text(self.opened, result.plan.drafts[self.path]))
        self.text.go_to_line(result.target.skill.header.line_of("description") or 1)
        self.notify(f"The description is in the text. {self.state.key('save')} saves it.")

    def do_arguments(self) -> None:
        if self.live.has_focus_within:
            self.text.focus()
        else:
            self.live.display = True
            self.set_focus(self.live.arguments.input)

    def do_editor_help(self) -> None:
        self.app.push_screen(TextDialog("Help", partial(editor_help_lines, self.state.keymap)))
