"""Installing and updating."""

from functools import partial

from skill_studio.core.skill import Tier
from skill_studio.present.install import install_lines
from skill_studio.present.review import incoming_lines
from skill_studio.present.update import conflict_sentences
from skill_studio.services import update
from skill_studio.services.install import InstallProposal, InstallSource
from skill_studio.sources.origins.candidates import Fetched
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
_PASSED_OVER_ADVICE = (
    "To install one, give its path as the sub-folder, or run install --skill NAME."
)


class InstallFlows(Flows):
    async def do_install(self) -> None:
        world = self.state.world

        def check(answers: list[str]) -> None:
            InstallSource.parse(world, *answers[:-1])

        form = Form("Install", [*_SOURCE_QUESTIONS, self.tier_question], check)
        answers = await self.app.push_screen_wait(form)
        if not answers:
            return
        source = InstallSource.parse(world, *answers[:-1])
        tier = Tier(answers[-1])
        read = partial(source.read, self.catalog)
        fetched = await with_progress(self.app, f"Reading {source.address.name}", read)
        await self.install_from(fetched, tier)

    async def install_from(self, fetched: Fetched, tier: Tier) -> bool:
        """Let the user pick among a source's skills; whether any were then installed."""
        picked = await self.app.push_screen_wait(InstallPicker(self.catalog, fetched, tier))
        if not picked:
            return False
        proposal = InstallProposal(self.catalog, fetched, picked, tier)
        in_the_way = ", ".join(proposal.conflicts)
        if in_the_way:
            choices = [
                Choice(False, "Cancel"),
                Choice(True, "Replace", "what is there now goes to the trash"),
            ]
            menu = Menu("Already there", choices, about=[in_the_way])
            if not await self.app.push_screen_wait(menu):
                return False
        # The picker showed only the skills that the cursor visited.
        lead = await in_job(self.app, partial(install_lines, proposal, _PASSED_OVER_ADVICE))
        if not await self.carry_out(partial(proposal.plan, replace=bool(in_the_way)), lead):
            return False
        self.follow(tier, picked[0].name)
        return True

    async def do_update(self) -> None:
        """Update the chosen skills if we installed them, and else all that we did."""
        world = self.state.world
        skills = update.installed_by_us(world, self.state.chosen)
        prepare = partial(update.prepare, self.catalog, skills)
        proposal = await with_progress(self.app, "Looking for updates", prepare)
        overwrite: bool | None = False
        if proposal.conflicts:
            choices = [
                Choice(False, "Keep my edits", "leave these as they are"),
                Choice(True, "Take the source's", "shows the diff first"),
            ]
            edited = conflict_sentences(proposal)
            overwrite = await self.app.push_screen_wait(
                Menu("Changed both here and at the source", choices, about=edited)
            )
        if overwrite is not None:
            lead = incoming_lines(proposal.incoming(with_conflicts=overwrite), world)
            await self.carry_out(partial(proposal.plan, overwrite=overwrite), lead)
