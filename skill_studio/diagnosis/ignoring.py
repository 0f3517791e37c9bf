"""The codes that a project has chosen not to hear about."""

from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.diagnosis.causes import CAUSES, finding_of
from skill_studio.diagnosis.finding import Finding
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.json_files import as_dict, as_texts, read_toml
from skill_studio.sources.repository import project_folders

PROJECT_FILE = ".skill-studio.toml"
_VERSION = 1


class Ignored(NamedTuple):
    codes: frozenset[str] = frozenset()
    fault: Finding | None = None
    """What is wrong with the file."""


def project_ignores(catalog: Catalog) -> Ignored:
    """From the nearest project file, between the working folder and the repository's root."""
    folders = project_folders(catalog.world) or [catalog.world.cwd]
    files = (read_toml(folder / PROJECT_FILE, catalog.reader) for folder in folders)
    if (file := next((each for each in files if each.exists), None)) is None:
        return Ignored()
    table = file.data.get("lint", {})
    listed = as_dict(table).get("ignore", [])
    codes: frozenset[str] = frozenset()
    if file.error:
        fault = file.error
    elif file.data.get("version", _VERSION) != _VERSION:
        fault = f"has version {file.data['version']}, and this release reads version {_VERSION}"
    elif not isinstance(table, dict) or as_texts(listed) != listed or "ignore" in file.data:
        fault = "needs ignore to be a list of codes under [lint]"
    else:
        codes = frozenset(listed)
        fault = next((f"ignores {unknown_code(code)}" for code in listed if code not in CAUSES), "")
    if not fault:
        return Ignored(codes)
    found = finding_of(Cause.SETTINGS_INVALID, f"{PROJECT_FILE} {fault}.", path=file.path)._replace(
        line=file.line,
        effect="The codes that it means to ignore are still reported.",
        advice=f'Write version = {_VERSION}, then [lint], then ignore = ["long-body"].',
    )
    return Ignored(codes, found)


def unknown_code(code: str) -> str:
    from difflib import get_close_matches

    near = get_close_matches(code[:60], CAUSES, 1)
    return f'"{code}", which is not a code' + (f" (the nearest is {near[0]})" if near else "")
