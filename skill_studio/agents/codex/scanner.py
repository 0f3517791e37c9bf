"""Where Codex finds skills, and which files it refuses."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from skill_studio.agents.codex import config, plugins
from skill_studio.agents.codex.frontmatter import yaml_value
from skill_studio.agents.shared.built_in import BuiltIn
from skill_studio.agents.shared.file_check import FileCheck
from skill_studio.agents.shared.folder_scanner import FolderScanner, Setup
from skill_studio.core.cause import Cause, FileFault, Reason, Refusal
from skill_studio.core.header import Header
from skill_studio.core.skill import SKILL_FILE, Root, Skill, State, Tier
from skill_studio.engine.survey import Survey, SurveyInputs, UseCount, UseCounter
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import as_dict, as_texts
from skill_studio.sources.reader import Reader, real
from skill_studio.sources.world import World

if TYPE_CHECKING:
    from skill_studio.agents.codex.logs import CodexLogIndex

_LONGEST_NAME = 64
_POLICY_FILE = "agents/openai.yaml"
_IMPLICIT = "allow_implicit_invocation"
_SYSTEM_SKILLS = "skills/.system"
"""Where Codex writes its built-in skills when it starts. They count before then too."""
BUILT_IN = (
    BuiltIn("imagegen", 570, "Makes and edits pictures"),
    BuiltIn("openai-docs", 624, "Answers questions on OpenAI's products"),
    BuiltIn("skill-creator", 106, "Helps to write a skill"),
    BuiltIn("skill-installer", 225, "Installs skills"),
)
_HIDDEN = (
    BuiltIn("create-statusline", 0, "Sets up a status line"),
    BuiltIn("match-settings-to-the-task", 0, "Tunes Codex's settings"),
    BuiltIn("review-agent", 0, "Reviews a change for another agent"),
)
_IS_HIDDEN = Reason(Cause.USER_ONLY, "Codex hides this built-in skill from the model.")


class CodexScanner(FolderScanner):
    project_roots = (".agents/skills", ".codex/skills")
    deepest = 6
    looks_inside_skills = True
    skips_dot_folders = True
    own_folder = config.own_folder
    read_settings = staticmethod(config.read_config)
    read_plugins = staticmethod(plugins.read_plugins)
    read_servers = staticmethod(config.servers)
    searched_folders = staticmethod(config.project_folders)

    def survey(self, world: World, reader: Reader, inputs: SurveyInputs) -> Survey:
        survey = super().survey(world, reader, inputs)
        if not inputs.reads_logs:
            return survey
        return replace(survey, use_counter=UseCounter(partial(_logged_uses, world)))

    def other_roots(self, setup: Setup) -> Iterator[Root]:
        world = setup.world
        yield Root(Tier.USER, world.home / ".agents/skills")
        yield Root(Tier.USER, config.own_folder(world) / "skills")
        yield Root(Tier.BUNDLED, config.own_folder(world) / _SYSTEM_SKILLS)
        yield Root(Tier.MANAGED, config.system_folder(world) / "skills")

    def revised(self, setup: Setup, skills: list[Skill]) -> Iterator[Skill]:
        prefixes = plugins.Prefixes(setup.reader)
        for skill in skills:
            is_named = skill.state is not State.NOT_LOADED
            prefix = prefixes.at(os.path.dirname(skill.real_path)) if is_named else ""
            if prefix:
                skill = skill._replace(name=f"{prefix}:{skill.name}")
            yield skill
        yield from _unwritten(setup.world, skills)

    def read_skill(self, found: Found, root: Root, reader: Reader) -> Skill:
        skill = super().read_skill(found, root, reader)
        if skill.state is not State.ACTIVE:
            return skill
        file = found.path.parent / _POLICY_FILE
        policy = as_dict(reader.parsed(file, _policy))
        products = [product.lower() for product in as_texts(policy.get("products"))]
        if products and "codex" not in products:
            text = f"policy.products in {_POLICY_FILE} leaves Codex out."
            reason = Reason(Cause.NOT_OFFERED, text, file, "products")
            return skill.because(State.NOT_LOADED, reason)
        if policy.get(_IMPLICIT) is False:
            text = (
                f"{_POLICY_FILE} sets policy.{_IMPLICIT} to false, "
                f"so only naming ${skill.name} runs it."
            )
            return skill.noting(Reason(Cause.USER_ONLY, text, file, _IMPLICIT))
        return skill

    def name_of(self, header: Header, found: Found) -> str:
        return " ".join(header.name.split()) or os.path.basename(os.path.dirname(found.real_path))

    def description_of(self, header: Header) -> str:
        return " ".join(header.description.split())

    def skips(self, found: Found, root: Root) -> Reason | None:
        if hidden := super().skips(found, root):
            return hidden
        if os.path.islink(found.path):
            text = f"{found.path.name} is itself a link, and Codex follows only links to folders."
            return Reason(Cause.LINK_SKIPPED, text)
        return None

    def refusals(self, skill: Skill, check: FileCheck) -> Iterator[Reason | None]:
        fault = skill.header.encoding_fault
        if fault is FileFault.BYTE_ORDER_MARK:
            yield check.refused("it starts with a byte order mark", Refusal(fault))
        elif fault:
            yield check.refused("it is not saved as UTF-8", Refusal(fault))
        yield check.unparsed()
        for key, wanted in (("name", str), ("description", str), ("metadata", dict)):
            if skill.header.frontmatter.values.get(key) is not None:
                yield check.mistyped(wanted, key)
        yield check.too_long("name", len(skill.name), _LONGEST_NAME)
        if not skill.description:
            yield check.bad_value("description", "it has no description")


def log_index(world: World) -> "CodexLogIndex":
    # Imported here, because `list` has no need of it and must start fast.
    from skill_studio.agents.codex.logs import CodexLogIndex

    return CodexLogIndex(world)


def _policy(data: bytes) -> object:
    return as_dict(yaml_value(data.decode("utf-8-sig", "replace"))).get("policy")


def _unwritten(world: World, skills: list[Skill]) -> Iterator[Skill]:
    """Stand-ins for the built-in skills not yet on disk, each with the path that it will have."""
    folder = config.own_folder(world) / _SYSTEM_SKILLS
    root = Root(Tier.BUNDLED, folder)
    written = {skill.name for skill in skills if skill.tier is Tier.BUNDLED}
    for each in (*BUILT_IN, *_HIDDEN):
        if each.name not in written:
            skill = each.as_skill(root)._replace(real_path=real(folder / each.name / SKILL_FILE))
            yield skill.noting(_IS_HIDDEN) if each in _HIDDEN else skill


def _logged_uses(world: World) -> Mapping[str, UseCount] | None:
    return log_index(world).use_counts()
