"""Writing skills: a new one, the editor, and the user's own editor."""

import os
import shlex
import subprocess
from functools import partial
from pathlib import Path

from textual.app import SuspendNotSupported

from skill_studio.changes.creating import TEMPLATES, new_plan
from skill_studio.changes.editing import open_file, scratch_copy
from skill_studio.changes.names import check_name
from skill_studio.changes.targets import read_only_reason
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import SKILL_FILE, Root, Skill, Tier
from skill_studio.sources.folders import Found
from skill_studio.sources.reader import Reader, real
from skill_studio.tui.changing.changer import Changer
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.editor.saving import save_file
from skill_studio.tui.editor.screen import EditorScreen


class Editing(Changer):
    async def do_new(self) -> None:
        summaries = {name: each.summary for name, each in TEMPLATES.items()}
        questions = [
            Question("Name", placeholder="release-notes"),
            Question("Description", placeholder="What it does. Use when…"),
            self.tier_question,
            Question("Template", options=tuple(TEMPLATES), notes=summaries),
        ]
        answers = await self.app.push_screen_wait(Form("New skill", questions, self._check_new))
        if not answers:
            return
        name, description, tier, template = answers[0], answers[1], Tier(answers[2]), answers[3]
        if plan := await self.carry_out(
            partial(new_plan, self.catalog, name, tier, description, template)
        ):
            self.follow(tier, name)
            path = plan.operations[0].path / SKILL_FILE
            skill = self.catalog.rules.read_skill(
                Found(name, path, real(path)), Root(tier, path.parents[1]), Reader()
            )
            self.app.push_screen(EditorScreen(self.studio, skill, path, open_file(path)))

    def _check_new(self, answers: list[str]) -> str:
        error, warnings = check_name(self.catalog, answers[0], Tier(answers[2]))
        if error:
            raise StudioError(error)
        return " ".join(warnings)

    async def do_edit(self) -> None:
        if path := await self._editable():
            self.app.push_screen(EditorScreen(self.studio, self.one_skill(), path, open_file(path)))

    async def do_edit_outside(self) -> None:
        """The editor gets a copy, so that its save is a change like any other, and can be undone."""
        skill, path = self.one_skill(), await self._editable()
        if path is None:
            return
        opened = open_file(path)
        with scratch_copy(path, opened) as copy:
            self._run_editor(copy)
            data = copy.read_bytes() if copy.is_file() else opened
        outcome = "unsettled"
        try:
            outcome = (
                await save_file(self.app, self.studio, path, opened, data)
                if data != opened
                else "dropped"
            )
        finally:
            if outcome == "unsettled":
                self.app.push_screen(EditorScreen(self.studio, skill, path, opened, unsaved=data))

    async def _editable(self) -> Path | None:
        skill: Skill = self.one_skill()
        if reason := read_only_reason(self.catalog, skill):
            await self.offer_copy([skill], reason)
            return None
        return skill.path

    def _run_editor(self, path: Path) -> None:
        env, is_windows = self.studio.world.env, os.name == "nt"
        editor = env.get("VISUAL") or env.get("EDITOR") or ("notepad" if is_windows else "vi")
        failure: Exception | None = None
        try:
            with self.app.suspend():
                # An error must not pass through `suspend`, or the app would stay suspended.
                try:
                    subprocess.run(
                        [
                            *(
                                word.strip('"')
                                for word in shlex.split(editor, posix=not is_windows)
                            ),
                            str(path),
                        ]
                    )
                except (OSError, ValueError) as error:
                    failure = error
        except SuspendNotSupported as error:
            failure = error
        if failure:
            raise StudioError(
                f"{editor} cannot be started: {failure}. Set EDITOR to your editor's command."
            )
