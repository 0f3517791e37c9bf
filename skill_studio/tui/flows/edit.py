"""Writing skills: the editor, and the user's own editor."""

import time
from functools import partial
from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.edits.text import open_file
from skill_studio.changes.journal.outside_edits import record_edit
from skill_studio.changes.targets import read_only_reason
from skill_studio.core.skill import Root, Skill, Tier
from skill_studio.sources.folders import Found
from skill_studio.sources.reader import Reader, real
from skill_studio.tui.editor.draft_offer import chosen_draft
from skill_studio.tui.editor.outside import run_editor
from skill_studio.tui.editor.screen import EditorScreen
from skill_studio.tui.flows.confirm import tell_of_full_trash
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job

# Nobody opens, reads and closes a file in less.
_AT_ONCE_SECONDS = 2


class EditFlows(Flows):
    async def do_edit(self) -> None:
        skill = self.one_skill()
        path = await self._editable()
        if path and not await self._resumes_draft(skill, path):
            self.app.push_screen(EditorScreen(self.state, skill, path, open_file(path)))

    async def do_edit_outside(self) -> None:
        """The editor gets the real file, so what it saves is safe whatever becomes of us."""
        skill = self.one_skill()
        path = await self._editable()
        if path is None or await self._resumes_draft(skill, path):
            return
        before = current_bytes(path)
        began = time.monotonic()
        exit_code = run_editor(self.app, self.state.world.env, path)
        is_back_at_once = time.monotonic() - began < _AT_ONCE_SECONDS
        self.state.reload()
        after = current_bytes(path)
        if exit_code:
            self.app.notify(
                f"The editor ended with status {exit_code}. Whatever it saved is kept.",
                severity="warning",
            )
        elif is_back_at_once and after == before:
            self.app.notify(
                "The editor came back at once. If it is still open, its saves will show here. "
                "To be able to undo them, make it wait, as in EDITOR='code --wait'.",
                timeout=10,
            )
        if before is not None and after is not None and after != before:
            record = partial(record_edit, self.state.world, path, before, after)
            for notice in await in_job(self.app, record):
                self.app.notify(notice, severity="warning", timeout=15)
            await tell_of_full_trash(self.app, self.state)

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
        skill = skill or self._read_skill(draft.skill, Tier.PROJECT)
        self.app.push_screen(EditorScreen(self.state, skill, draft.path, draft.opened, keeper))

    def _read_skill(self, path: Path, tier: Tier) -> Skill:
        found = Found(path.parent.name, path, real(path))
        return self.catalog.rules.scanner.read_skill(
            found, Root(tier, path.parent.parent), Reader()
        )

    async def _editable(self) -> Path | None:
        skill: Skill = self.one_skill()
        if reason := read_only_reason(self.catalog, skill):
            await self.offer_copy([skill], reason)
            return None
        return skill.path
