"""Remedies with two copies of a skill: keeping one, renaming one, or making the user's own."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count

from skill_studio.changes.skills.names import name_problem
from skill_studio.changes.targets import is_movable, item_of
from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.survey import ActivationState
from skill_studio.services.remedies.groups import FindingGroup, namesakes, other_copy
from skill_studio.services.remedies.remedy import OpenEditor, Remedy
from skill_studio.services.remedies.settings import switching_one_off
from skill_studio.services.remove import remove_plan
from skill_studio.services.rename import name_on_disk, rename_plan
from skill_studio.services.transfer import copy_as_plan
from skill_studio.sources.folders import links_in
from skill_studio.sources.reader import located, real

_OWNERS = {Tier.USER: "your own", Tier.PROJECT: "the project's", Tier.PLUGIN: "the plugin's"}
_ALSO_LOST_TO = {
    Tier.USER: " Your other projects lose it too.",
    Tier.PROJECT: " Teammates lose it too, once you commit that.",
}
_MOST_COPIED = 3
_LONGEST_STEM = 50


def keeping_one(group: FindingGroup) -> Iterator[Remedy]:
    """Keeping each copy. The one that runs now comes first, as that changes the least."""
    catalog, cause = group.catalog, group.cause
    pairs = [_pair(catalog, skill, cause) for skill in group.skills]
    by_spare = {pair[1].id: pair for pair in pairs if pair}
    spares = [spare for kept, spare in by_spare.values() if _can_go(catalog, spare, kept)]
    if len(spares) > 1 and not any(kept.id in by_spare for kept, _ in by_spare.values()):
        gain = f"{plural(len(spares), 'spare copy', 'spare copies')} go to the trash."
        if any(spare.tier is Tier.USER for spare in spares):
            gain += " Your own leave every project."
        yield Remedy("Keep one copy of each", gain, remove_plan(catalog, spares), is_a_loss=True)
    if (pair := pairs[0]) is None:
        return
    for kept, spare in (pair, pair[::-1]):
        leaving = _in_the_way(catalog, kept, spare)
        if all(_can_go(catalog, each, kept) for each in leaving):
            label = f"Keep {_called(catalog, kept, spare)}"
            gain = _keeping_gain(catalog, kept, leaving)
            title = f"Remove {_places(catalog, leaving)}"
            plan = replace(remove_plan(catalog, leaving), title=title)
            yield Remedy(label, gain, plan, compares=pair, is_a_loss=True)
    if cause is Cause.NEAR_COPY:
        for skill in reversed(pair):
            yield from (each._replace(compares=pair) for each in switching_one_off(catalog, skill))


def _pair(catalog: Catalog, skill: Skill, cause: Cause) -> tuple[Skill, Skill] | None:
    """The likely original, and the likely spare."""
    other = other_copy(catalog, skill, cause)
    if other is None:
        return None

    def original_first(each: Skill) -> tuple[bool, bool, int, str]:
        return each.state is State.SHADOWED, is_movable(catalog, each), len(each.name), each.id

    kept, spare = sorted((skill, other), key=original_first)
    return kept, spare


def _in_the_way(catalog: Catalog, kept: Skill, spare: Skill) -> list[Skill]:
    """The spare, and each further copy that would take the name in its turn."""
    leaving = [spare]
    for each in namesakes(catalog, kept) if kept.state is State.SHADOWED else ():
        if each.id != spare.id and _outranks(catalog, each, kept):
            leaving.append(each)
    return leaving


def _outranks(catalog: Catalog, other: Skill, kept: Skill) -> bool:
    """Whether it would hide the kept copy, if these two were alone."""
    pair = tuple(each for each in catalog.survey.skills if each.id in (other.id, kept.id))
    settled = catalog.rules.lister.settle(replace(catalog.survey, skills=pair), ActivationState())
    return any(each.id == kept.id and each.state is State.SHADOWED for each in settled)


def _can_go(catalog: Catalog, spare: Skill, kept: Skill) -> bool:
    """Whether it is the user's to remove, and no file of the other would go with it."""
    if not is_movable(catalog, spare):
        return False
    going = f"{located(item_of(spare))}{os.sep}"
    return not any(f"{each}{os.sep}".startswith(going) for each in _real_places(kept))


