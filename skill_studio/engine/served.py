"""The MCP tier: which server a name means, and the rows for what the connected ones serve."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from skill_studio.core.cause import Cause, Reason, Rival
from skill_studio.core.errors import StudioError, UsageError
from skill_studio.core.skill import Kind, Root, Skill, State, Tier
from skill_studio.core.substitution import find_placeholders
from skill_studio.core.text import one_line, plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import RuleSet
from skill_studio.engine.survey import Survey
from skill_studio.sources.mcp.report import ServedPrompt, ServedSkill, ServerReport
from skill_studio.sources.servers import Server
from skill_studio.sources.world import World

_NO_TEXT = "(The server writes this prompt only for real arguments.)"


def with_served(rules: RuleSet, survey: Survey) -> Survey:
    """The survey with the servers' names settled, and what each serves after its row."""
    servers = {server.id: server for server in survey.servers}
    reports = {report.server.id: report for report in survey.inputs.reports}
    winners: dict[str, Server] = {}
    skills: list[Skill] = []
    for row in survey.skills:
        server = servers.get(row.id)
        report = reports.get(row.id)
        if server is None or row.state is State.OFF:
            skills.append(row)
        elif (winner := winners.setdefault(server.name, server)) is not server:
            skills.append(row.because(State.SHADOWED, _lost_to(winner, server, survey.world)))
        elif report and report.server == server:
            skills += _rows(rules, row, report)
        else:
            # A report says nothing about a server whose configuration has changed since.
            skills.append(row)
    return replace(survey, skills=tuple(skills))


def server_named(catalog: Catalog, name: str) -> Server:
    """The server that the agent starts for this name. A plugin's may go by its last part."""
    everyone = catalog.survey.servers
    servers = [each for each in everyone if each.name == name]
    servers = servers or [
        each for each in everyone if each.plugin_dir and each.name.endswith(f":{name}")
    ]
    if not servers:
        names = ", ".join(dict.fromkeys(each.name for each in everyone))
        known = f"{catalog.rules.title} has none here."
        if names:
            known = f"Choose from {names}."
        raise UsageError(f'No MCP server is named "{name}". {known}')
    if len(meant := dict.fromkeys(each.name for each in servers)) > 1:
        raise UsageError(f'Several plugins have a server "{name}". Choose from {", ".join(meant)}.')
    for server in servers:
        if catalog.by_id[server.id].state is not State.OFF:
            return server
    raise StudioError(" ".join(reason.text for reason in catalog.by_id[servers[0].id].reasons))


def connection_summary(report: ServerReport) -> str:
    """How connecting went, and what was left out that the agent would have sent."""
    outcome = f"{report.server.name} serves {_counts(report)}."
    if report.failure:
        outcome = f"The server {report.server.name} {report.failure}."
    helper = report.server.headers_helper
    if helper is None or report.is_cancelled:
        return outcome
    return (
        f"{outcome} Skill Studio does not run its {helper.setting}, so the agent may get another "
        "answer. To send the same headers, add them to the server's configured headers."
    )


def served_files(catalog: Catalog, skill: Skill) -> tuple[str, ...]:
    """The names of a served skill's files. Only its skill file was fetched."""
    for report in catalog.survey.inputs.reports:
        for served in report.skills:
            if _id_of(report.server, served) == skill.id:
                return served.files
    return ()


def _lost_to(winner: Server, loser: Server, world: World) -> Reason:
    rule = "the first to load keeps it"
    if winner.scope != loser.scope:
        rule = f"{winner.scope} comes before {loser.scope}"
    place = world.pretty(winner.path)
    text = f"The {winner.scope} server in {place} has the name {loser.name}: {rule}."
    return Reason(Cause.SHADOWED, text, facts=Rival(winner.id))


def _counts(report: ServerReport) -> str:
    invalid = sum(bool(skill.fault) for skill in report.skills)
    skills = plural(len(report.skills), "skill") + (f" ({invalid:,} invalid)" if invalid else "")
    return f"{skills} and {plural(len(report.prompts), 'prompt')}"


