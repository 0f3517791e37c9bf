"""Connecting on request: fetch everything, disconnect, and hand back a report without secrets."""

import os
import re
from collections.abc import Callable, Mapping
from threading import Event

from skill_studio.core.secrets import (
    hidden_parts,
    is_secret_name,
    redact_text,
    scrubber,
    secrets_in,
)
from skill_studio.core.text import one_line
from skill_studio.sources.mcp.report import (
    Limits,
    ServedPrompt,
    ServedSkill,
    ServerReport,
)
from skill_studio.sources.servers import Server
from skill_studio.sources.world import World

_LONGEST_MESSAGE = 400
_LONGEST_REDACTED = 4_000
_MILLISECONDS = re.compile(r"[1-9][0-9]{0,8}")


def connect(
    server: Server,
    world: World,
    cancel: Event | None = None,
    limits: Limits | None = None,
) -> ServerReport:
    """What the server serves, with its faults reported and never raised. It blocks."""
    from skill_studio.sources.mcp.session import fetch_report
    from skill_studio.sources.mcp.transports import Connection

    cancel = cancel or Event()
    environment = {"HOME": str(world.home), **world.env, **server.variables, **server.added_env}
    limits = limits or _limits(environment)
    filled = server.expanded(world.env)
    if cancel.is_set():
        return ServerReport.cancelled(server)
    report = fetch_report(Connection(filled, environment, world.cwd, limits.size), limits, cancel)
    report = _without_secrets(report._replace(server=server), filled, environment)
    unset = [name for name in filled.references if name in server.references]
    if unset and report.failure and not report.is_cancelled:
        return report._replace(failure=f"{report.failure} (not set: {', '.join(unset)})")
    return report


def _limits(environment: Mapping[str, str]) -> Limits:
    milliseconds = environment.get("MCP_TIMEOUT", "")
    if not _MILLISECONDS.fullmatch(milliseconds):
        return Limits()
    return Limits(seconds=int(milliseconds) / 1000)


def _without_secrets(
    report: ServerReport, filled: Server, environment: Mapping[str, str]
) -> ServerReport:
    """The report without secrets.

    An error loses every configured value. A skill loses only the secret ones,
    or `MODE=production` would mar it.
    """
    used = [(name, environment[name]) for name in report.server.references if name in environment]
    used = [(name, value) for name, value in used if not os.path.isdir(value)]
    configured = [*filled.env.items(), *filled.headers.items(), *used]
    secrets = [value for name, value in (*environment.items(), *configured) if is_secret_name(name)]
    values = [value for _, value in configured]
    secrets += secrets_in(filled.command)
    secrets += secrets_in([filled.url, *values])
    scrub = scrubber(secrets, shortest=8)
    scrub_known = scrubber([*secrets, *hidden_parts(filled.command), *values], shortest=4)

    def message(said: str) -> str:
        # Known values go before the cut, which keeps a huge message cheap but could split one.
        said = scrub_known(said)[:_LONGEST_REDACTED]
        said = one_line(redact_text(said)).rstrip(".")
        if len(said) > _LONGEST_MESSAGE:
            return said[:_LONGEST_MESSAGE] + "…"
        return said

    skills = {}
    for skill in report.skills:
        scrubbed = _scrubbed_skill(skill, scrub)
        skills[scrubbed.uri] = scrubbed._replace(fault=message(skill.fault))
    prompts = {scrub(each.name): _scrubbed_prompt(each, scrub) for each in report.prompts}
    return report._replace(
        skills=tuple(skills.values()),
        prompts=tuple(prompts.values()),
        failure=message(report.failure),
    )


def _scrubbed_skill(skill: ServedSkill, scrub: Callable[[str], str]) -> ServedSkill:
    text = scrub(skill.content.decode(errors="surrogateescape"))
    return ServedSkill(
        name=scrub(skill.name),
        uri=scrub(skill.uri),
        content=text.encode(errors="surrogateescape"),
        files=tuple(map(scrub, skill.files)),
    )


def _scrubbed_prompt(prompt: ServedPrompt, scrub: Callable[[str], str]) -> ServedPrompt:
    return ServedPrompt(
        name=scrub(prompt.name),
        description=scrub(prompt.description),
        arguments=tuple(map(scrub, prompt.arguments)),
        required=tuple(map(scrub, prompt.required)),
        text=prompt.text and scrub(prompt.text),
    )
