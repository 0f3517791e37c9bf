"""How often skills and plugins were used in any project, by the agent's own counts."""

from collections import defaultdict
from collections.abc import Iterable

from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import UseCount


def keeps_counts(catalog: Catalog) -> bool:
    """Whether the agent keeps counts that we read. Without them, nothing can be called unused."""
    return catalog.survey.use_counts is not None


def use_of(catalog: Catalog, skill: Skill) -> UseCount:
    """A skill's count. The agent counts by name, so copies of a name share one."""
    counts = catalog.survey.use_counts or {}
    return counts.get(skill.name, UseCount())


def plugin_uses(catalog: Catalog) -> dict[str, UseCount]:
    """Each plugin's count, by id. One with no skill is left out, as only skills are counted."""
    by_name: dict[str, dict[str, UseCount]] = defaultdict(dict)
    for skill in catalog.skills:
        if skill.root.plugin_id:
            by_name[skill.root.plugin_id][skill.name] = use_of(catalog, skill)
    return {plugin_id: total(uses.values()) for plugin_id, uses in by_name.items()}


def total(uses: Iterable[UseCount]) -> UseCount:
    used = [use for use in uses if use.times]
    last = max((use.last for use in used if use.last), default=None)
    return UseCount(sum(use.times for use in used), last)
