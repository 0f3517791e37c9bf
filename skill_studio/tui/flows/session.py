"""Changing what the app shows, and no file: the project, a server's skills, the agent's answer."""

import os
from pathlib import Path

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Tier
from skill_studio.engine.projects import other_projects, project_name
from skill_studio.engine.served import connection_summary
from skill_studio.present.lines import line, warning_lines
from skill_studio.present.servers import announcement
from skill_studio.services.servers import prepare
from skill_studio.tui.dialogs.dialog import TextDialog
from skill_studio.tui.dialogs.form import Form, Question
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.dialogs.progress import with_progress
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job


class SessionFlows(Flows):
    async def do_project(self) -> None:
        world = self.state.world
        folders = await in_job(other_projects, self.catalog)
        choices = [Choice[Path | str](each, project_name(world.home, each)) for each in folders]
        choices.append(Choice(world.cwd, project_name(world.home, world.cwd), "open now"))
        choices.append(Choice("typed", "Another folder…"))
        chosen = await Menu("Project", choices).ask()
        if isinstance(chosen, str):
            chosen = await self._typed_folder()
        if chosen and chosen != world.cwd:
            self.state.switch_project(chosen)

    async def _typed_folder(self) -> Path | None:
        question = Question("Folder", placeholder="~/code/shop")
        answers = await Form("Project", [question], self._check_folder).ask()
        return self.state.world.path(answers[0]).resolve() if answers else None

    def _check_folder(self, answers: list[str]) -> None:
        world = self.state.world
        folder = world.path(answers[0])
        if not os.path.isdir(folder):
            raise StudioError(f"{answers[0]} is not a folder.")
        if world.is_demo and not folder.resolve().is_relative_to(world.home):
            raise StudioError("The demo stays inside its own home folder.")

    async def do_connect(self) -> None:
        """Connect to an MCP server, once the user has seen what will run."""
        name = await self._server_name()
        if name is None:
            return
        [proposal] = prepare(self.catalog, [name])
        server = proposal.server
        lines = [line(text, hang=4) for text in announcement(proposal)]
        if not await TextDialog(f"Connect to {server.name}?", lines, "connect").ask():
            return
        # The settings may have changed while the question was open.
        if prepare(self.catalog, [name])[0].server != server:
            raise StudioError(f"The configuration of {server.name} has changed. Connect again.")
        self.app.notify(f"Connecting to {server.name}…", timeout=2)
        report = await in_job(proposal.connect)
        self.state.inputs = self.state.inputs.with_report(report)
        self.state.wanted_id = server.id
        self.state.reload()
        said = connection_summary(report)
        self.app.notify(said, severity="warning" if report.failure else "information")

    async def _server_name(self) -> str | None:
        if (skill := self.state.selected) and skill.tier is Tier.MCP:
            return skill.root.group
        servers = {server.name: server for server in reversed(self.catalog.survey.servers)}
        if not servers:
            raise StudioError(f"No MCP server is configured for {self.catalog.rules.title}.")
        choices = [Choice(name, name, server.target) for name, server in sorted(servers.items())]
        return await Menu("Connect to", choices).ask()

    async def do_verify(self) -> None:
        # Other keys load this class too, and need none of these.
        from skill_studio.present.verify import observation_lines
        from skill_studio.services import verify

        proposal = verify.prepare(await in_job(self.state.without_trials))
        title = proposal.title
        if proposal.hazards:
            warnings = warning_lines(proposal.hazards, style="")
            if not await TextDialog(f"Start {title} all the same?", warnings, "start").ask():
                return
        observation = await with_progress(f"Verify with {title}", proposal.observe)
        if not observation.holds_for(await in_job(self.state.without_trials)):
            raise StudioError(f"Files changed while {title} was answering. Verify again.")
        self.state.observed(observation)
        self.app.push_screen(TextDialog("Verify", observation_lines(observation)))
