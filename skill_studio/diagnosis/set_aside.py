"""Skill files that a repository seems to keep without offering them."""

from collections.abc import Sequence
from pathlib import Path

from skill_studio.core.skill import Skill
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.authored import USUAL_FOLDER

_MOST_CATEGORIES = 3
# Each could be a category too, so what lies there is still checked.
_SHELVES = frozenset(["archive", "archived", "deprecated", "i18n", "locales", "translations"])


def downgrade_archived(
    catalog: Catalog, named: Sequence[Path], findings: list[Finding]
) -> list[Finding]:
    """A fault harms nobody for certain unless its skill is offered, so the others get hints."""
    troubled = {found.skill_id for found in findings if found.is_problem}
    skills = [skill for skill in catalog.skills if skill.id in troubled]
    aside = {skill.id for skill in skills if not _is_offered(skill, named)}
    heard = []
    for found in findings:
        if found.skill_id in aside:
            heard.append(found._replace(severity=Severity.HINT))
        else:
            heard.append(found)
    return heard


def _is_offered(skill: Skill, named: Sequence[Path]) -> bool:
    """A plugin loads it, it was asked about, or it lies among a repository's categories."""
    if skill.path is None or (skill.root.plugin_dir and skill.state.is_loaded):
        return True
    tops = [top for top in named if skill.path.is_relative_to(top)]
    if not tops:
        return True
    between = skill.path.relative_to(max(tops)).parts[:-2]
    categories: list[str] = []
    for name in reversed(between):
        if name == USUAL_FOLDER:
            break
        categories.append(name.strip("._").lower())
    is_buried = USUAL_FOLDER in between and len(categories) > _MOST_CATEGORIES
    return not is_buried and _SHELVES.isdisjoint(categories)
