"""Connecting on request: fetch everything, disconnect, and hand back a report without secrets."""

import os
import re
from collections.abc import Mapping
from threading import Condition, Event

from skill_studio.core.command_lines import hidden_parts
from skill_studio.core.secrets import is_secret_name, redact_text, scrubber, secrets_in
from skill_studio.core.text import one_line
from skill_studio.sources.mcp.report import Limits, Report, ServedPrompt, ServedSkill
from skill_studio.sources.servers import Server
from skill_studio.sources.world import World

_LONGEST_MESSAGE = 400
_running: list[Event] = []
_changed = Condition()


def connect(
    server: Server, world: World, cancel: Event | None = None, limits: Limits | None = None
) -> Report:
    """Blocks, so the app calls it from a worker thread. A server's faults are in the report, and never raised."""
    cancel = cancel or Event()
    with _changed:
        _running.append(cancel)
    try:
        return _connect(server, world, cancel, limits)
    finally:
        with _changed:
            _running.remove(cancel)
            _changed.notify_all()


def cancel_all(wait_seconds: float = 5) -> None:
    """Cancel every connection under way, and wait until their processes are gone."""
    with _changed:
        for cancel in _running:
            cancel.set()
        _changed.wait_for(lambda: not _running, wait_seconds)


def _connect(server: Server, world: World, cancel: Event, limits: Limits | None) -> Report:
    from skill_studio.sources.mcp.session import fetch_report
    from skill_studio.sources.mcp.transports import Line

    environment = {"HOME": str(world.home), **world.env, **server.variables, **server.added_env}
    limits, filled = limits or _limits(environment), server.expanded(world.env)
    if cancel.is_set():
        return Report.cancelled(server)
    report = fetch_report(Line(filled, environment, world.cwd, limits.size), limits, cancel)
    report = _without_secrets(report._replace(server=server), filled, environment)
    if (
        report.failure
        and not report.is_cancelled
        and (unset := [name for name in filled.references if name in server.references])
    ):
        return report._replace(failure=f"{report.failure} (not set: {', '.join(unset)})")
    return report


def _limits(environment: Mapping[str, str]) -> Limits:
    milliseconds = environment.get("MCP_TIMEOUT", "")
    return (
        Limits(int(milliseconds) / 1000)
        if re.fullmatch(r"[1-9][0-9]{0,8}", milliseconds)
        else Limits()
    )


def _without_secrets(report: Report, filled: Server, environment: Mapping[str, str]) -> Report:
    """An error loses every configured value. A skill loses only the secret ones, or `MODE=production` would mar it."""
    used = [(name, environment[name]) for name in report.server.references if name in environment]
    used = [(name, value) for name, value in used if not os.path.isdir(value)]
    configured = [*filled.env.items(), *filled.headers.items(), *used]
    secrets = [value for name, value in (*environment.items(), *configured) if is_secret_name(name)]
    secrets += secrets_in(filled.command) + secrets_in(
        [filled.url, *(value for _, value in configured)]
    )
    text = scrubber(secrets, shortest=8)
    arguments = hidden_parts(filled.command)
    known = scrubber([*secrets, *arguments, *(value for _, value in configured)], shortest=4)

    def message(said: str) -> str:
        # Known values go before the cut, which keeps a huge message cheap but could split one.
        said = one_line(redact_text(known(said)[: 10 * _LONGEST_MESSAGE])).rstrip(".")
        return said if len(said) <= _LONGEST_MESSAGE else said[:_LONGEST_MESSAGE] + "…"

    def skill(each: ServedSkill) -> ServedSkill:
        content = text(each.content.decode(errors="surrogateescape")).encode(
            errors="surrogateescape"
        )
        return ServedSkill(
            text(each.name), each.uri, content, tuple(map(text, each.files)), message(each.fault)
        )

    def prompt(each: ServedPrompt) -> ServedPrompt:
        names, required = tuple(map(text, each.arguments)), tuple(map(text, each.required))
        return ServedPrompt(
            text(each.name), text(each.description), names, required, each.text and text(each.text)
        )

    skills = {text(each.uri): skill(each)._replace(uri=text(each.uri)) for each in report.skills}
    prompts = {text(each.name): prompt(each) for each in report.prompts}
    return report._replace(
        skills=tuple(skills.values()),
        prompts=tuple(prompts.values()),
        failure=message(report.failure),
    )
