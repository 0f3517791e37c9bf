"""How an agent's installed client is asked what it offers, and how its answer is read."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from skill_studio.core.progress import ProgressTracker
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import Client
from skill_studio.sources.world import World

_VERSION = re.compile(r"[0-9]+\.[0-9]+\.[0-9]+")


class ListedSkill(NamedTuple):
    """One skill as a client lists it, or as we expect it to."""

    name: str
    line: str
    """The whole entry, for people. The fields below are what is compared."""
    text: str = ""
    """As much of the description as is listed."""
    alias: str = ""
    file: str = ""
    """Its real path, where the client gives one."""
    is_on: bool = True
    has_known_text: bool = True
    """False in a prediction that cannot know the wording, as for a bundled skill."""


class Omission(NamedTuple):
    """Something that the agent has, and that the client was asked without."""

    text: str
    """Names it and says why, in words that follow "Left out:"."""
    is_gap: bool = True
    """It may hide a difference. False for what no prediction and no run could take in."""
    plugin: str = ""
    """The name of the plugin, if it is one."""


class Answer(NamedTuple):
    version: str
    entries: tuple[ListedSkill, ...]
    model: str = ""
    omissions: tuple[Omission, ...] = ()


class FileVocabulary(NamedTuple):
    """What the agent's files say in words of its own. A report replaces or drops all else."""

    words: Collection[str]
    """Keys, fixed values, and the names of files and folders."""
    tables: Collection[str] = ()
    """The keys, and the stems of the files, whose own keys are names or paths."""
    beside: tuple[str, ...] = ()
    """The files in a skill's folder that bear on its listing."""
    models: str = "(?!)"
    """A pattern for the public names of models."""


class ClientEnvironment(Protocol):
    """Where a client runs: a scratch folder, and a mock model that is also its only proxy."""

    scratch: Path
    url: str
    tracker: ProgressTracker
    requests: list[dict[str, Any]]
    """What the mock model has been sent."""
    env: Mapping[str, str]
    """What any client needs to start, and what fences it in. It holds no credential."""

    def run(self, words: Sequence[str], env: Mapping[str, str], cwd: Path, given: str = "") -> str:
        """What the client prints, with exactly this environment. A failure is an error."""


class Driver(ABC):
    title: str
    release: str
    """The release that the rules were recorded on."""
    limits: str
    """What its answer cannot show, in a sentence or two."""
    vocabulary: FileVocabulary
    is_what_is_sent = False
    """The answer is the model's listing, in its order, and not the client's list of its skills."""

    def hazards(self, catalog: Catalog) -> list[str]:
        """What we cannot keep from running, a sentence each. The user must agree first."""
        return []

    @abstractmethod
    def variables(self, world: World) -> dict[str, str]:
        """Those of the user's variables that bear on the listing."""

    @abstractmethod
    def ask(self, catalog: Catalog, environment: ClientEnvironment) -> Answer:
        """What the client offers. Starting it leaves the user's files as they are."""

    @abstractmethod
    def expected(self, catalog: Catalog) -> list[ListedSkill]:
        """What `ask` should find, if the rules are right."""

    def recording(
        self, entries: Sequence[ListedSkill], own_names: Collection[str]
    ) -> dict[str, object]:
        """An answer as the keys of a conformance case. Only `own_names` come from its tree."""
        names = sorted(entry.name for entry in entries if entry.name in own_names and entry.is_on)
        return {"offered" if self.is_what_is_sent else "loaded": names}


def driver_of(client: Client) -> Driver:
    driver: Driver = import_module(client.module).DRIVER
    return driver


def version_in(printed: str) -> str:
    found = _VERSION.search(printed)
    return found[0] if found else ""
