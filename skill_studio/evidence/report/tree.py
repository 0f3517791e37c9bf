"""The files that a catalog was read from, disguised, as a tree that can be laid out again."""

import base64
import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomlkit

from skill_studio.core.skill import Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import Driver, FileVocabulary
from skill_studio.evidence.report.disguise import Disguise, blanked
from skill_studio.sources.json_files import JsonFile, parse_object, read_json, read_toml
from skill_studio.sources.mirror import mark_repository
from skill_studio.sources.reader import Reader, read_bytes, real
from skill_studio.sources.repository import repository_root
from skill_studio.sources.world import SETTING_SOURCES, World

ROOT = "{root}"
_COMMON_WORDS = """
    SKILL skill skills md json jsonc toml yaml js agents commands plugins cache plugin
    name description version source path paths enabled true false on off user project local
"""
_DAY_MS = 86_400_000
_DAYS_AGO = re.compile(r'"\{days_ago:([0-9]+)\}"')
# Numbers from here up are times in milliseconds.
_EARLIEST_TIME = 10**12
_SETTINGS_KINDS = (".json", ".jsonc", ".toml")


@dataclass(frozen=True)
class DisguisedTree:
    files: Mapping[str, bytes]
    links: Mapping[str, str]
    start: World
    """How the agent is started. Each path is relative, and in `env` starts with `ROOT`."""
    is_repository: bool

    def keeping(self, names: Collection[str]) -> "DisguisedTree":
        files = {name: self.files[name] for name in names}
        links = {}
        for link, target in self.links.items():
            if any(Path(file).is_relative_to(target) for file in files):
                links[link] = target
        return replace(self, files=files, links=links)

    def lay(self, folder: Path, outer: World) -> World:
        """Write the tree into `folder`, and give the world in which it is read.

        `outer` gives what the client needs to start, and the managed folder, which stays.
        """
        start = self.start
        for name in (start.home, start.cwd, *start.added_dirs, *start.plugin_dirs):
            (folder / name).mkdir(parents=True, exist_ok=True)
        for file, data in self.files.items():
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(_filled(data, folder, outer.now))
        for link, target in self.links.items():
            if not os.path.lexists(folder / link):
                (folder / link).parent.mkdir(parents=True, exist_ok=True)
                (folder / link).symlink_to(folder / target)
        if self.is_repository:
            mark_repository(folder / "project")
        own = {name: value.replace(ROOT, str(folder)) for name, value in start.env.items()}
        settings = start.settings
        return replace(
            start,
            home=folder / start.home,
            cwd=folder / start.cwd,
            env={**outer.env, **own},
            added_dirs=tuple(folder / name for name in start.added_dirs),
            plugin_dirs=tuple(folder / name for name in start.plugin_dirs),
            settings=folder / settings if isinstance(settings, Path) else settings,
        )

    def as_case(self) -> dict[str, Any]:
        start = self.start
        case: dict[str, Any] = {
            "model": start.model,
            "env": dict(start.env),
            "add_dirs": [folder.as_posix() for folder in start.added_dirs],
            "flags": list(_flags(start)),
            "budget": start.budget,
            "links": {name: f"{ROOT}/{target}" for name, target in self.links.items()},
        }
        case = {key: value for key, value in case.items() if value}
        case["cwd"] = start.cwd.as_posix()
        case["git"] = ["project"] if self.is_repository else []
        case["files"] = {name: _content(data) for name, data in self.files.items()}
        return case


def _filled(data: bytes, folder: Path, now: float) -> bytes:
    text = data.decode("utf-8", "surrogateescape")
    text = _DAYS_AGO.sub(lambda days: str(int(now * 1000) - int(days[1]) * _DAY_MS), text)
    return text.replace(ROOT, folder.as_posix()).encode("utf-8", "surrogateescape")


def _content(data: bytes) -> object:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(data).decode()}


def _flags(start: World) -> Iterator[str]:
    for folder in start.plugin_dirs:
        yield from ("--plugin-dir", f"{ROOT}/{folder.as_posix()}")
    for tool in start.disallowed_tools:
        yield from ("--disallowedTools", tool)
    if isinstance(start.settings, Path):
        yield from ("--settings", f"{ROOT}/{start.settings.as_posix()}")
    if start.setting_sources != SETTING_SOURCES:
        yield from ("--setting-sources", ",".join(start.setting_sources))
    if start.permission_mode:
        yield from ("--permission-mode", start.permission_mode)
    if start.skills_off_by:
        yield start.skills_off_by


