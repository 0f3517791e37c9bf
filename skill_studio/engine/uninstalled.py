"""Skills that are not installed: a folder, a plugin or a repository, as its author has it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from skill_studio.core import limits
from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.errors import UsageError
from skill_studio.core.skill import SKILL_FILE, Kind, Root, Skill, State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import RuleSet
from skill_studio.engine.survey import ActivationState, Survey, SurveyInputs
from skill_studio.sources.authored import is_page, listed_plugins
from skill_studio.sources.folders import (
    NEVER_ENTERED,
    Found,
    find_commands,
    find_skills,
    list_folder,
    unreadable_reason,
)
from skill_studio.sources.json_files import as_text, as_texts, read_json
from skill_studio.sources.plugins import MANIFEST, MARKETPLACE, Plugin
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.world import World


def catalog_of(world: World, rules: RuleSet, paths: Sequence[Path]) -> Catalog:
    """Each skill is judged alone: no settings, no budget, and no other skill to take its name."""
    search = _Search(world, rules)
    found: dict[str, Skill] = {}
    for path in paths:
        if not os.path.lexists(path):
            raise UsageError(f"{world.pretty(path)} does not exist.")
        for skill in search.at(path):
            # A link to a skill that was already met adds nothing.
            key = skill.real_path or skill.id
            if key not in found or not found[key].state.is_loaded:
                found[key] = skill
    survey = search.survey
    settled = [
        each
        for skill in found.values()
        for each in search.rules.lister.settle(replace(survey, skills=(skill,)), ActivationState())
    ]
    plugins = [plugin for plugin in search.plugins.values() if plugin]
    problems = [plugin.reason for plugin in plugins if plugin.reason]
    faults = [reason for plugin in plugins for _, reason in plugin.faults]
    skills = tuple(_as_authored(skill) for skill in settled)
    problems = list(dict.fromkeys([*problems, *faults]))
    survey = replace(survey, skills=skills, problems=tuple(problems), plugins=tuple(plugins))
    return Catalog(search.rules, survey, search.reader, skills, (Listing(),))


def _as_authored(skill: Skill) -> Skill:
    """Without the reasons that only an agent's default settings or budget gave it."""
    is_default = skill.reason and skill.reason.cause in (
        Cause.OVERRIDDEN,
        Cause.DESCRIPTIONS_OMITTED,
        Cause.OVER_BUDGET,
    )
    return skill._replace(state=State.ACTIVE, reason=None) if is_default else skill


