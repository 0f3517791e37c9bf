"""Writing skills: the editor, and the user's own editor."""

import time
from pathlib import Path

from skill_studio.core.skill import Root, Skill, Tier
from skill_studio.services.editing import (
    OutsideEdit,
    ReadOnlyError,
    editable_path,
    open_file,
    read_skill,
)
from skill_studio.tui.editor.outside import run_editor
from skill_studio.tui.editor.screen import EditorScreen
from skill_studio.tui.editor.unsaved import chosen_draft
from skill_studio.tui.flows.confirm import show_notices
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job

# Nobody opens, reads and closes a file in less.
_AT_ONCE_SECONDS = 2


class EditFlows(Flows):
    async def do_edit(self) -> None:
        skill = self.one_skill()
        path = await self._editable(skill)
        if path and not await self._resumes_draft(skill, path):
            self.app.push_screen(EditorScreen(self.state, skill, path, open_file(path)))

    async def do_edit_outside(self) -> None:
        """Open the real file in the user's editor, whose saves are safe whatever becomes of us."""
        skill = self.one_skill()
        path = await self._editable(skill)
        if path is None or await self._resumes_draft(skill, path):
            return
        edit = OutsideEdit(self.state.world, path)
        began = time.monotonic()
        exit_code = run_editor(self.app, self.state.world.env, path)
        is_back_at_once = time.monotonic() - began < _AT_ONCE_SECONDS
        self.state.reload()
        if exit_code:
            self.app.notify(
                f"The editor ended with status {exit_code}. Whatever it saved is kept.",
                severity="warning",
            )
        elif is_back_at_once and not edit.has_changed:
            self.app.notify(
                "The editor came back at once. If it is still open, its saves will show here. "
                "To be able to undo them, make it wait, as in EDITOR='code --wait'.",
                timeout=10,
            )
        show_notices(self.app, self.state, await in_job(self.app, edit.record))

    async def _resumes_draft(self, skill: Skill, path: Path) -> bool:
        keeper = await chosen_draft(self.app, self.state, path)
        if keeper is None or keeper.draft is None:
            return False
        self.app.push_screen(EditorScreen(self.state, skill, path, keeper.draft.opened, keeper))
        return True

    async def offer_drafts(self) -> None:
        keeper = await chosen_draft(self.app, self.state)
        if keeper is None or (draft := keeper.draft) is None:
            return
        # The draft may be of another project's skill, or of one that is gone.
        skill = self.catalog.by_id.get(str(draft.skill))
        skill = skill or read_skill(
            self.catalog, draft.skill, Root(Tier.PROJECT, draft.skill.parent.parent)
        )
        self.app.push_screen(EditorScreen(self.state, skill, draft.path, draft.opened, keeper))

    async def _editable(self, skill: Skill) -> Path | None:
        try:
            return editable_path(self.catalog, skill)
        except ReadOnlyError as error:
            await self.offer_copy(skill, str(error))
            return None
