"""Switching to another project."""

import os
from functools import partial
from pathlib import Path

from skill_studio.core.errors import StudioError
from skill_studio.engine.projects import other_projects, project_name
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job


class ProjectFlows(Flows):
    async def do_project(self) -> None:
        world = self.state.world
        folders = await in_job(self.app, partial(other_projects, self.catalog))
        choices: list[Choice[Path | str]] = []
        for folder in folders:
            choices.append(Choice(folder, project_name(world.home, folder)))
        choices.append(Choice(world.cwd, project_name(world.home, world.cwd), "open now"))
        choices.append(Choice("typed", "Another folder…"))
        chosen = await self.app.push_screen_wait(Menu("Project", choices))
        if isinstance(chosen, str):
            chosen = await self._typed_folder()
        if chosen and chosen != world.cwd:
            self.state.switch_project(chosen)

    async def _typed_folder(self) -> Path | None:
        question = Question("Folder", placeholder="~/code/shop")
        answers = await self.app.push_screen_wait(Form("Project", [question], self._check))
        return self.state.world.path(answers[0]).resolve() if answers else None

    def _check(self, answers: list[str]) -> None:
        world = self.state.world
        folder = world.path(answers[0])
        if not os.path.isdir(folder):
            raise StudioError(f"{answers[0]} is not a folder.")
        if world.is_demo and not folder.resolve().is_relative_to(world.home):
            raise StudioError("The demo stays inside its own home folder.")
