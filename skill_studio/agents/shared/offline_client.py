"""Asking a client that can list its skills with no account and no network."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from skill_studio.core.cause import Cause
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.driver import Answer, ClientEnvironment, Driver, ListedSkill, version_in
from skill_studio.sources.json_files import as_dict
from skill_studio.sources.mirror import Mirror, mark_repository
from skill_studio.sources.repository import repository_root
from skill_studio.sources.world import World

_LOADED = (State.ACTIVE, State.NAME_ONLY, State.USER_ONLY, State.OFF)
_UNREAD = (Cause.PLUGIN_DISABLED, Cause.UNTRUSTED_FOLDER)


class MirroredDriver(Driver):
    """Starts a client in a mirror of the home and the project, which holds only what it lists."""

    words: tuple[str, ...]
    """The command that prints the list."""
    inherited: tuple[str, ...] = ()
    """The variables that are handed on as they are."""
    folder_variables: tuple[str, ...] = ()
    """Those that name a place, and so move into the mirror."""
    shows_switches = True
    """Its list says which skills are switched off."""

    @abstractmethod
    def lay(self, world: World, mirror: Mirror, scratch: Path) -> Mapping[str, str]:
        """Write harmless copies of the settings. Returns the variables that guard the client."""

    @abstractmethod
    def folders(self, world: World) -> Iterator[Path]:
        """Where the client may look for skills, whatever our rules say."""

    @abstractmethod
    def read(self, printed: str, mirror: Mirror) -> Iterator[ListedSkill]: ...

    def variables(self, world: World) -> dict[str, str]:
        names = (*self.inherited, *self.folder_variables)
        return {name: world.env[name] for name in names if world.env.get(name)}

    def ask(self, catalog: Catalog, environment: ClientEnvironment) -> Answer:
        world = catalog.world
        environment.tracker.report("Copying settings…", 0.1)
        mirror = Mirror(environment.scratch / "mirror")
        home = mirror.at(world.home)
        cwd = mirror.at(world.cwd)
        env = {**environment.env, **self.variables(world)}
        env |= {"HOME": str(home), "USERPROFILE": str(home)}
        env["XDG_CONFIG_HOME"] = str(home / ".config")
        for name in self.folder_variables:
            if folder := world.env_path(name):
                env[name] = str(mirror.at(folder))
        # All is written before the first link is made, so that nothing is written through one.
        for folder in (home, cwd):
            folder.mkdir(parents=True, exist_ok=True)
        if repository := repository_root(world.cwd):
            mark_repository(mirror.at(repository))
        env |= self.lay(world, mirror, environment.scratch)
        roots = [root.path for root in catalog.survey.roots if root.path]
        for folder in sorted({*self.folders(world), *roots}):
            mirror.link(folder)
        environment.tracker.report(f"Asking {self.title} for its skills…", 0.3)
        entries = tuple(self.read(environment.run(self.words, env, cwd), mirror))
        environment.tracker.report(f"Asking {self.title} for its version…", 0.8)
        return Answer(version_in(environment.run(["--version"], env, cwd)), entries)

    def expected(self, catalog: Catalog) -> list[ListedSkill]:
        return [
            self.predicted(catalog, skill)
            for skill in catalog.skills
            if skill.state in _LOADED and skill.tier is not Tier.MCP and skill.cause not in _UNREAD
        ]

    def predicted(self, catalog: Catalog, skill: Skill) -> ListedSkill:
        is_on = skill.state is not State.OFF or not self.shows_switches
        if skill.tier is Tier.BUNDLED:
            return listed(skill.name, skill.description, "", is_on)._replace(has_known_text=False)
        return listed(skill.name, skill.description, skill.real_path, is_on)


def listed(name: str, description: str, file: str, is_on: bool = True) -> ListedSkill:
    """One entry of a client's own list.

    These lists are no listing, so they get one form, in which spacing does not count.
    """
    text = " ".join(description.split())
    head = f"- {name}" if is_on else f"- {name} [disabled]"
    return ListedSkill(name, f"{head}: {text}" if text else head, text, file=file, is_on=is_on)


def upwards(world: World) -> list[Path]:
    """The working folder, its parents and the home."""
    return list(dict.fromkeys((world.cwd, *world.cwd.parents, world.home)))


def rows_in(printed: str, title: str) -> list[dict[str, Any]]:
    """The JSON array that starts a line of the output. Notices may stand around it."""
    start = f"\n{printed}".find("\n[")
    try:
        rows, _ = json.JSONDecoder().raw_decode(printed, max(start, 0))
    except (ValueError, RecursionError):
        rows = None
    if not isinstance(rows, list):
        raise StudioError(f"{title} printed no list that we can read. Is that the right program?")
    return [as_dict(row) for row in rows]
