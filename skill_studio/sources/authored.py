"""What a path holds, as its author has it: skills, plugins and marketplaces, in any layout."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from skill_studio.core import limits
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import SKILL_FILE
from skill_studio.sources.folders import (
    NEVER_ENTERED,
    Found,
    is_linked,
    list_folder,
    unreadable_reason,
)
from skill_studio.sources.json_files import JsonFile, as_dict, as_list, as_text, read_json
from skill_studio.sources.plugins import MANIFEST, MARKETPLACE, PluginSource
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.repository import repository_root

USUAL_FOLDER = "skills"
_PAGE_FOLDERS = frozenset(
    [
        "docs",
        "doc",
        "i18n",
        "translations",
        "locales",
        "tests",
        "test",
        "fixtures",
        "__fixtures__",
        "testdata",
        "evals",
        "examples",
        "templates",
        "sandbox",
        ".archive",
    ]
)


@dataclass
class SourceLayout:
    top: Path
    skills: list[Found] = field(default_factory=list)
    """Shallowest first."""
    plugins: list[PluginSource] = field(default_factory=list)
    problems: list[Reason] = field(default_factory=list)
    """Manifests that do not parse."""
    is_complete: bool = True

    @property
    def is_empty(self) -> bool:
        return not (self.skills or self.plugins or self.problems)

    @property
    def home(self) -> Path:
        """Where one more skill belongs: beside most of the others."""
        folders = [found.path.parent for found in self.skills]
        parents = Counter(folder.parent for folder in folders if folder != self.top)
        if parents:
            return parents.most_common(1)[0][0]
        marks = (".git", MANIFEST.parent, USUAL_FOLDER)
        if any(os.path.lexists(self.top / mark) for mark in marks):
            return self.top / USUAL_FOLDER
        return self.top.parent if self.skills else self.top


def top_of(path: Path) -> Path:
    """The folder that a skill file or a manifest stands for."""
    if is_skill_file(path.name) and not os.path.isdir(path):
        return path.parent
    if path.parts[-2:] in (MANIFEST.parts, MARKETPLACE.parts):
        return path.parent.parent
    return path.parent if path.name == MANIFEST.parent.name else path


def is_skill_file(name: str) -> bool:
    return name.lower() == SKILL_FILE.lower()


def holdings_of(path: Path, reader: Reader) -> SourceLayout:
    holdings = SourceLayout(top_of(path))
    reader.trees.add(holdings.top)
    _add_manifests(holdings, holdings.top, reader)
    level = [holdings.top]
    count = 0
    while level and holdings.is_complete:
        below: list[Path] = []
        for folder in level:
            below += _visit(holdings, folder, reader)
        count += len(below)
        holdings.is_complete = count <= limits.WALKED_FOLDERS
        level = below
    skills = [found for found in holdings.skills if not is_page(found.path.parent, holdings.top)]
    holdings.skills = skills or holdings.skills
    return holdings


def plugins_above(top: Path, reader: Reader) -> list[PluginSource]:
    """Those of the folders around `top`, within its repository."""
    holdings = SourceLayout(top)
    root = repository_root(top)
    # Outside a repository, only the usual layout shows that a plugin is meant.
    parents = [each for each in top.parents if each.is_relative_to(root or top.parent.parent)]
    for folder in reversed(parents):
        _add_manifests(holdings, folder, reader)
    return holdings.plugins


def listed_plugins(marketplace: JsonFile) -> Iterator[PluginSource]:
    """Those whose source is a path."""
    folder = marketplace.path.parent.parent
    plugin_root = as_text(as_dict(marketplace.data.get("metadata")).get("pluginRoot"))
    for row in map(as_dict, as_list(marketplace.data.get("plugins"))):
        if source := as_text(row.get("source")):
            base = folder if source.startswith(".") else folder / plugin_root
            yield PluginSource(Path(os.path.normpath(base / source)), row)


def is_page(folder: Path, top: Path) -> bool:
    """Its skill file is a translation, an example or a test's, by the folders that it lies in."""
    for name in folder.relative_to(top).parts[:-1]:
        if name == USUAL_FOLDER:
            return False
        if name in _PAGE_FOLDERS:
            return True
    return False


def _visit(holdings: SourceLayout, folder: Path, reader: Reader) -> list[Path]:
    """Note what the folder holds, and give the folders to go on with."""
    entries = list_folder(folder)
    names = [entry.name for entry in entries]
    is_top = folder == holdings.top
    if MANIFEST.parent.name in names and not is_top:
        _add_manifests(holdings, folder, reader)
    if found := _skill_among(folder, names, reader, is_top):
        holdings.skills.append(found)
        # Skill files inside a skill are its examples, but a repository may be one and hold more.
        holds_more = USUAL_FOLDER in names or ".git" in names
        if not (is_top and holds_more):
            return []
    below = []
    for entry in entries:
        path = Path(entry.path)
        if entry.name in NEVER_ENTERED:
            continue
        if not is_linked(entry):
            if entry.is_dir(follow_symlinks=False):
                below.append(path)
        elif os.path.lexists(path / SKILL_FILE):
            holdings.skills.append(_found(path / SKILL_FILE, reader))
    return below


def _skill_among(folder: Path, names: list[str], reader: Reader, is_top: bool) -> Found | None:
    if SKILL_FILE in names:
        return _found(folder / SKILL_FILE, reader)
    for name in filter(is_skill_file, names):
        text = f"The file is named {name}, and only {SKILL_FILE} is read on Linux."
        # Many a page of documentation is called skill.md, so only a skill's place counts.
        if folder.parent.name == USUAL_FOLDER or is_top:
            miss = unreadable_reason(folder) or Reason(Cause.FILE_NAME_CASE, text)
            return _found(folder / name, reader)._replace(miss=miss)
    return None


def _found(file: Path, reader: Reader) -> Found:
    real_path = real(file)
    if real_path != str(file):
        reader.files.add(Path(real_path))
    return Found(file.parent.name, file, real_path)


def _add_manifests(holdings: SourceLayout, folder: Path, reader: Reader) -> None:
    """A marketplace is met before the plugins that it lists, and its rows stand for them."""
    marketplace = read_json(folder / MARKETPLACE, reader)
    if marketplace.error:
        text = f"{MARKETPLACE.name} {marketplace.error}, so nothing can be installed from it."
        reason = Reason(Cause.MARKETPLACE_MANIFEST, text, marketplace.path, line=marketplace.line)
        holdings.problems.append(reason)
    for listed in listed_plugins(marketplace):
        if listed.folder.is_relative_to(folder) and os.path.isdir(listed.folder):
            holdings.plugins.append(listed)

    manifest = read_json(folder / MANIFEST, reader)
    if manifest.error:
        text = f"{MANIFEST.name} {manifest.error}, so the whole plugin is skipped."
        reason = Reason(Cause.PLUGIN_MANIFEST, text, manifest.path, line=manifest.line)
        holdings.problems.append(reason)
    if manifest.exists and all(source.folder != folder for source in holdings.plugins):
        holdings.plugins.append(PluginSource(folder, {}))
