"""Whether a file that a link misses is certainly the author's to supply."""

import os
from pathlib import Path

from skill_studio.core.skill import Skill
from skill_studio.diagnosis.finding import Finding, Severity

USUAL_FOLDERS = ("references", "scripts", "assets", "templates", "examples")


def judged_link(found: Finding, skill: Skill, start: Path, target: str) -> Finding:
    """A link from the folder `start` stays a warning only with evidence of where it belongs."""
    if moved := _at_another_depth(start, target):
        return found._replace(advice=f"Write {moved}.")
    if _is_shipped(skill, start, target):
        return found
    advice = "Unless the project or another install supplies it, add the file or mend the link."
    return found._replace(severity=Severity.HINT, advice=advice)


def _at_another_depth(start: Path, target: str) -> str:
    """The same link with one `../` more or fewer, if that leads to a file."""
    for moved in (target.removeprefix("../"), f"../{target}"):
        if moved != target and os.path.isfile(f"{start}/{moved}"):
            return moved
    return ""


def _is_shipped(skill: Skill, start: Path, target: str) -> bool:
    """It would lie among the files that are installed with the skill."""
    # By strings, since it is asked of every broken link and `Path` is slow to compare.
    path = os.path.normpath(f"{start}/{target}")
    whole = skill.root.plugin_dir or skill.folder
    if whole is None or not f"{path}{os.sep}".startswith(f"{whole}{os.sep}"):
        return False
    if os.path.isdir(os.path.dirname(path)):
        return True
    inside = path.removeprefix(f"{skill.folder}{os.sep}")
    if skill.folder is None or inside == path:
        return False
    first = inside.partition(os.sep)[0]
    if first in USUAL_FOLDERS or os.path.isdir(skill.folder / first):
        return True
    # Source files and hidden folders are what projects have.
    return start == skill.folder and path.endswith(".md") and not first.startswith(".")
