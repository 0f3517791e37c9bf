"""Sharing skills: a folder of them as a plugin, or one as a zip."""

from functools import partial

from skill_studio.engine.opened import shown_place
from skill_studio.present.publish import published_lines
from skill_studio.services import publish
from skill_studio.services.pack import pack_plan, packable_folder
from skill_studio.tui.dialogs.dialog import TextDialog
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job


class PublishFlows(Flows):
    async def do_publish(self) -> None:
        world = self.state.world
        top = publish.folder_to_publish(self.catalog)
        selected_id = self.state.selected_id
        answers: list[str] | None = ["", ""]
        if name := await in_job(publish.proposed_name, world, top):
            questions = [
                Question("Name", name),
                Question("Description", placeholder="What the plugin is for; optional"),
            ]
            title = f"Make {shown_place(world, top)} a plugin"
            answers = await Form(title, questions, lambda given: publish.check_name(given[0])).ask()
        if not answers:
            return
        proposal = await in_job(publish.prepare, world, top, *answers)
        if not proposal.plan.is_empty and not await self.carry_out(lambda: proposal.plan):
            return
        await TextDialog("Publish", published_lines(proposal)).ask()
        # The skill has moved to its plugin's group.
        self.state.wanted_id = selected_id
        self.state.reload()

    async def do_pack(self) -> None:
        folder = packable_folder(self.one_skill())
        world = self.state.world
        question = Question("File", f"{folder.name}.zip")
        if answers := await Form(f"Pack {folder.name}", [question]).ask():
            await self.carry_out(partial(pack_plan, world, folder, world.path(answers[0])))
