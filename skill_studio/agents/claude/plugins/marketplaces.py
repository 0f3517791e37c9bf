"""The marketplaces that Claude Code knows: where each lies, what it lists, and if it counts."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from skill_studio.agents.claude.places import joined
from skill_studio.agents.claude.plugins import schema
from skill_studio.agents.claude.plugins.layout import Entry
from skill_studio.agents.claude.plugins.places import KNOWN_FILE, plugins_dir
from skill_studio.agents.claude.plugins.source_policy import (
    LOCAL_KINDS,
    Source,
    SourcePolicy,
    github_repository,
)
from skill_studio.agents.claude.settings import (
    is_full_path,
    is_trusted,
    own_folders,
    without_project,
)
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.shapes import place_of, record, switch, table_of, text
from skill_studio.sources.json_files import (
    JsonFile,
    as_dict,
    as_list,
    as_text,
    read_json,
    read_plain_json,
    source_text,
)
from skill_studio.sources.plugins import MARKETPLACE
from skill_studio.sources.reader import Reader
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_DECLARED = "extraKnownMarketplaces"
_ROW = record(
    {
        "source": schema.MARKETPLACE_SOURCE,
        "installLocation": text,
        "lastUpdated": text,
        "autoUpdate": switch,
    },
    ("source", "installLocation", "lastUpdated"),
)
_SOURCE_KEYS = ("source", "url", "ref", "path", "sparsePaths", "skipLfs", "headers", "package")
_IN_A_PLUGINS_FOLDER = re.compile(r"(.*[\\/]plugins)[\\/]((?:cache|marketplaces)[\\/].+)")


class Marketplace(NamedTuple):
    name: str
    folder: Path | None = None
    """What its relative sources start from. One that was added by URL has none."""
    catalog: Mapping[str, Any] = {}
    entries: Mapping[str, Entry] = {}
    is_live: bool = False
    """Its plugins load from its own folder, whatever is installed."""
    fault: Reason | None = None
    """Why none of its plugins loads."""

    @property
    def ban(self) -> Reason | None:
        """The managed policy that forbids it, and so any install from it."""
        return self.fault if self.fault and self.fault.cause is Cause.POLICY else None

    def entry(self, name: str) -> Entry:
        """A plugin's entry. Of an entry that has a slip, the client keeps only the name."""
        entry = self.entries.get(name, {})
        source = entry.get("source")
        is_astray = isinstance(source, str) and not self._relative(source)
        if entry and (is_astray or any(schema.ENTRY({**entry, "name": "any"}, ()))):
            return {"name": name}
        return entry

    def folder_of(self, entry: Entry) -> Path | None:
        """The plugin's folder, if the marketplace itself holds it."""
        path = self._relative(as_text(entry.get("source")))
        if self.folder is None or not path or schema.climbs_out(path):
            return None
        return joined(self.folder, path)

    def _relative(self, source: str) -> str:
        root = as_text(as_dict(self.catalog.get("metadata")).get("pluginRoot"))
        return schema.source_path(source, "" if schema.climbs_out(root) else root)

    def successor(self, name: str) -> str:
        """The listed name that a plugin was renamed to, if its own is no longer listed."""
        renames = dict(as_dict(self.catalog.get("renames")))
        later = name
        while later and later not in self.entries:
            later = as_text(renames.pop(later, None))
        return "" if later == name else later


