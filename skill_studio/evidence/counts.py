"""How often skills and plugins were used in any project, by the agent's own counts."""

from collections import defaultdict
from collections.abc import Iterable

from skill_studio.core.skill import Skill, State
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
    by_plugin = defaultdict(list)
    for skill in catalog.skills:
        if skill.root.plugin_id:
            by_plugin[skill.root.plugin_id].append(skill)
    return {plugin_id: total_use(catalog, skills) for plugin_id, skills in by_plugin.items()}


def total_use(catalog: Catalog, skills: Iterable[Skill]) -> UseCount:
    """The skills' counts together. Those of a hidden copy belong to the one that hides it."""
    hidden = (State.SHADOWED, State.DUPLICATE)
    uses = {skill.name: use_of(catalog, skill) for skill in skills if skill.state not in hidden}
    used = [use for use in uses.values() if use.times]
    last = max((use.last for use in used if use.last), default=None)
    return UseCount(sum(use.times for use in used), last)
