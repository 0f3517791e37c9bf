"""Turning a folder of skills into a plugin."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from skill_studio.agents.registry import publishing
from skill_studio.changes.publish.plugin import default_name, publication
from skill_studio.core.errors import StudioError
from skill_studio.engine.opened import shown_place
from skill_studio.present.lines import line
from skill_studio.sources.authored import top_of
from skill_studio.sources.plugins import MANIFEST
from skill_studio.sources.repository import repository_root
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.text import TextDialog
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job


class PublishFlows(Flows):
    async def do_publish(self) -> None:
        world = self.state.world
        top = self._folder()
        selected_id = self.state.selected_id
        answers: list[str] | None = ["", ""]
        if not (top / MANIFEST).exists():
            name = await in_job(self.app, partial(default_name, world, top))
            questions = [
                Question("Name", name),
                Question("Description", placeholder="What the plugin is for; optional"),
            ]
            title = f"Make {shown_place(world, top)} a plugin"
            answers = await self.app.push_screen_wait(Form(title, questions, _check))
        if not answers:
            return
        made = await in_job(self.app, partial(publication, world, top, answers[0], answers[1]))
        plan = made.plan
        if not plan.is_empty:
            if not await self.carry_out(partial(replace, plan)):
                return
            plan = replace(plan, warnings=())
        lines = [line(("! ", "warn bold"), (text, "warn"), hang=2) for text in plan.warnings]
        lines += [line(note) for note in plan.notes]
        await self.app.push_screen_wait(TextDialog("Publish", lambda _width: lines))
        # The skill has moved to its plugin's group.
        self.state.wanted_id = selected_id
        self.state.reload()

    def _folder(self) -> Path:
        """What was opened, or else the repository that the app started in."""
        world = self.state.world
        if not world.skills_dirs:
            return repository_root(world.cwd) or world.cwd
        top = top_of(world.skills_dirs[0])
        for plugin in self.catalog.survey.plugins:
            if plugin.folder in top.parents:
                return plugin.folder
        return top


def _check(answers: list[str]) -> None:
    if problem := publishing().name_problem(answers[0]):
        raise StudioError(problem)
