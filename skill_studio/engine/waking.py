"""What a waiting skill waits for, and what it becomes once it is awake."""

from collections.abc import Iterable, Iterator, Sequence

from skill_studio.core.patterns import Condition
from skill_studio.core.skill import Skill, State
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import ActivationState

FILES_TRIED = 20_000


def waking_files(files: Iterable[str], folder: str, condition: Condition | None) -> Iterator[str]:
    """The files that meet the condition, if any, and lie in the folder of a nested skill."""
    if folder:
        inside = f"{folder}/"
        files = (each for each in files if each.startswith(inside))
        files = (each for each in files if not each.startswith(f"{inside}."))
    return filter(condition.match, files) if condition else iter(files)


def as_if_woken(catalog: Catalog, skills: Sequence[Skill]) -> Catalog:
    """The catalog as if the files that these skills wait for had been touched."""
    folders = frozenset(skill.root.scope for skill in skills if skill.state is State.UNDISCOVERED)
    progress = ActivationState(
        catalog.progress.discovered | folders,
        catalog.progress.woken.union(each.id for each in skills),
    )
    return catalog.advanced(catalog.survey, progress)


def awaited_condition(catalog: Catalog, skill: Skill) -> Condition | None:
    """The `paths` that hold a skill back. Some agents ignore those of a nested skill."""
    condition = skill.header.condition
    if condition and skill.state is State.UNDISCOVERED:
        progress = catalog.progress._replace(discovered=frozenset([skill.root.scope]))
        settled = catalog.rules.lister.settle(catalog.survey, progress)
        skill = next((each for each in settled if each.id == skill.id), skill)
    return condition if skill.state is State.STANDBY else None
