"""What installing some skills would do to the others. Nothing is written."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.targets import home_of
from skill_studio.core.cause import Cause
from skill_studio.core.collation import sort_key
from skill_studio.core.phrases import some
from skill_studio.core.skill import SKILL_FILE, Kind, Root, Skill, State, Tier
from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.contests import find_contests
from skill_studio.sources.folders import Found
from skill_studio.sources.origins.candidates import Candidate
from skill_studio.sources.reader import Reader, real


class Impact(NamedTuple):
    after: Catalog
    installed: tuple[Skill, ...] = ()
    """The picked skills, as they would stand."""
    shadowed: tuple[tuple[Skill, Skill], ...] = ()
    """Each new skill that would take a name, with the skill that has it now."""
    losers: tuple[Skill, ...] = ()
    """Those installed already that would lose some or all of their description."""

    @property
    def sentences(self) -> list[str]:
        pretty = self.after.world.pretty
        said = [
            f"{new.name} would shadow the {old.tier} skill"
            + (f" at {pretty(old.path)}." if old.path else ".")
            for new, old in self.shadowed
        ]
        if self.losers:
            names = some([skill.name for skill in self.losers])
            said.append(
                f"{plural(len(self.losers), 'skill')} would lose a description to the budget: {names}."
            )
        reasons = [(skill, reason) for skill in self.installed for reason in skill.reasons]
        if cut := [skill.name for skill, reason in reasons if reason.cause is Cause.OVER_BUDGET]:
            said.append(f"The budget has no room for the whole description of {some(cut)}.")
        return said + [
            f"{skill.name}: {reason.text}"
            for skill, reason in reasons
            if reason.cause is not Cause.OVER_BUDGET
        ]


def impact(catalog: Catalog, picked: Sequence[Candidate], tier: Tier = Tier.PROJECT) -> Impact:
    """Settle the catalog again with these skills in it. Pass one skill for its own effect, or all that are picked."""
    rules, survey, home = catalog.rules, catalog.survey, home_of(catalog, tier)
    picked = [each for each in picked if not each.refusal]
    if not picked:
        return Impact(catalog)
    root = next((root for root in survey.roots if root.path == home), Root(tier, home))
    # A rule set may read a small file beside the skill file as well.
    drafts = {
        home / each.name / name: file.data
        for each in picked
        for name, file in each.files.items()
        if name == SKILL_FILE or name.endswith(".yaml")
    }
    reader, paths = (
        Reader(catalog.reader, drafts),
        {each.name: home / each.name / SKILL_FILE for each in picked},
    )
    new = [
        rules.scanner.read_skill(Found(name, path, real(path)), root, reader)
        for name, path in paths.items()
    ]
    kept = [
        skill
        for skill in survey.skills
        if not (skill.root == root and _top_folder(skill, home) in paths)
    ]
    after = Catalog.of(
        rules, replace(survey, skills=_in_load_order(kept, new, root, home, survey.roots)), reader
    )
    ids = {skill.id for skill in new}
    shadowed = [
        (contest.winner, loser)
        for contest in find_contests(after)
        if contest.kind == "name" and contest.winner.id in ids
        for loser, _ in contest.losers
        if loser.id not in ids
    ]
    ids_left_out = ids | {loser.id for _, loser in shadowed}
    losers = [
        skill
        for skill in after.skills
        if skill.id not in ids_left_out and _loses(skill, catalog, after)
    ]
    return Impact(
        after, tuple(after.by_id[skill.id] for skill in new), tuple(shadowed), tuple(losers)
    )


def _top_folder(skill: Skill, home: Path) -> str:
    return str(skill.path or "")[len(str(home)) + 1 :].replace("\\", "/").partition("/")[0]


def _in_load_order(
    kept: list[Skill], new: list[Skill], root: Root, home: Path, roots: Sequence[Root]
) -> tuple[Skill, ...]:
    stronger = set(roots[: roots.index(root)]) if root in roots else set()
    own = [skill for skill in kept if skill.root == root]
    others = [skill for skill in kept if skill.root != root]
    at = max(
        (
            at + 1
            for at, each in enumerate(others)
            if each.root in stronger and each.kind is Kind.SKILL
        ),
        default=0,
    )
    return (
        *others[:at],
        *sorted(own + new, key=lambda skill: sort_key(_top_folder(skill, home))),
        *others[at:],
    )


def _loses(skill: Skill, before: Catalog, after: Catalog) -> bool:
    old, new = before.entries.get(skill.id), after.entries.get(skill.id)
    if old is None or skill.state is State.SHADOWED:
        return False
    return bool(old.text) if new is None else new.is_cut and len(new.text) < len(old.text)
