"""Connecting to an MCP server, once the user has seen what will run."""

from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Tier
from skill_studio.engine.served import connection_summary
from skill_studio.present.lines import line
from skill_studio.present.servers import announcement
from skill_studio.services.servers import prepare
from skill_studio.tui.dialogs.menu import Choice, Menu
from skill_studio.tui.dialogs.text import TextDialog
from skill_studio.tui.flows.flow import Flows
from skill_studio.tui.jobs import in_job


class ConnectFlows(Flows):
    async def do_connect(self) -> None:
        name = await self._server_name()
        if name is None:
            return
        [proposal] = prepare(self.catalog, [name])
        server = proposal.server
        lines = [line(text, hang=4) for text in announcement(proposal)]
        if not await self.app.push_screen_wait(
            TextDialog(f"Connect to {server.name}?", lambda _width: lines, "connect")
        ):
            return
        # The settings may have changed while the question was open.
        if prepare(self.catalog, [name])[0].server != server:
            raise StudioError(f"The configuration of {server.name} has changed. Connect again.")
        self.app.notify(f"Connecting to {server.name}…", timeout=2)
        report = await in_job(self.app, proposal.connect)
        self.state.extras = self.state.extras.with_report(report)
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
        return await self.app.push_screen_wait(Menu("Connect to", choices))
