"""Gemini CLI: one level deep, in the working folder only, and forgiving of bad YAML."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from skill_studio.agents.about import GEMINI
from skill_studio.agents.gemini import config
from skill_studio.agents.shared import disabled_lists, listing_xml, refusals
from skill_studio.agents.shared.built_in import BuiltIn
from skill_studio.agents.shared.disabled_lists import DisabledLists
from skill_studio.agents.shared.folder_lister import FolderLister
from skill_studio.agents.shared.folder_runner import FolderRunner
from skill_studio.agents.shared.folder_scanner import FolderScanner, Setup
from skill_studio.agents.shared.verdicts import Verdict, off_if_false
from skill_studio.core.budget import Listing
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.header import Document, Frontmatter, Header, document_from
from skill_studio.core.marked import MarkedText
from skill_studio.core.parser import Dialect
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.core.steps import Caller
from skill_studio.engine.ruleset import OFF, ON, Admission, Client, Outcome, RuleSet, Switches
from skill_studio.engine.survey import Doubt, Survey
from skill_studio.engine.trace_tools import Load, by_name
from skill_studio.sources.folders import Found
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.servers import Server
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_BUILT_IN = (
    BuiltIn("skill-creator", 230, "Helps to write a skill"),
    BuiltIn("antigravity-support", 273, "Helps with the move to Antigravity"),
)
_FIELDS = ("name", "description")


class GeminiParser(Dialect):
    """Reads line by line, where YAML does not give it a name and a description."""

    def read(self, data: bytes) -> Document:
        # Alone among the agents, it obeys a UTF-16 byte order mark.
        is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = data.decode("utf-16" if is_utf16 else "utf-8", "replace")
        return document_from(text, self._as_texts(text, self.frontmatter(text)), len(data))

    def _as_texts(self, text: str, frontmatter: Frontmatter) -> Frontmatter:
        are_texts = all(isinstance(frontmatter.values.get(key), str) for key in _FIELDS)
        if are_texts or frontmatter.error:
            return frontmatter
        by_line = self.line_by_line(text, frontmatter)
        if len(by_line.values) < len(_FIELDS):
            return frontmatter
        return frontmatter._replace(
            values={**frontmatter.values, **by_line.values},
            places={**frontmatter.places, **by_line.places},
        )


PARSER = GeminiParser(reads_lines=_FIELDS)


class GeminiScanner(FolderScanner):
    project_roots = (".agents/skills", ".gemini/skills")
    climbs = False
    deepest = 1
    moved_by = ("GEMINI_CLI_HOME", ".gemini")
    built_in = _BUILT_IN

    def own_folder(self, world: World) -> Path:
        return config.own_folder(world)

    def read_settings(self, world: World, reader: Reader) -> Settings:
        return config.read_config(world, reader)

    def read_plugins(self, setup: Setup) -> Iterable[Plugin]:
        """The extensions, strongest first.

        Of two extensions' skills with one name, the last to load stays.
        """
        return reversed(list(config.extensions(setup.world).read(setup.reader)))

    def read_servers(self, setup: Setup) -> Iterable[Server]:
        return config.servers(setup.world, setup.settings)

    def other_roots(self, setup: Setup) -> Iterator[Root]:
        own = self.own_folder(setup.world)
        yield Root(Tier.USER, own.with_name(".agents") / "skills")
        yield Root(Tier.USER, own / "skills")

    def closed(self, setup: Setup, root: Root) -> Verdict | None:
        if root.tier is not Tier.PROJECT:
            return None
        project_file = config.own_files(setup.world)[Tier.PROJECT]
        if any(file.path == project_file for file in setup.settings.files):
            return None
        reason = config.distrust(setup.world, setup.settings, setup.reader)
        return (State.NOT_LOADED, reason) if reason else None

    def doubts(self, setup: Setup, skills: list[Skill]) -> Iterator[Doubt]:
        if not config.will_ask_for_trust(setup.world, setup.settings, setup.reader):
            return
        text = "This assumes that you trust the folder, and no answer to that is on record."
        for skill in skills:
            if skill.tier is Tier.PROJECT:
                yield Doubt(skill.id, Cause.UNTRUSTED_FOLDER, text)

    def name_of(self, header: Header, found: Found) -> str:
        return re.sub(r'[:\\/<>*?"|]', "-", header.name)

    def description_of(self, header: Header) -> str:
        return header.text("description")

    def skips(self, found: Found, root: Root) -> Reason | None:
        return refusals.hidden_folder(self.about.title, found, "node_modules")

    def rejects(self, skill: Skill) -> Reason | None:
        title = self.about.title
        return (
            refusals.unparsed(title, skill.header)
            or refusals.missing(title, skill.header, "name")
            or refusals.missing(title, skill.header, "description")
        )


class GeminiLister(FolderLister):
    built_in = _BUILT_IN

    def ordered(self, survey: Survey, skills: list[Skill]) -> list[Skill]:
        """The skills in listing order.

        It loads the weakest folder first, and a stronger copy takes the weaker one's place.
        """
        ranks = {root.path: at for at, root in enumerate(reversed(survey.roots))}
        loading = [skill for skill in survey.skills if skill.state is State.ACTIVE]
        loading.sort(key=lambda skill: ranks.get(skill.root.path, -1))
        names = dict.fromkeys(skill.name for skill in loading)
        places = {name: at for at, name in enumerate(names)}
        return sorted(skills, key=lambda skill: places[skill.name])

    def switched(self, survey: Survey, skills: list[Skill]) -> Iterator[Verdict | None]:
        everything = _all_off(survey)
        lists = DisabledLists(survey.settings)
        return (everything or lists.verdict(skill) for skill in skills)

    def entry(self, survey: Survey, skill: Skill) -> str:
        location = skill.path or f"builtin/{skill.name}/SKILL.md"
        return listing_xml.tagged(
            "  ", "    ", name=skill.name, description=skill.description, location=location
        )

    def listing_text(self, announced: Listing) -> str:
        instruction = "To get a skill's instructions, call activate_skill with its name."
        return listing_xml.available_skills(instruction, announced.lines)


class GeminiRunner(FolderRunner):
    tool = by_name("activate_skill", "name")
    trace_assumption = (
        "Gemini CLI speaks another API, so the envelope is a translation. "
        "The list of supporting files is left out."
    )

    def render(self, survey: Survey, skill: Skill, document: Document, typed: str) -> MarkedText:
        return MarkedText(document.body.strip())

    def admit(
        self, survey: Survey, skill: Skill, caller: Caller, rendered: MarkedText
    ) -> Admission:
        if caller is Caller.MODEL and skill.state.is_listed:
            text = f"{self.about.title} asks the user before it activates a skill."
            return Admission(Outcome.ASKS, Reason(Cause.ASKS, text))
        return super().admit(survey, skill, caller, rendered)

    def load(self, survey: Survey, skill: Skill, content: str) -> Load:
        instructions = f"  <instructions>\n    {content}\n  </instructions>"
        result = f'<activated_skill name="{skill.name}">\n{instructions}\n</activated_skill>'
        return Load({"name": skill.name}, "Takes the body that it read at the start", result)


def _all_off(survey: Survey) -> Verdict | None:
    return off_if_false(survey.settings, ("skills", "enabled"), "every skill")


def _switch(survey: Survey, skills: Sequence[Skill], level: str, scope: Tier) -> list[SettingEdit]:
    files = config.own_files(survey.world)
    if level == OFF:
        return disabled_lists.disabling(survey, skills, files[scope])
    if verdict := _all_off(survey):
        _, reason = verdict
        raise StudioError(f"{reason.text} Change it in {survey.world.pretty(reason.path or '')}.")
    return disabled_lists.enabling(survey, skills, list(files.values()))


def _switch_extension(
    survey: Survey, plugin: Plugin, is_on: bool, scope: Tier
) -> list[SettingEdit]:
    return config.extensions(survey.world).switch(plugin, is_on, scope)


class GeminiRules(RuleSet):
    about = GEMINI
    parser = PARSER
    scanner = GeminiScanner(about, parser)
    lister = GeminiLister(about)
    runner = GeminiRunner(about)
    switches = Switches((ON, OFF), _switch, _switch_extension, reaches_plugin_skills=True)
    client = Client("gemini", "@google/gemini-cli", f"{__name__}.client")


RULES = GeminiRules()
