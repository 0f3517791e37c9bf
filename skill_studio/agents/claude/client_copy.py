"""The scratch copy of Claude Code's own folder that `verify` hands to the client."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from skill_studio.agents.claude.client_setup import given_files, listing_variables
from skill_studio.agents.claude.places import config_dir, state_file
from skill_studio.agents.claude.plugins.places import KNOWN_FILE, RECORDS_FILE, plugins_dir
from skill_studio.core.cause import Cause
from skill_studio.core.progress import ProgressTracker
from skill_studio.core.secrets import is_secret_name
from skill_studio.core.skill import Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import Omission
from skill_studio.engine.survey import Survey, SurveyInputs
from skill_studio.sources import mirror
from skill_studio.sources.json_files import JsonFile, as_dict, as_list, read_json, read_plain_json
from skill_studio.sources.reader import Reader
from skill_studio.sources.stand_ins import stand_in

# What plugins keep for themselves, and what only an account loads.
_NOT_COPIED = ("data", "store", "synced", ".trash")
_OF_THE_ACCOUNT = re.compile(r"(?i)oauth|mcpServers")


class ScratchConfig:
    def __init__(self, catalog: Catalog, folder: Path) -> None:
        self.folder = folder
        self._catalog = catalog
        self._source = config_dir(catalog.world)
        self._plugins = plugins_dir(catalog.world, catalog.survey.settings)

    def lay(self, tracker: ProgressTracker) -> None:
        """Make the copy. The client writes to all but the folders that are linked."""
        self.folder.mkdir()
        for name in ("skills", "commands", "agents", "workflows"):
            mirror.link(self._source / name, self.folder / name)
        state = read_json(state_file(self._catalog.world), Reader())
        mirror.write_json(self.folder / ".claude.json", _harmless_state(state.data))
        not_copied = [self._plugins / name for name in _NOT_COPIED]
        mirror.copy(self._plugins, self.folder / "plugins", tracker, not_copied)
        self.write_records()

    def write_records(self) -> None:
        """Write the settings and the records of plugins, as they are before any start."""
        settings = read_json(self._source / "settings.json", Reader())
        harmless = self._moved(stand_in(settings.data))
        if isinstance(harmless.get("env"), dict):
            harmless["env"] = listing_variables(settings.data["env"])
        mirror.write_settings(settings, self.folder / "settings.json", harmless)
        for name in (RECORDS_FILE, KNOWN_FILE):
            record = read_plain_json(self._plugins / name, Reader())
            target = self.folder / "plugins" / name
            target.unlink(missing_ok=True)
            mirror.write_settings(record, target, self._moved(_without_consent(record.data)))

    def _moved(self, data: dict[str, Any]) -> dict[str, Any]:
        """The records, with their paths leading into the copy.

        The records name absolute paths, and the client marks and prunes what they lead to.
        """
        folders = (self._plugins, self.folder / "plugins")
        old, new = (json.dumps(f"{folder}{os.sep}")[:-1] for folder in folders)
        moved: dict[str, Any] = json.loads(json.dumps(data).replace(old, new))
        return moved

    def omissions(self, pins: Mapping[str, str], guards: Path) -> Iterator[Omission]:
        """What fares otherwise in the copy than in the original, by our own rules."""
        catalog = self._catalog
        world = replace(catalog.world, env={**catalog.world.env, **pins}, settings=guards)
        copied = catalog.rules.scanner.survey(world, Reader(), SurveyInputs(reads_logs=False))
        before, after = _by_plugin(catalog.survey), _by_plugin(copied)
        for name in before | after:
            if before[name] != after[name]:
                text = f"the plugin {name}, which is not whole in the client's scratch copy"
                yield Omission(text, plugin=name)
        own = _settings_in(self._source, catalog.survey)
        copy = _settings_in(self.folder, copied)
        if own and copy and bool(own.error) != bool(copy.error):
            yield Omission("your settings.json, which the scratch copy does not stand for")
        for file in given_files(catalog.survey):
            if file.error:
                yield Omission(f"--settings, which {file.error}")


def _settings_in(folder: Path, survey: Survey) -> JsonFile | None:
    path = folder / "settings.json"
    return next((file for file in survey.settings.files if file.path == path), None)


def _by_plugin(survey: Survey) -> dict[str, set[object]]:
    """What each plugin gives to the listing. One that does not load must not for the same cause."""
    given: dict[str, set[object]] = defaultdict(set)
    for plugin in survey.plugins:
        if plugin.cause is not Cause.ACCOUNT_SYNCED:
            given[plugin.name].add(plugin.cause)
    for skill in survey.skills:
        if skill.tier is Tier.PLUGIN and skill.state.is_listed:
            given[skill.root.group].add((skill.name, skill.description))
    return given


def _without_consent(records: dict[str, Any]) -> dict[str, Any]:
    """The records of plugins less each `sourceCommand`, which the client would run at a start."""
    harmless: dict[str, Any] = stand_in(records)
    for rows in as_dict(harmless.get("plugins")).values():
        for row in as_list(rows):
            as_dict(row).pop("sourceCommand", None)
    return harmless


def _harmless_state(state: dict[str, Any]) -> dict[str, Any]:
    kept = {
        key: value
        for key, value in stand_in(state).items()
        if not (is_secret_name(key) or _OF_THE_ACCOUNT.search(key))
    }
    kept["env"] = listing_variables(as_dict(state.get("env")))
    # The client moves some of a project's older keys into that project's own settings.
    kept["projects"] = {
        folder: mirror.only(as_dict(project), ["hasTrustDialogAccepted"])
        for folder, project in as_dict(state.get("projects")).items()
    }
    return kept
