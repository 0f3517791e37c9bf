"""Finding skills as the agents that only read skills folders do. Each states where it differs."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Header
from skill_studio.core.skill import SKILL_FILE, Kind, Root, Skill, State, Tier
from skill_studio.engine.ruleset import Scanner
from skill_studio.engine.scan import (
    depth_miss,
    distinct_roots,
    other_agents_roots,
    outside_roots,
    read_header,
    server_row,
    unread_skills,
)
from skill_studio.engine.survey import Extras, Survey
from skill_studio.sources.folders import DEEPEST, Found, find_commands, find_skills
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders
from skill_studio.sources.servers import Server
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World


class FolderScanner(Scanner):
    project_roots: tuple[str, ...]
    """Strongest first."""
    climbs = True
    """It reads `project_roots` in each parent too, up to the repository's root."""
    deepest = DEEPEST
    looks_inside_skills = False
    loads_root_file = True
    """A skill file directly in a skills folder is a skill."""
    moved_by: tuple[str, str] | None = None
    """A variable that moves the agent's own folder, and that folder's usual place under home."""

    @abstractmethod
    def other_roots(self, world: World, settings: Settings) -> Iterable[Root]:
        """The places outside the project, strongest first."""

    def read_settings(self, world: World, reader: Reader) -> Settings:
        return Settings()

    def read_servers(self, world: World, settings: Settings, reader: Reader) -> Iterable[Server]:
        return ()

    def name_of(self, header: Header, found: Found) -> str:
        return header.name

    def description_of(self, header: Header) -> str:
        return header.description

    def skips(self, found: Found, root: Root) -> Reason | None:
        """Why its search passes over a file that is not too deep."""
        return None

    def rejects(self, skill: Skill) -> Reason | None:
        """Why its validation refuses a file."""
        return None

    def excluded(self, world: World, settings: Settings, skills: list[Skill]) -> Iterable[Skill]:
        """Mark the skills in places that a setting or a variable rules out. They take no name."""
        return skills

    def own_folder(self, world: World) -> Path:
        variable, usual = self.moved_by or ("", "")
        return world.env_path(variable) or world.home / usual

    def roots(self, world: World, settings: Settings) -> list[Root]:
        folders = project_folders(world)[: None if self.climbs else 1]
        project = [
            Root(Tier.PROJECT, folder / name) for name in self.project_roots for folder in folders
        ]
        return distinct_roots((*project, *self.other_roots(world, settings)))

    def survey(self, world: World, reader: Reader, extras: Extras) -> Survey:
        settings = self.read_settings(world, reader)
        roots = self.roots(world, settings)
        found: dict[str, Skill] = {}
        for skill in (skill for root in roots for skill in self._in_root(root, reader, extras)):
            # One root may lie inside another.
            if skill.id not in found or skill.state.distance < found[skill.id].state.distance:
                found[skill.id] = skill
        skills = list(self.excluded(world, settings, list(found.values())))
        skills += unread_skills(self.unread_roots(world, roots), skills, self.read_skill, reader)
        servers = tuple(
            {server.name: server for server in self.read_servers(world, settings, reader)}.values()
        )
        skills += map(server_row, servers)
        return Survey(
            world,
            extras,
            tuple(skills),
            tuple(roots),
            settings,
            tuple(settings.problems()),
            servers=servers,
        )

    def _in_root(self, root: Root, reader: Reader, extras: Extras) -> Iterator[Skill]:
        if root.path is None:
            return
        if root.kind is Kind.COMMAND:
            yield from (
                self.read_skill(found, root, reader) for found in find_commands(root.path, reader)
            )
            return
        inside = self.looks_inside_skills or extras.inside_skills
        holders: set[str] = set()
        for found in find_skills(
            root.path, reader, inside_skills=inside, everywhere=self.looks_inside_skills
        ):
            parts = found.name.split("/")
            outer = next(
                filter(holders.__contains__, ("/".join(parts[:at]) for at in range(1, len(parts)))),
                None,
            )
            if not found.miss:
                holders.add(found.name)
            elif outer:
                continue
            if outer and not self.looks_inside_skills:
                text = f"It is inside the skill {outer}, and {self.about.title} does not look inside a skill."
                found = found._replace(miss=Reason(Cause.NESTED_TOO_DEEP, text))
            yield self.read_skill(found, root, reader)

    def unread_roots(self, world: World, roots: list[Root]) -> Iterator[tuple[Root, Reason]]:
        """Places where people put skills in vain."""
        if self.moved_by and (usual := world.home / self.moved_by[1]) != (
            moved := self.own_folder(world)
        ):
            text = f"It is in {world.pretty(usual)}, but {self.moved_by[0]} moves that folder to {world.pretty(moved)}."
            yield Root(Tier.USER, usual / "skills"), Reason(Cause.CONFIG_DIR_MOVED, text)
        for name in self.project_roots:
            for folder in () if self.climbs else project_folders(world)[1:]:
                text = f"It is in {world.pretty(folder / name)}, and {self.about.title} looks only in the working folder."
                yield Root(Tier.PROJECT, folder / name), Reason(Cause.OUTSIDE_PROJECT, text)
            yield from outside_roots(world, name)
        yield from other_agents_roots(world, roots, self.about.title)

    def read_skill(self, found: Found, root: Root, reader: Reader) -> Skill:
        header, miss = read_header(found, reader, self.parser.read_header)
        name = "" if miss else self.name_of(header, found)
        description = self.description_of(header)
        skill = Skill(
            str(found.path), name, root, found.path, found.real_path, root.kind, header, description
        )
        is_exempt = self.loads_root_file and not found.name
        faults = (
            [miss]
            if miss
            else [
                None if is_exempt else depth_miss(found, self.deepest) or self.skips(found, root),
                self.rejects(skill),
            ]
        )
        if not (reasons := [fault for fault in faults if fault]):
            return skill
        known_as = found.name or header.name or SKILL_FILE
        return skill._replace(
            name=known_as, state=State.NOT_LOADED, reason=reasons[0], notes=tuple(reasons[1:])
        )
