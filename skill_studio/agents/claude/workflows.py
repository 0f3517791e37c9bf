"""Workflows: scripts whose `meta` is listed and budgeted like a skill's description."""

from collections.abc import Iterator

from skill_studio.agents.claude.built_in import BUILT_IN_NAMES, KEPT_FROM_PROJECTS
from skill_studio.agents.claude.js_literal import LiteralReader
from skill_studio.core.cause import Cause, Reason, Rival
from skill_studio.core.header import Frontmatter, Header
from skill_studio.core.skill import Kind, Root, Skill, State, Tier
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import as_dict, as_text
from skill_studio.sources.reader import Reader, Unreadable
from skill_studio.sources.world import World


def read_workflow(found: Found, root: Root, reader: Reader) -> Skill:
    meta = reader.parsed(found.path, _read_meta, real_path=found.real_path)
    fields = meta if isinstance(meta, dict) else {}
    name = as_text(fields.get("name")) or found.name
    description = as_text(fields.get("description"))
    values = {"description": description}
    if when := as_text(fields.get("whenToUse")):
        values["when_to_use"] = when
    skill = Skill(
        str(found.path),
        f"{root.group}:{name}" if root.group else name,
        root,
        found.path,
        found.real_path,
        Kind.WORKFLOW,
        Header(Frontmatter(values)),
        description,
    )
    fault = _fault(skill, found.path.name, meta)
    return skill.because(State.NOT_LOADED, fault) if fault else skill


def behind_refused_names(workflows: list[Skill], world: World) -> Iterator[Skill]:
    """The workflows, with those marked that lose to a refused one.

    A project's workflow wins a name over the user's, even one that it is then refused.
    """
    refused = {each.name: each for each in workflows if each.cause is Cause.NAME_UNUSABLE}
    for workflow in workflows:
        winner = refused.get(workflow.name)
        if winner and winner.path and workflow.state is State.ACTIVE:
            text = f"{world.pretty(winner.path)} takes its name, although that one is refused."
            reason = Reason(Cause.SHADOWED, text, facts=Rival(winner.id))
            workflow = workflow.because(State.SHADOWED, reason)
        yield workflow


def _fault(skill: Skill, file: str, meta: dict[str, object] | Unreadable | None) -> Reason | None:
    if isinstance(meta, Unreadable):
        return Reason(meta.cause, f"{file} {meta.detail}.")
    if meta is None:
        text = f"{file} does not open with export const meta = {{…}}, made of plain literals."
        return Reason(Cause.WORKFLOW_INVALID, text)
    for key in ("name", "description"):
        if not as_text(meta.get(key)):
            return Reason(Cause.WORKFLOW_INVALID, f"The meta of {file} has no {key}.")
    is_reserved = skill.name in BUILT_IN_NAMES or skill.name in KEPT_FROM_PROJECTS
    if is_reserved and skill.tier is Tier.PROJECT:
        text = f"/{skill.name} is built in, and a project's workflow may not take its name."
        return Reason(Cause.NAME_UNUSABLE, text)
    return None


def _read_meta(data: bytes) -> dict[str, object] | None:
    source = LiteralReader(data.decode("utf-8-sig", "replace"))
    try:
        source.expect("export", "const", "meta", "=")
        return as_dict(source.value())
    except ValueError:
        return None