class Marketplaces:
    def __init__(self, world: World, settings: Settings, reader: Reader) -> None:
        self.folder = plugins_dir(world, settings)
        self.seeds = own_folders("CLAUDE_CODE_PLUGIN_SEED_DIR", world, settings)
        """Read-only plugins folders, such as a container's image brings."""
        self.known = read_plain_json(self.folder / KNOWN_FILE, reader)
        self.policy = SourcePolicy(world, settings)
        self._has_bad_row = any(table_of(_ROW)(self.known.data, ()))
        self._world = world
        self._settings = settings
        self._reader = reader
        self._read: dict[str, Marketplace] = {}

    def __getitem__(self, name: str) -> Marketplace:
        if name not in self._read:
            is_recorded = name in self.known.data
            self._read[name] = self._recorded(name) if is_recorded else self._unrecorded(name)
        return self._read[name]

    def __iter__(self) -> Iterator[Marketplace]:
        names = dict.fromkeys([*self.known.data, *self._settings.table(_DECLARED)])
        return map(self.__getitem__, names)

    def located(self, written: str) -> Path:
        """Where a recorded path leads. One in another machine's plugins folder is taken as ours."""
        parts = _IN_A_PLUGINS_FOLDER.fullmatch(written)
        is_absolute = os.path.isabs(written) or PureWindowsPath(written).is_absolute()
        if parts and is_absolute and not os.path.isdir(parts[1]):
            return self.folder.joinpath(*PureWindowsPath(parts[2]).parts)
        return self._world.to_read(Path(written))

    def _recorded(self, name: str) -> Marketplace:
        row = as_dict(self.known.data[name])
        # With one bad row, the client still finds each catalog, but trusts no row's source.
        trusted = {} if self._has_bad_row else as_dict(row.get("source"))
        fault = self.policy.refusal(f"the marketplace {name}", trusted)
        fault = fault or self._borrowed_name(name, trusted) or self._redeclared(name, trusted)
        location = self.located(as_text(row.get("installLocation")))
        is_live = trusted.get("source") in LOCAL_KINDS
        return self._at(location, name, is_live, fault)

    def _unrecorded(self, name: str) -> Marketplace:
        """A marketplace that the client has no record of.

        A folder that settings name by its full path counts at once. The rest are fetched.
        """
        declared = self._declared(name, self._settings)
        in_effect = self._settings
        if not is_trusted(self._world, self._settings):
            in_effect = without_project(self._world, self._settings)
        written = as_text(declared.get("path")) if declared.get("source") in LOCAL_KINDS else ""
        location = self._world.path(written) if written else self._seeded(name)
        if declared.get("source") == "file" and location:
            location = location.parent.parent
        refusal = self.policy.refusal(f"the marketplace {name}", declared) if declared else None
        is_in_effect = bool(declared) and declared == self._declared(name, in_effect)
        if location and is_full_path(written) and is_in_effect and not self.known.error:
            found = self._at(location, name, True, refusal)
            if found.fault or found.catalog.get("name") == name:
                return found
        said = f"The marketplace {name} is not in {KNOWN_FILE}."
        cause = Cause.PLUGIN_MANIFEST
        if self.known.error:
            said = f"{KNOWN_FILE} {self.known.error}, so no marketplace is known."
        elif is_in_effect or (location and not declared):
            cause = Cause.NOT_MODELLED
            said += " A start tries to add it in the background, so its plugins may come late."
        elif declared:
            said += " A start in a trusted folder adds it."
        fault = refusal or Reason(cause, said, self.known.path, name)
        return self._at(location or Path(), name, False, fault)

    def _at(self, location: Path, name: str, is_live: bool, fault: Reason | None) -> Marketplace:
        if not location.is_absolute():
            said = f"{KNOWN_FILE} gives no full path for the marketplace {name}."
            unplaced = Reason(Cause.PLUGIN_MANIFEST, said, self.known.path, name)
            return Marketplace(name, fault=fault or unplaced)
        self._reader.files.add(location)
        is_lone_file = os.path.isfile(location)
        # A source's own `path` to the catalog counts at the install, and not at a start.
        file = read_json(location if is_lone_file else location / MARKETPLACE, self._reader)
        entries: dict[str, Entry] = {}
        for entry in map(as_dict, as_list(file.data.get("plugins"))):
            entries.setdefault(as_text(entry.get("name")), entry)
        entries.pop("", None)
        folder = None if is_lone_file else location
        fault = fault or self._catalog_fault(name, file)
        return Marketplace(name, folder, file.data, entries, is_live, fault)

    def _catalog_fault(self, name: str, file: JsonFile) -> Reason | None:
        line = file.line
        if not file.exists:
            fault = f"is not at {self._world.pretty(file.path)}"
        elif file.error:
            fault = file.error
        elif misfit := next(schema.LOADABLE_MARKETPLACE(file.data, ()), None):
            fault = f"has a slip ({misfit.name} {misfit.clause})"
            line = place_of(misfit.keys, source_text(file.path, self._reader))[0]
        else:
            return None
        said = f"The catalog of the marketplace {name} {fault}, so none of its plugins loads."
        return Reason(Cause.MARKETPLACE_MANIFEST, said, file.path, line=line)

    def _seeded(self, name: str) -> Path | None:
        for seed in self.seeds:
            place = seed / "marketplaces" / name
            if name in read_json(seed / KNOWN_FILE, self._reader).data and os.path.exists(place):
                return place
        return None

    def _declared(self, name: str, settings: Settings) -> Source:
        source = as_dict(settings.value(_DECLARED, name, "source"))
        return {} if any(schema.MARKETPLACE_SOURCE(source, ())) else source

    def _redeclared(self, name: str, source: Source) -> Reason | None:
        """The fault of a marketplace whose declared source has changed.

        A copy that was fetched from one source does not stand in for another.
        """
        settings = without_project(self._world, self._settings)
        declared = self._declared(name, settings)
        if not declared or source.get("source") in (None, "settings", *LOCAL_KINDS):
            return None
        is_same = all(declared.get(key) == source.get(key) for key in _SOURCE_KEYS)
        if is_same and github_repository(declared) == github_repository(source):
            return None
        said = (
            f"{_DECLARED} gives {name} another source than it was fetched from, "
            "so its plugins wait until a start has fetched that one."
        )
        setting = settings.get(_DECLARED, name)
        return Reason(Cause.MARKETPLACE_MANIFEST, said, setting and setting.path, name)

    def _borrowed_name(self, name: str, source: Source) -> Reason | None:
        is_anthropics = github_repository(source).startswith("anthropics/")
        if name not in schema.KEPT_FOR_ANTHROPIC or is_anthropics or not source:
            return None
        said = f"The name {name} is kept for Anthropic's own marketplace, and this is another."
        return Reason(Cause.MARKETPLACE_MANIFEST, said, self.known.path, name)