class _Search:
    def __init__(self, world: World, rules: RuleSet) -> None:
        self.rules = rules
        self.reader = Reader()
        # An agent on an empty machine: its default settings, and the names of its project folders.
        nowhere = Path(os.devnull).absolute() / "nowhere"
        empty = World(
            home=nowhere / "home", cwd=nowhere / "home/project", managed_dir=nowhere, now=world.now
        )
        bare = self.rules.scanner.survey(empty, self.reader, SurveyInputs(reads_logs=False))
        self.survey = Survey(world, SurveyInputs(), (), (), bare.settings)
        projects = (
            root.path
            for root in bare.roots
            if root.tier is Tier.PROJECT and root.kind is Kind.SKILL
        )
        self.live_roots = {path.parts[-2:] for path in projects if path}
        self.plugins: dict[Path, Plugin | None] = {}
        self.entries = cache(self._entries)
        self.upwards = cache(self._ancestry)

    def at(self, path: Path) -> Iterator[Skill]:
        if os.path.isdir(path):
            skills = list(self._below(path))
            # A repository that has nothing but examples is still read.
            yield from [skill for skill in skills if not self._is_page(skill, path)] or skills
        elif path.name.lower() == SKILL_FILE.lower():
            yield from self._skill(path)
        elif folder := next(
            (each for each in self.upwards(path.parent) if os.path.isfile(each / SKILL_FILE)), None
        ):
            yield from self._skill(folder / SKILL_FILE)
        elif path.suffix == ".md":
            kind = Kind.COMMAND if "commands" in path.parts[-4:] else Kind.SKILL
            root = replace(self._root(path.parent), kind=kind)
            yield self.rules.scanner.read_skill(
                Found(path.stem, path, real(path)), root, self.reader
            )

    def _is_page(self, skill: Skill, top: Path) -> bool:
        folder = skill.folder or skill.path
        if folder is None or skill.kind is Kind.COMMAND:
            return False
        plugin = skill.root.plugin_dir and self.plugins.get(skill.root.plugin_dir)
        given = plugin.skill_paths if plugin else ()
        if folder in given or folder.parent in given:
            return False
        # A variant of one of the plugin's skills, kept beside them.
        is_outside = not any(path in folder.parents for path in given)
        has_twin = any(os.path.isfile(path / folder.name / SKILL_FILE) for path in given)
        return (is_outside and has_twin) or is_page(folder, top)

    def _below(self, top: Path) -> Iterator[Skill]:
        pending = [top]
        count = 0
        while pending:
            folder = pending.pop()
            if (count := count + 1) > limits.WALKED_FOLDERS:
                raise UsageError(
                    f"{top} has more than {limits.WALKED_FOLDERS:,} folders. "
                    "Name the ones with skills."
                )
            if folder.parts[-2:] in self.live_roots:
                root = Root(Tier.PROJECT, folder)
                yield from (
                    self.rules.scanner.read_skill(each, root, self.reader)
                    for each in find_skills(folder, self.reader)
                )
                continue
            # Elsewhere in a repository, a closed folder is unlikely to hold skills.
            if (folder == top or "skills" in folder.parts[-2:]) and (
                miss := unreadable_reason(folder)
            ):
                found = Found(folder.name, folder, real(folder), miss)
                yield self.rules.scanner.read_skill(found, self._root(folder.parent), self.reader)
                continue
            entries = list_folder(folder)
            names = {entry.name for entry in entries}
            if MARKETPLACE.parts[0] in names:
                self._plugin_at(folder)
            if folder.name == "commands" and self._has_commands(folder.parent):
                root = replace(self._root(folder), kind=Kind.COMMAND)
                yield from (
                    self.rules.scanner.read_skill(e, root, self.reader)
                    for e in find_commands(folder, self.reader)
                )
                continue
            if folder.name == "skills" and any(name.endswith(".md") for name in names):
                yield from self._loose(folder)
            files = sorted(name for name in names if name.lower() == SKILL_FILE.lower())
            if files:
                yield from self._skill(folder / files[0])
            if not files or folder == top:
                # Skill files inside a skill are its examples,
                # but a repository may be a skill and hold more.
                for entry in reversed(entries):
                    if entry.is_dir(follow_symlinks=False) and entry.name not in NEVER_ENTERED:
                        pending.append(Path(entry.path))
                    elif entry.is_symlink() and not files:
                        yield from self._linked(Path(entry.path))

    def _loose(self, folder: Path) -> Iterator[Skill]:
        """A Markdown file among the skills is only a page, unless it has a skill's fields."""
        for found in find_skills(folder, self.reader):
            if found.miss and found.miss.cause is Cause.LOOSE_FILE:
                skill = self.rules.scanner.read_skill(found, self._root(folder), self.reader)
                if skill.header.name and skill.header.description:
                    yield skill

    def _linked(self, link: Path) -> Iterator[Skill]:
        if os.path.lexists(link / SKILL_FILE):
            yield from self._skill(link / SKILL_FILE)
        elif link.parent.name == "skills" and not os.path.exists(link):
            yield self.rules.scanner.read_skill(
                Found(link.name, link, real(link)), self._root(link.parent), self.reader
            )

    def _has_commands(self, folder: Path) -> bool:
        is_agents = (
            folder.name,
            "skills",
        ) in self.live_roots and Tier.PLUGIN in self.rules.about.ranks
        return is_agents or self._plugin_at(folder) is not None

    def _skill(self, file: Path) -> Iterator[Skill]:
        folder = file.parent
        root = self._root(folder.parent, folder)
        name = folder.name
        plugin = self.plugins.get(root.plugin_dir) if root.plugin_dir else None
        live = next(
            (each for each in self.upwards(folder) if each.parts[-2:] in self.live_roots), None
        )
        if live and not plugin:
            root = Root(Tier.PROJECT, live)
            name = "/".join(folder.relative_to(live).parts)
        elif (
            plugin
            and plugin.skill_paths == (usual := plugin.folder / "skills",)
            and usual in folder.parents
        ):
            root = replace(root, path=usual)
            name = folder.relative_to(usual).as_posix()
        miss = None
        if file.name != SKILL_FILE:
            miss = Reason(
                Cause.FILE_NAME_CASE,
                f"The file is named {file.name}, and only {SKILL_FILE} is read on Linux.",
            )
        is_whole_root = folder == root.plugin_dir
        if plugin and folder.parent not in plugin.skill_paths:
            is_whole_root = is_whole_root or folder in plugin.skill_paths
        found = Found(name, file, real(file), miss, is_whole_root)
        yield self.rules.scanner.read_skill(found, root, self.reader)

    def _root(self, path: Path, folder: Path | None = None) -> Root:
        plugin = next(filter(None, map(self._plugin_at, self.upwards(folder or path))), None)
        if plugin is None:
            return Root(Tier.PROJECT, path)
        return Root(Tier.PLUGIN, path, plugin.name, plugin_id=plugin.id, plugin_dir=plugin.folder)

    def _ancestry(self, folder: Path) -> tuple[Path, ...]:
        """Up to the repository's root, and short of home."""
        if folder == self.survey.world.home:
            return ()
        is_top = folder.parent == folder or os.path.lexists(f"{folder}{os.sep}.git")
        return (folder,) if is_top else (folder, *self.upwards(folder.parent))

    def _plugin_at(self, folder: Path) -> Plugin | None:
        if Tier.PLUGIN not in self.rules.about.ranks:
            return None
        if folder not in self.plugins:
            entries = self.entries(folder).get(folder, [])
            plugin = None
            if entries or os.path.lexists(f"{folder}{os.sep}{MANIFEST}"):
                listed = [path for entry in entries for path in as_texts(entry.get("skills"))]
                first = entries[0] if entries else {"name": folder.name}
                plugin_id = f"{as_text(first.get('name'))}@source"
                row = {**first, "skills": listed} if entries else {"skills": listed}
                plugin = self.rules.scanner.read_plugin(plugin_id, folder, self.reader, row)
            self.plugins[folder] = plugin
        return self.plugins[folder]

    def _entries(self, folder: Path) -> dict[Path, list[dict[str, Any]]]:
        """The rows of the nearest marketplace, by the folder that each one's plugin is in."""
        if not os.path.lexists(f"{folder}{os.sep}{MARKETPLACE}"):
            return {} if folder.parent == folder else self.entries(folder.parent)
        rows: dict[Path, list[dict[str, Any]]] = {}
        for place, row in listed_plugins(read_json(folder / MARKETPLACE, self.reader)):
            rows.setdefault(place, []).append(dict(row))
        return rows
