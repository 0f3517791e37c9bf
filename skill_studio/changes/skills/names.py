"""Whether a name can be given to a skill, and who else has it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.targets import home_of
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import SKILL_FILE, Root, Skill, State, Tier
from skill_studio.diagnosis.rules.portable import LONGEST
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.folders import Found
from skill_studio.sources.reader import Reader, real

_LONGEST_NAME = LONGEST["name"]
_LONGEST_FILE_NAME = 240
_FORBIDDEN = re.compile(r'[/\\<>:"|?*]')
_WINDOWS_DEVICE = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])(\..*)?", re.IGNORECASE
)


class NameCheck(NamedTuple):
    error: str | None = None
    """Why the name cannot be used."""
    warnings: tuple[str, ...] = ()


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
    if _WINDOWS_DEVICE.fullmatch(name):
        return f'Windows reserves the name "{name}".'
    if len(name) > _LONGEST_NAME or len(name.encode()) > _LONGEST_FILE_NAME:
        return (
            f"That name is too long: the limit is {_LONGEST_NAME} characters, "
            f"and {_LONGEST_FILE_NAME} bytes."
        )
    return None


def check_name(
    catalog: Catalog, name: str, tier: Tier = Tier.PROJECT, home: Path | None = None
) -> NameCheck:
    """For a new skill, in `home` or else the tier's folder. Quick enough to call on every key."""
    try:
        home = home or home_of(catalog, tier)
    except StudioError as error:
        return NameCheck(str(error))
    check = check_usable(catalog, name, tier, home)
    if check.error:
        return check
    if os.path.lexists(home / name):
        return NameCheck(f"{catalog.world.pretty(home / name)} already exists.")
    return NameCheck(warnings=(*check.warnings, *clashes(catalog, name, tier)))


def check_usable(catalog: Catalog, name: str, tier: Tier, home: Path) -> NameCheck:
    """The rule set is shown a healthy skill of this name."""
    if problem := name_problem(name):
        return NameCheck(problem)
    path = home / name / SKILL_FILE
    quoted = name.replace("'", "''")
    reader = Reader(drafts={path: f"---\nname: '{quoted}'\ndescription: A trial.\n---\n".encode()})
    trial = catalog.rules.scanner.read_skill(
        Found(name, path, real(path)), Root(tier, home), reader
    )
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
