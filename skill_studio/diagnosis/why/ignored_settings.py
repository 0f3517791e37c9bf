"""Whether a settings file that the agent ignores is what decides a skill's state."""

import json
from dataclasses import replace
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.workspace import load
from skill_studio.sources.json_files import JsonFile, read_json, source_text


class Slip(NamedTuple):
    finding: Finding
    verdict: str

    def first_of(self, findings: list[Finding]) -> list[Finding]:
        """The findings with this one first, and no offer to switch on one plugin of many."""
        ordered = [self.finding]
        for found in findings:
            if found.cause is Cause.PLUGIN_DISABLED:
                ordered.append(found._replace(fix=None, advice="Mend the settings file first."))
            elif found is not self.finding:
                ordered.append(found)
        return ordered


def deciding_slip(
    catalog: Catalog, name: str, skill: Skill | None, findings: list[Finding]
) -> Slip | None:
    """The first of `findings` whose file, once mended, would change what becomes of the skill."""
    ignored = {file.path: file for file in catalog.survey.settings.files if file.error}
    for found in findings:
        file = ignored.get(found.path) if found.path else None
        if file and found.cause is Cause.SETTINGS_INVALID:
            effect = _effect(catalog, file, name, skill)
            if effect:
                path = catalog.world.pretty(file.path)
                return Slip(found, f"{path} {file.error}, so {file.outcome}. {effect}")
    return None


def _effect(catalog: Catalog, file: JsonFile, name: str, skill: Skill | None) -> str:
    """A sentence on what ignoring the file does to the skill; empty if it does nothing."""
    mended = file.mended or read_json(file.path, catalog.reader, comments=True).data
    # Both are read anew, so that the steps of a conversation make no difference.
    before, after = _reloaded(catalog), _reloaded(catalog, file, mended)
    if skill is None:
        would_be = after.named(name)
        return f"Otherwise {name} would be {would_be[0].state}." if would_be else ""
    now, then = before.by_id.get(skill.id), after.by_id.get(skill.id)
    if now and then:
        if then.state is not now.state:
            return f"That leaves {skill.name} {now.state}, where it would be {then.state}."
        for reason in then.reasons:
            if not now.has_cause(reason.cause):
                return f"With the file mended, this would hold for {skill.name}: {reason.text}"
    # The slip may lie in the skill's own entry, or leave nothing of the file to read.
    key = json.dumps(skill.root.plugin_id or skill.name, ensure_ascii=False)
    is_lost = key not in json.dumps(mended, ensure_ascii=False)
    if is_lost and key in source_text(file.path, catalog.reader):
        return f"What it says of {key} goes with it, and {skill.name} is {skill.state}."
    return ""


def _reloaded(catalog: Catalog, file: JsonFile | None = None, data: object = None) -> Catalog:
    """The catalog read anew, with `data` in the place of that settings file."""
    world = catalog.world
    drafts = dict(catalog.reader.drafts)
    if file and file.path.is_absolute():
        drafts[file.path] = json.dumps(data).encode()
    elif file:
        world = replace(world, settings=json.dumps(data))
    return load(world, catalog.rules, catalog.survey.inputs, catalog, drafts)
