"""What connecting to an MCP server will run, and how it went."""

from skill_studio.engine.served import served_counts
from skill_studio.services.servers import ConnectProposal
from skill_studio.sources.mcp.report import ServerReport


def announcement(proposal: ConnectProposal) -> list[str]:
    """Whose configuration it is, and what will run or be called."""
    server, world = proposal
    label = "URL" if server.url else "Command"
    lines = [
        f"Connecting to {server.name}, from {world.pretty(server.path)} ({server.scope})",
        f"  {label}: {server.target}",
    ]
    names = {"Environment": server.env, "Headers": server.headers, "Variables": server.references}
    lines += (f"  {label}: {', '.join(each)}" for label, each in names.items() if each)
    if helper := server.headers_helper:
        lines.append(f"  Not run: its {helper.setting}, {helper.shown}")
        lines.append("  The headers that it gives the agent are not sent.")
    return [line.replace("\n", "␊") for line in lines]


def connection_summary(report: ServerReport) -> str:
    """How connecting went, and what was left out that the agent would have sent."""
    outcome = f"{report.server.name} serves {served_counts(report)}."
    if report.failure:
        outcome = f"The server {report.server.name} {report.failure}."
    helper = report.server.headers_helper
    if helper is None or report.is_cancelled:
        return outcome
    return (
        f"{outcome} Skill Studio does not run its {helper.setting}, so the agent may get another "
        "answer. To send the same headers, add them to the server's configured headers."
    )