class Disguiser:
    """Builds the tree anew from disguised pieces. No byte of a file is copied as it is."""

    def __init__(self, catalog: Catalog, driver: Driver, public_names: Collection[str]) -> None:
        self._catalog = catalog
        self._driver = driver
        self._world = catalog.world
        self._vocabulary: FileVocabulary = driver.vocabulary
        words = {*_COMMON_WORDS.split(), *self._vocabulary.words, *self._vocabulary.tables}
        self.disguise = Disguise(words | catalog.rules.about.fields | set(public_names))
        self._repository = repository_root(self._world.cwd)
        self._links: dict[str, str] = {}

    def tree(self) -> DisguisedTree:
        files = {}
        for path in self._paths():
            if (data := self._disguised(path)) is not None:
                files[self.place(path)] = data
        start = self._start()
        if isinstance(self._world.settings, str):
            given, _, _ = parse_object(self._world.settings.encode("utf-8", "replace"))
            files["settings.json"] = json.dumps(self._value(given, "")).encode()
            start = replace(start, settings=Path("settings.json"))
        return DisguisedTree(files, self._links, start, self._repository is not None)

    def _paths(self) -> list[Path]:
        """The files that bear on the listing.

        Managed skills are left out: no client can be pointed at another such folder.
        """
        catalog = self._catalog
        paths = {path for path in catalog.reader.files if path.suffix in _SETTINGS_KINDS}
        for skill in catalog.skills:
            is_own = skill.tier not in (Tier.BUNDLED, Tier.MANAGED, Tier.MCP)
            if skill.path and is_own:
                paths.add(skill.path)
                paths.update(skill.path.parent / name for name in self._vocabulary.beside)
        return sorted(paths)

    def _start(self) -> World:
        world = self._world
        variables = self._driver.variables(world)
        settings = world.settings
        return replace(
            world,
            home=Path("home"),
            cwd=Path(self._named(world.cwd)),
            env={name: self._variable(value) for name, value in variables.items()},
            added_dirs=tuple(Path(self.place(folder)) for folder in world.added_dirs),
            plugin_dirs=tuple(Path(self.place(folder)) for folder in world.plugin_dirs),
            model=self._text(world.model) if world.model else None,
            settings=Path(self.place(settings)) if isinstance(settings, Path) else None,
            disallowed_tools=tuple(map(self.disguise.name, world.disallowed_tools)),
        )

    def place(self, path: Path) -> str:
        """Where a file goes in the tree. The links on the way to it are noted."""
        base, _ = self._base(path)
        for step in (*reversed(path.parents), path):
            if base in step.parents and os.path.islink(step) and os.path.exists(step):
                target = Path(real(step))
                self._links[self._named(step)] = self._named(target)
                return self.place(target / path.relative_to(step))
        return self._named(path)

    def _base(self, path: Path) -> tuple[Path, str]:
        """The nearest of the home and the project that holds a path, and its name in the tree."""
        bases = {self._repository or self._world.cwd: "project", self._world.home: "home"}
        bases |= {Path(real(base)): name for base, name in bases.items()}
        for folder in (path, *path.parents):
            if folder in bases:
                return folder, bases[folder]
        return Path(path.anchor), "elsewhere"

    def _named(self, path: Path) -> str:
        base, name = self._base(path)
        return "/".join([name, *map(self.disguise.name, path.relative_to(base).parts)])

    def _disguised(self, path: Path) -> bytes | None:
        if path.suffix == ".toml":
            return self._settings(read_toml(path, Reader()))
        if path.suffix in _SETTINGS_KINDS:
            return self._settings(read_json(path, Reader(), comments=True))
        data = read_bytes(path)
        if not isinstance(data, bytes):
            return None
        text = data.decode("utf-8", "surrogateescape")
        if path.suffix == ".js":
            text = self.disguise.script(text)
        elif path.suffix == ".yaml":
            text = self.disguise.document(f"---\n{text}").removeprefix("---\n")
        else:
            text = self.disguise.document(text)
        return text.encode("utf-8", "surrogateescape")

    def _settings(self, file: JsonFile) -> bytes | None:
        if not file.exists:
            return None
        if file.error:
            return b"{ broken"
        data = self._value(file.data, file.path.stem)
        if file.path.suffix == ".toml":
            return tomlkit.dumps(data).encode()
        return json.dumps(data, ensure_ascii=False).encode("utf-8", "replace")

    def _value(self, value: object, key: str) -> Any:
        if isinstance(value, dict):
            return self._table(value, key)
        if isinstance(value, list):
            return [self._value(item, "") for item in value]
        if isinstance(value, str):
            return blanked(value) if key == "description" else self._text(value)
        if isinstance(value, int | float) and value >= _EARLIEST_TIME:
            days = max(int(self._world.now * 1000 - min(value, self._world.now * 1000)), 0)
            return f"{{days_ago:{days // _DAY_MS}}}"
        if value is None or isinstance(value, int | float):
            return value
        return ""

    def _table(self, table: dict[str, Any], key: str) -> dict[str, Any]:
        """A table, disguised, without the keys that play no part, such as hooks and secrets."""
        if key == "env":
            texts = {name: str(value) for name, value in table.items()}
            variables = self._driver.variables(replace(self._world, env=texts))
            return {name: self._variable(value) for name, value in variables.items()}
        if key in self._vocabulary.tables:
            return {self._text(name): self._value(value, "") for name, value in table.items()}
        return {
            name: self._value(value, name)
            for name, value in table.items()
            if name in self.disguise.vocabulary
        }

    def _variable(self, value: str) -> str:
        if re.fullmatch(r"[0-9]{1,7}", value):
            return value
        if os.path.isabs(value):
            return os.pathsep.join(map(self._text, value.split(os.pathsep)))
        return self._text(value)

    def _text(self, text: str) -> str:
        if re.fullmatch(self._vocabulary.models, text):
            return text
        if "://" in text:
            return "https://example.invalid/"
        if os.path.isabs(text):
            return f"{ROOT}/{self._named(Path(os.path.normpath(text)))}"
        return self.disguise.name(text)
