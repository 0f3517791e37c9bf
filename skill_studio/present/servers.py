"""What connecting to an MCP server will run."""

from skill_studio.services.servers import ConnectProposal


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