def _real_places(skill: Skill) -> Iterator[str]:
    """Where its file really lies, and where the links in its folder lead."""
    yield skill.real_path
    if skill.folder and item_of(skill) == skill.folder:
        yield from map(real, links_in(skill.folder))


def _called(catalog: Catalog, skill: Skill, other: Skill | None) -> str:
    """The fewest words that tell it from the other."""
    if other is None or skill.name != other.name:
        return skill.name
    if skill.tier is not other.tier:
        return f"{_OWNERS.get(skill.tier, f'the {skill.tier}')} copy"
    if skill.kind is not other.kind:
        return f"the {skill.kind}"
    return catalog.world.pretty(item_of(skill)) if skill.path else skill.name


def _places(catalog: Catalog, skills: Sequence[Skill]) -> str:
    return " and ".join(catalog.world.pretty(item_of(each)) for each in skills)


def _keeping_gain(catalog: Catalog, kept: Skill, leaving: Sequence[Skill]) -> str:
    gain = f"{_places(catalog, leaving)} {'goes' if len(leaving) == 1 else 'go'} to the trash."
    gain += "".join(dict.fromkeys(_ALSO_LOST_TO.get(each.tier, "") for each in leaving))
    if kept.state is State.SHADOWED:
        return f"{kept.name} runs this copy from now on. {gain}"
    if leaving[0].state is State.SHADOWED:
        return f"{kept.name} runs as it does now. {gain}"
    return f"The model is offered only this one. {gain}"


def renaming(group: FindingGroup) -> Iterator[Remedy]:
    catalog, skill = group.catalog, group.skills[0]
    is_contested = group.cause not in (Cause.HIDDEN_FOLDER, Cause.NAME_UNUSABLE)
    other = other_copy(catalog, skill, group.cause) if is_contested else None
    for one, rest in ((skill, other), (other, skill)):
        if one is None or not is_movable(catalog, one):
            continue
        with suppress(StudioError):
            stem = re.sub(r"\s+", "-", name_on_disk(one).strip(". "))
            name = _free_name(catalog, stem, one, [] if rest else [stem], one.tier)
            plan = rename_plan(catalog, one, name)
            if rest is None:
                yield Remedy(f"Rename it to {name}", f"It then goes by {name}.", plan)
                continue
            gain = f"Both copies stay, and each has its own name: {rest.name} and {name}."
            gain += " The model may then pick either."
            if one.tier is Tier.USER:
                gain += " The new name holds in every project."
            whose = _OWNERS.get(one.tier, "it") if one.tier is not rest.tier else "it"
            whose = "the other" if whose == "it" and one is other else whose
            yield Remedy(f"Rename {whose} to {name}", gain, plan, compares=(rest, one))


def _free_name(catalog: Catalog, stem: str, skill: Skill, liked: Sequence[str], suffix: str) -> str:
    """The first of the `liked` names, or of the stem with a suffix, that no other skill has."""
    stem = f"{stem[:_LONGEST_STEM]}-{suffix}"
    if problem := name_problem(stem):
        raise StudioError(problem)
    names = chain(liked, [stem], (f"{stem}-{number}" for number in count(2)))
    return next(
        name for name in names if all(each.id == skill.id for each in catalog.by_name.get(name, ()))
    )


def copying(group: FindingGroup) -> Iterator[Remedy]:
    """Copying what is read-only to the user's own skills, and opening it at the fault."""
    catalog = group.catalog
    for skill, findings in group.by_skill[:_MOST_COPIED]:
        with suppress(StudioError):
            stem = re.sub(r"\s+", "-", name_on_disk(skill))
            # A plugin's skills have its prefix, which leaves the short name free.
            name = _free_name(catalog, stem, skill, [stem] if stem != skill.name else [], "own")
            plan, file = copy_as_plan(catalog, skill, Tier.USER, name)
            label = (
                "Copy the skill to edit it"
                if len(group.by_skill) == 1
                else f"Copy {stem} to edit it"
            )
            is_in_file = findings[0].path == skill.path
            editor = OpenEditor(file, findings[0].line if is_in_file else None, str(file))
            gain = f"You get {name} among your own skills, in every project, and it opens."
            if skill.state.is_listed:
                gain += f" {skill.name} stays listed as it is, and the model may still pick it."
            yield Remedy(label, gain, plan, editor)
