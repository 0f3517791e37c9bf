"""Installing, updating and packing."""

from functools import partial

from skill_studio.changes.install.plan import install_plan, taken
from skill_studio.changes.install.update import find_updates, update_plan
from skill_studio.changes.publish.pack import pack_plan
from skill_studio.changes.reviews import update_reviews
from skill_studio.core.errors import StudioError
from skill_studio.core.phrases import short_name_list
from skill_studio.core.skill import Tier
from skill_studio.diagnosis.review.report import review
from skill_studio.present.review import reviews_lines
from skill_studio.sources.origins.address import parse_address
from skill_studio.sources.origins.candidates import fetch
from skill_studio.sources.provenance import provenance
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.install_picker import InstallPicker
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job

_SOURCE_QUESTIONS = [
    Question("Source", placeholder="a folder, a zip, a git URL or owner/repo"),
    Question("Ref", placeholder="a branch, tag or commit; optional"),
    Question("Sub-folder", placeholder="optional"),
    Question("Zip names", placeholder="their encoding, such as gbk; optional"),
]


class InstallFlows(Flows):
    async def do_install(self) -> None:
        world = self.state.world

        def check(answers: list[str]) -> None:
            parse_address(world, *answers[:-1])

        form = Form("Install", [*_SOURCE_QUESTIONS, self.tier_question], check)
        answers = await self.app.push_screen_wait(form)
        if not answers:
            return
        address = parse_address(world, *answers[:-1])
        tier = Tier(answers[-1])
        fetched = await with_progress(
            self.app,
            f"Reading {address.name}",
            partial(fetch, world, address, self.catalog.rules.parser),
        )
        picked = await self.app.push_screen_wait(InstallPicker(self.catalog, fetched, tier))
        if not picked:
            return
        in_the_way = ", ".join(each.name for each in taken(self.catalog, picked, tier))
        if in_the_way:
            choices = [
                Choice(False, "Cancel"),
                Choice(True, "Replace", "what is there now goes to the trash"),
            ]
            menu = Menu("Already there", choices, about=[in_the_way])
            if not await self.app.push_screen_wait(menu):
                return
        make_plan = partial(
            install_plan, self.catalog, fetched, picked, tier, replace=bool(in_the_way)
        )
        # The picker showed only the skills that the cursor visited.
        reviews = ((each.name, review(self.catalog, each)) for each in picked)
        lead = await in_job(self.app, partial(reviews_lines, reviews))
        if await self.carry_out(make_plan, lead):
            self.follow(tier, picked[0].name)

    async def do_update(self) -> None:
        """The chosen skills if we installed them, and else all that we did."""
        ours = []
        for skill in self.state.chosen:
            origin = provenance(self.state.world, skill)
            if origin and origin.is_ours:
                ours.append(skill)
        updates = await with_progress(
            self.app, "Looking for updates", partial(find_updates, self.catalog, ours)
        )
        overwrite: bool | None = False
        conflicts = [each for each in updates if each.status == "conflict"]
        if conflicts:
            edited = [f"{each.name}: {short_name_list(each.merge.conflicts)}" for each in conflicts]
            choices = [
                Choice(False, "Keep my edits", "leave these as they are"),
                Choice(True, "Take the source's", "shows the diff first"),
            ]
            overwrite = await self.app.push_screen_wait(
                Menu("Changed both here and at the source", choices, about=edited)
            )
        if overwrite is not None:
            reviews = await in_job(self.app, partial(update_reviews, self.catalog, updates))
            lead = reviews_lines((each.name, found) for each, found in reviews.items())
            make_plan = partial(update_plan, self.state.world, updates, overwrite=overwrite)
            await self.carry_out(make_plan, lead)

    async def do_pack(self) -> None:
        if (folder := self.one_skill().folder) is None:
            raise StudioError("Only a skill with a folder of its own can be packed.")
        world = self.state.world
        question = Question("File", f"{folder.name}.zip")
        if answers := await self.app.push_screen_wait(Form(f"Pack {folder.name}", [question])):
            await self.carry_out(partial(pack_plan, world, folder, world.path(answers[0])))
