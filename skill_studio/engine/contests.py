"""What skills compete for: a name, a file that is reached twice, and room in the listing."""

from collections import defaultdict
from typing import Literal, NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import links_in, supporting_files
from skill_studio.sources.reader import real

_MOST_FILES = 500
_KINDS: dict[str, Literal["name", "file"]] = {
    Cause.SHADOWED: "name",
    Cause.RENAMED: "name",
    Cause.NEAR_COPY: "name",
    Cause.SAME_FILE: "file",
}


class Contest(NamedTuple):
    kind: Literal["name", "file"]
    winner: Skill
    losers: tuple[tuple[Skill, str], ...]
    """Each with the rule that decided."""
    is_race: bool = False
    """No copy wins for certain. `winner` only stands for the name in the listing."""

    @property
    def copies(self) -> list[Skill]:
        return [self.winner, *(loser for loser, _ in self.losers)]


def find_contests(catalog: Catalog) -> list[Contest]:
    losers: dict[tuple[Literal["name", "file"], str], list[tuple[Skill, str]]] = defaultdict(list)
    races: dict[str, list[tuple[Skill, str]]] = defaultdict(list)
    for skill in catalog.skills:
        for reason in skill.reasons:
            if reason.cause in _KINDS and reason.rival_id in catalog.by_id:
                losers[_KINDS[reason.cause], reason.rival_id].append((skill, reason.text))
            elif reason.cause is Cause.NAME_RACE:
                races[skill.name].append((skill, reason.text))
    contests = []
    for (kind, winner), lost in losers.items():
        contests.append(Contest(kind, catalog.by_id[winner], tuple(lost)))
    for (first, _), *others in races.values():
        contests.append(Contest("name", first, tuple(others), is_race=True))
    return sorted(contests, key=lambda contest: (contest.kind != "name", contest.winner.name))


def left_out_of_listing(catalog: Catalog) -> list[Skill]:
    """The skills for which the listing has so little room that not even their name is sent."""
    cut = (skill for skill in catalog.skills if skill.cause is Cause.OVER_BUDGET)
    return [skill for skill in cut if skill.id not in catalog.entries]


def difference(catalog: Catalog, winner: Skill, loser: Skill) -> list[str]:
    """A unified diff of two copies, without its file header."""
    from difflib import unified_diff

    from skill_studio.core.secrets import redact_text

    old, new = (catalog.document(skill).text for skill in (winner, loser))
    before, after = redact_text(old).splitlines(), redact_text(new).splitlines()
    if before == after and old.splitlines() != new.splitlines():
        return ["@@ only hidden values differ @@"]
    return list(unified_diff(before, after, lineterm="", n=2))[2:]


class OtherFiles(NamedTuple):
    """How the files beside two copies differ, by their paths inside the folders."""

    only_in_first: list[str]
    only_in_second: list[str]
    changed: list[str]
    is_partial: bool
    """A folder has too many files to compare them all."""


def other_files(first: Skill, second: Skill) -> OtherFiles:
    from filecmp import cmpfiles

    ours, theirs = (_beside(skill) for skill in (first, second))
    changed: list[str] = []
    if first.folder and second.folder:
        # A linked folder is not entered, so it is the same only if it leads to the same place.
        both = [
            name
            for name in ours & theirs
            if real(first.folder / name) != real(second.folder / name)
        ]
        _, differing, unread = cmpfiles(first.folder, second.folder, both, shallow=False)
        changed = sorted(differing + unread)
    is_partial = max(len(ours), len(theirs)) >= _MOST_FILES - 1
    return OtherFiles(sorted(ours - theirs), sorted(theirs - ours), changed, is_partial)


def _beside(skill: Skill) -> set[str]:
    if not (skill.path and skill.folder) or skill.folder == skill.root.path:
        return set()
    links = (link.relative_to(skill.folder).as_posix() for link in links_in(skill.folder))
    return {*supporting_files(skill.folder, _MOST_FILES), *links} - {skill.path.name}
