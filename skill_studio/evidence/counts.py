"""Uses: a name's count over all projects, from the agent's own tally or else from all its logs.

Nothing else is called a use. What one log shows is a run, and the figure that fades with time,
which decides who keeps a description, is the agent's score.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from skill_studio.core.skill import Kind, Skill, State
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import Survey, UseCount

_HIDDEN = (State.SHADOWED, State.DUPLICATE)


def keeps_counts(catalog: Catalog) -> bool:
    """Whether the counts are known. Without them, nothing can be called unused."""
    return catalog.survey.use_counts is not None


def after_one_use(catalog: Catalog, skills: Iterable[Skill]) -> Survey:
    """The survey as it would be just after each of the skills was used once more."""
    scores = {skill.name: use_of(catalog, skill).times + 1.0 for skill in skills}
    return replace(catalog.survey, usage={**catalog.survey.usage, **scores})


def use_of(catalog: Catalog, skill: Skill) -> UseCount:
    """A skill's count. The agent counts by name, so copies of a name share one."""
    counts = catalog.survey.use_counts or {}
    return counts.get(skill.name, UseCount())


def is_counted(skill: Skill) -> bool:
    """Whether its name's count is its own: it loads, and no other copy hides it."""
    return skill.state.is_loaded and skill.state not in _HIDDEN and skill.kind is not Kind.SERVER


def use_counts(catalog: Catalog) -> Counter[str]:
    """The uses of each name that has any."""
    return Counter({name: use.times for name, use in (catalog.survey.use_counts or {}).items()})


def plugin_uses(catalog: Catalog) -> dict[str, UseCount]:
    """Each plugin's count, by id. One with no skill is left out, as only skills are counted."""
    by_plugin = defaultdict(list)
    for skill in catalog.skills:
        if skill.root.plugin_id:
            by_plugin[skill.root.plugin_id].append(skill)
    return {plugin_id: total_use(catalog, skills) for plugin_id, skills in by_plugin.items()}


def total_use(catalog: Catalog, skills: Iterable[Skill]) -> UseCount:
    """The skills' counts together. Those of a hidden copy belong to the one that hides it."""
    uses = {skill.name: use_of(catalog, skill) for skill in skills if skill.state not in _HIDDEN}
    used = [use for use in uses.values() if use.times]
    last = max((use.last for use in used if use.last), default=None)
    return UseCount(sum(use.times for use in used), last)
