"""Whether a name can be given to a skill, who else has it, and which of those it means."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.targets import item_of
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import SKILL_FILE, Root, Skill, State, Tier
from skill_studio.diagnosis.rules.portable import LONGEST
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import Found
from skill_studio.sources.reader import Reader, real

_LONGEST_NAME = LONGEST["name"]
_LONGEST_FILE_NAME = 240
_FORBIDDEN = re.compile(r'[/\\<>:"|?*]')
WINDOWS_DEVICE = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])(\..*)?", re.IGNORECASE
)


class NameCheck(NamedTuple):
    error: str | None = None
    """Why the name cannot be used."""
    warnings: tuple[str, ...] = ()

    def accepted(self) -> str:
        """The warnings as one text. Raises `StudioError` if the name cannot be used."""
        if self.error:
            raise StudioError(self.error)
        return " ".join(self.warnings)


def name_problem(name: str) -> str | None:
    """Why a folder of this name would not work on every system."""
    if not name:
        return "A skill needs a name."
    if sign := _FORBIDDEN.search(name):
        return f"A name cannot hold {sign[0]}, because it becomes the name of one folder."
    if not name.isprintable() or " " in name:
        return (
            "A name cannot hold spaces or invisible characters, "
            "because it is typed as a command. Try hyphens."
        )
    if name.startswith((".", "-", "~")) or name.endswith("."):
        return "A name cannot start with a dot, a hyphen or ~, or end with a dot."
    if WINDOWS_DEVICE.fullmatch(name):
        return f'Windows reserves the name "{name}".'
    if len(name) > _LONGEST_NAME or len(name.encode()) > _LONGEST_FILE_NAME:
        return (
            f"That name is too long: the limit is {_LONGEST_NAME} characters, "
            f"and {_LONGEST_FILE_NAME} bytes."
        )
    return None


def check_usable(catalog: Catalog, name: str, tier: Tier, home: Path) -> NameCheck:
    """Whether the agent would load a healthy skill of this name."""
    if problem := name_problem(name):
        return NameCheck(problem)
    path = home / name / SKILL_FILE
    quoted = name.replace("'", "''")
    reader = Reader(drafts={path: f"---\nname: '{quoted}'\ndescription: A trial.\n---\n".encode()})
    found = Found(name, path, real(path))
    trial = catalog.rules.scanner.read_skill(found, Root(tier, home), reader)
    if trial.state is not State.NOT_LOADED or trial.reason is None:
        return NameCheck()
    # Other agents take names in any script, so one that does not is worth only a warning.
    if not name.isascii():
        return NameCheck(warnings=(trial.reason.text,))
    return NameCheck(trial.reason.text)


def clashes(catalog: Catalog, name: str, tier: Tier, leaving: Skill | None = None) -> list[str]:
    """A sentence for each other skill of this name."""
    ranks = catalog.rules.about.ranks
    found = []
    for other in catalog.by_name.get(name, ()):
        is_rival = other.state.is_loaded and name in (other.name, *other.handles)
        if not is_rival or (leaving and other.id == leaving.id):
            continue
        where = f" at {catalog.world.pretty(other.path)}" if other.path else ""
        text = f"The {other.tier} {other.kind}{where} is also named {name}"
        if other.tier is not tier and {tier, other.tier} <= set(ranks):
            if ranks.index(other.tier) < ranks.index(tier):
                text += ", and comes first"
            else:
                text += ", and this one comes first"
        found.append(text + ".")
    return found


def pick(catalog: Catalog, name: str, *preferences: Callable[[Skill], bool]) -> Skill:
    """The one skill that a name or a path means.

    Each preference rules out copies, as long as one is left.
    """

    def is_spelt_so(skill: Skill) -> bool:
        return catalog.spelt(name) in (skill.name, skill.path and item_of(skill).name)

    found = catalog.named(name) or [catalog.find(name)]
    for prefers in (is_spelt_so, *preferences):
        found = list(filter(prefers, found)) or found
    if len({skill.path or skill.id for skill in found}) == 1:
        return found[0]
    lines = [f'"{name}" could mean {len(found)} skills. Give the path of the one you mean:']
    for skill in found:
        place = catalog.world.pretty(item_of(skill)) if skill.path else skill.name
        lines.append(f"  {place}  ({skill.tier}, {skill.state})")
    raise StudioError(*lines)
