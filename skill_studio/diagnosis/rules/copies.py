"""Skills that compete with a spare copy, or with a bundled one."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.lazy_pattern import lazy_pattern
from skill_studio.core.skill import SKILL_FILE, Kind, Skill, Tier
from skill_studio.diagnosis.causes import Stage, finding_of
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.rules.rule import Example, LintRule
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.per_catalog import per_catalog

NEAR_COPY = LintRule(
    Cause.NEAR_COPY,
    Severity.HINT,
    Stage.NAME,
    when="A backup or a second install is offered beside the skill.",
    effect="Both take room in the listing, and the model may pick either.",
    advice="Move the spare copy out of the skills folder, or switch it off.",
    fires=[Example(beside={"../notes-old/SKILL.md": "Body."})],
    passes=[Example(beside={"../ship/SKILL.md": "Body."})],
)
REPLACES_BUNDLED = LintRule(
    Cause.REPLACES_BUNDLED,
    Severity.HINT,
    Stage.NAME,
    when="The skill has the name of one that is built into the agent.",
    effect="The name reaches only one of the two.",
    advice="Rename it if you want both.",
    choice=True,
    fires=[Example(beside={"../simplify/SKILL.md": "Body."})],
    passes=[Example(beside={"../simpler/SKILL.md": "Body."})],
)

_SPARE_MARKS = lazy_pattern(
    r"^[._]+|^(?:old|backup|copy[-_ ]of)[-_ ]"
    r"|[-_. ]+(?:old|bak|backup|copy|orig|副本|备份)(?:[-_. ]?[0-9][0-9_-]*)?$"
    r"| ?\([0-9]+\)$| [0-9]$|~$"
)
_OPENING_LENGTH = 40
SAME_DESCRIPTION = "the same description"


class LookAlike(NamedTuple):
    other: Skill
    sign: str
    """What they share, such as "the same description"."""


def rival_copies(catalog: Catalog, skill: Skill) -> Iterator[Finding]:
    if alike := look_alikes(catalog).get(skill.id):
        where = catalog.world.pretty(alike.other.path or "")
        message = f"{alike.other.name} ({where}) is offered too, with {alike.sign}."
        yield finding_of(Cause.NEAR_COPY, message, skill.id, skill.path)
    if skill.tier is not Tier.BUNDLED and skill.handles and skill.name in _bundled_names(catalog):
        message = f"{catalog.rules.title} has a bundled skill named {skill.name} too."
        found = finding_of(Cause.REPLACES_BUNDLED, message, skill.id, skill.path)
        if not skill.has_cause(Cause.SHADOWED):
            found = found._replace(effect="This one takes its place.")
        yield found


@per_catalog
def _bundled_names(catalog: Catalog) -> set[str]:
    return {skill.name for skill in catalog.skills if skill.tier is Tier.BUNDLED}


@per_catalog
def look_alikes(catalog: Catalog) -> dict[str, LookAlike]:
    """Another offered skill that each looks like a copy of, by skill id.

    They are grouped by key, never paired: all of a group point to its first.
    """
    groups: dict[tuple[str, ...], list[Skill]] = defaultdict(list)
    for skill in catalog.skills:
        if skill.state.is_offered and skill.path and not skill.root.is_nested:
            for key in _keys(skill, skill.path):
                groups[key].append(skill)
    found: dict[str, LookAlike] = {}
    for (sign, *_), group in groups.items():
        if len(group) == 1:
            continue
        for skill in group:
            other = group[1] if skill is group[0] else group[0]
            if other.name != skill.name and skill.tier is not Tier.BUNDLED:
                found.setdefault(skill.id, LookAlike(other, sign))
    return found


def description_key(description: str) -> str:
    """What two descriptions share if they differ only in case and spacing."""
    return " ".join(description.lower().split())


def _keys(skill: Skill, path: Path) -> Iterator[tuple[str, ...]]:
    """The keys that a skill would share with a copy. The first part says how that shows."""
    own = path.parts[-2] if path.name == SKILL_FILE else path.stem
    base = _SPARE_MARKS.sub("", own.lower())
    description = description_key(skill.header.description)
    if description:
        yield SAME_DESCRIPTION, description
        yield "nearly the same name and description", base, description[:_OPENING_LENGTH]
    if skill.kind is Kind.SKILL:
        yield "nearly the same name", skill.root.group, base
        if skill.header.name:
            yield "the same name field", skill.root.group, skill.header.name