def _rows(rules: RuleSet, row: Skill, report: ServerReport) -> Iterator[Skill]:
    if report.failure:
        agent_may_get_in = report.wants_sign_in or report.server.headers_helper
        state = State.UNKNOWN if agent_may_get_in else State.NOT_LOADED
        yield row.because(state, Reason(Cause.SERVER_FAILED, connection_summary(report)))
    else:
        # A server is no entry of the listing, which rules out `active`;
        # and nothing is wrong, so it has no reason.
        text = f"Connected, with {_counts(report)}: {row.description}"
        if helper := report.server.headers_helper:
            text += f" (its {helper.setting} was not run)"
        yield row._replace(state=State.USER_ONLY, reason=None, description=text)
    yield from (_skill_row(rules, report.server, skill) for skill in report.skills)
    yield from (_prompt_row(rules, report.server, prompt) for prompt in report.prompts)


def _id_of(server: Server, skill: ServedSkill) -> str:
    return f"{server.id}:{skill.uri}"


def _skill_row(rules: RuleSet, server: Server, served: ServedSkill) -> Skill:
    header = rules.parser.read_header(served.content)
    row = Skill(
        _id_of(server, served),
        one_line(header.name) or one_line(served.name),
        Root(Tier.MCP, group=server.name),
        header=header,
        description=header.description or one_line(header.opening),
        content=served.content,
    )
    if served.fault:
        text = f"{server.name} serves it, but it cannot be used: {served.fault}."
        return row.because(State.NOT_LOADED, Reason(Cause.SERVED_INVALID, text))
    if not rules.scanner.lists_served_skills:
        text = (
            f"{server.name} serves it, but {rules.title} "
            "does not offer a server's skills to the model."
        )
        return row.because(State.NOT_LOADED, Reason(Cause.NOT_OFFERED, text))
    return row


def _prompt_row(rules: RuleSet, server: Server, prompt: ServedPrompt) -> Skill:
    name = (server.prompt_prefix or f"{server.name}:") + one_line(prompt.name)
    content = _as_file(rules, prompt)
    way = "only the user can run it"
    if server.prompt_prefix:
        way = f"only typing /{name} runs it"
    text = f"It is a prompt of {server.name}, which is not offered to the model: {way}."
    return Skill(
        f"{server.id}:prompt:{prompt.name}",
        name,
        Root(Tier.MCP, group=server.name, kind=Kind.PROMPT),
        kind=Kind.PROMPT,
        header=rules.parser.read_header(content),
        description=prompt.description,
        state=State.USER_ONLY,
        reason=Reason(Cause.NOT_OFFERED, text),
        alias=one_line(prompt.name),
        handles=(name,) if server.prompt_prefix else (),
        content=content,
    )


def _as_file(rules: RuleSet, prompt: ServedPrompt) -> bytes:
    """A prompt in the form of a skill file, so that it is previewed and costed in the same way."""
    hints = (f"<{name}>" if name in prompt.required else f"[{name}]" for name in prompt.arguments)
    fields = {
        "description": prompt.description,
        "arguments": prompt.arguments,
        "argument-hint": " ".join(hints),
    }
    head = "".join(
        f"{key}: {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in fields.items()
        if value
    )
    body = _NO_TEXT if prompt.text is None else prompt.text
    # The agent sends the server's text as it is, so what only looks like a placeholder is escaped.
    syntax = rules.runner.syntax
    found = find_placeholders(body, prompt.arguments, syntax) if syntax else ()
    cuts = [0, *(each.start for each in found if each.kind not in ("named", "escape")), len(body)]
    body = "\\".join(body[start:end] for start, end in pairwise(cuts))
    # Three hyphens inside a value would close the frontmatter.
    return ("---\n" + head.replace("---", r"--\u002d") + f"---\n{body}").encode(errors="replace")
