"""What the agents that only read skills folders have in common. Each states where it differs."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from skill_studio.agents.shared.common import MODEL_ONLY
from skill_studio.core.budget import Entry, Listing
from skill_studio.core.cause import Cause, Reason, Rival
from skill_studio.core.dialects import Dialect
from skill_studio.core.header import Document, Header, document_from
from skill_studio.core.marked import MarkedText
from skill_studio.core.skill import SKILL_FILE, Kind, Root, Skill, State, Tier
from skill_studio.core.steps import Caller
from skill_studio.core.text import utf16_length
from skill_studio.engine.ruleset import Admission, Outcome, RuleSet
from skill_studio.engine.scan import (
    depth_miss,
    distinct_roots,
    other_agents_roots,
    outside_roots,
    read_header,
    server_row,
    unread_skills,
)
from skill_studio.engine.survey import Extras, Progress, Survey
from skill_studio.sources.folders import DEEPEST, Found, find_commands, find_skills
from skill_studio.sources.reader import Reader
from skill_studio.sources.repository import project_folders
from skill_studio.sources.servers import Server
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

Verdict = tuple[State, Reason]


class FolderRules(RuleSet):
    ranks: tuple[Tier, ...] = (Tier.PROJECT, Tier.USER, Tier.MCP)
    dialect = Dialect()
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

    @abstractmethod
    def entry(self, survey: Survey, skill: Skill) -> str:
        """A skill's whole text in the listing."""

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

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterable[Verdict | None]:
        """For each loaded skill, the field or setting that holds it back."""
        return [None] * len(skills)

    def ordered(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        """From load order to listing order."""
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
                text = f"It is inside the skill {outer}, and {self.title} does not look inside a skill."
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
                text = f"It is in {world.pretty(folder / name)}, and {self.title} looks only in the working folder."
                yield Root(Tier.PROJECT, folder / name), Reason(Cause.OUTSIDE_PROJECT, text)
            yield from outside_roots(world, name)
        yield from other_agents_roots(world, roots, self.title)

    def read_document(self, data: bytes) -> Document:
        text = data.decode("utf-8", "replace")
        return document_from(text, self.dialect.read(text), len(data))

    def read_skill(self, found: Found, root: Root, reader: Reader) -> Skill:
        header, miss = read_header(found, reader, self.read_header)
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

    def settle(self, survey: Survey, progress: Progress) -> list[Skill]:
        skills = list(self._contested(survey))
        loaded = self.ordered(survey, [skill for skill in skills if skill.state is State.ACTIVE])
        settled = [
            _under(verdict, skill)._replace(handles=(skill.name,))
            for skill, verdict in zip(loaded, self.switched(survey, loaded), strict=True)
        ]
        return [
            *self.fitted(survey, settled),
            *(skill for skill in skills if skill.state is not State.ACTIVE),
        ]

    def _contested(self, survey: Survey) -> Iterator[Skill]:
        files: dict[tuple[str, str], Skill] = {}
        rivals: dict[str, list[Skill]] = {}
        for skill in survey.skills:
            if (
                skill.state is State.ACTIVE
                and files.setdefault((skill.real_path or skill.id, skill.name), skill) is skill
            ):
                rivals.setdefault(skill.name, []).append(skill)
        for skill in survey.skills:
            if skill.state is not State.ACTIVE:
                yield skill
            elif (first := files[skill.real_path or skill.id, skill.name]) is not skill:
                text = f"It is the same file as {survey.world.pretty(first.path or '')}, which loads already."
                yield skill.because(
                    State.DUPLICATE, Reason(Cause.SAME_FILE, text, facts=Rival(first.id))
                )
            else:
                yield (
                    self.among(rivals[skill.name], skill, survey.world)
                    if len(rivals[skill.name]) > 1
                    else skill
                )

    def among(self, rivals: list[Skill], skill: Skill, world: World) -> Skill:
        """What becomes of one of the skills that share a name. They are in load order."""
        if (winner := rivals[0]) is skill:
            return skill
        rule = "the first to load keeps it"
        if winner.tier is not skill.tier:
            rule = f"{winner.tier} comes before {skill.tier}"
        elif winner.root.path != skill.root.path:
            rule = f"{self.title} ranks {world.pretty(winner.root.path or '')} above {world.pretty(skill.root.path or '')}"
        text = f"The {winner.tier} {winner.kind} at {world.pretty(winner.path or '')} has the name {skill.name}: {rule}."
        return skill.because(State.SHADOWED, Reason(Cause.SHADOWED, text, facts=Rival(winner.id)))

    def fitted(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        """Mark the skills for which the listing has no room at all."""
        return skills

    def crowded_out(self, skill: Skill) -> Skill:
        text = f"{self.title}'s listing is so full that not even its name fits, and the model never hears of it."
        return skill.because(State.USER_ONLY, Reason(Cause.OVER_BUDGET, text))

    def allocate(self, survey: Survey, skills: Sequence[Skill]) -> Listing:
        lines = ((skill, self.entry(survey, skill)) for skill in skills)
        entries = (
            Entry(skill.id, line, utf16_length(line), utf16_length(line), skill.description)
            for skill, line in lines
        )
        return Listing(tuple(entries), unit="characters")

    def render_call(
        self, survey: Survey, skill: Skill, document: Document, typed: str
    ) -> MarkedText:
        return (
            self.render(survey, skill, document, "")
            if self.syntax is None
            else MarkedText(document.body.strip())
        )

    def admit(
        self, survey: Survey, skill: Skill, caller: Caller, rendered: MarkedText
    ) -> Admission:
        if skill.state is State.OFF:
            return Admission(Outcome.REFUSED, skill.reason)
        if (
            caller is Caller.USER
            and "user-invocable" in self.fields
            and not skill.header.user_invocable
        ):
            return Admission(Outcome.REFUSED, MODEL_ONLY)
        return super().admit(survey, skill, caller, rendered)


def _under(verdict: Verdict | None, skill: Skill) -> Skill:
    """A note that has become the reason is not repeated."""
    if verdict is None:
        return skill
    state, reason = verdict
    return skill._replace(
        state=state, reason=reason, notes=tuple(note for note in skill.notes if note is not reason)
    )
