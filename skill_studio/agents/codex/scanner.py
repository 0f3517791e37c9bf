"""Where Codex finds skills, and which files it refuses."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from skill_studio.agents.codex import built_in, config, plugins
from skill_studio.agents.codex.frontmatter import yaml_value
from skill_studio.agents.shared import refusals
from skill_studio.agents.shared.folder_scanner import FolderScanner, Setup
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.header import Header
from skill_studio.core.skill import Root, Skill, State, Tier
from skill_studio.sources.folders import Found
from skill_studio.sources.json_files import as_dict, as_texts
from skill_studio.sources.plugins import Plugin
from skill_studio.sources.reader import Reader
from skill_studio.sources.servers import Server
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World

_LONGEST_NAME = 64
_POLICY_FILE = "agents/openai.yaml"
_IMPLICIT = "allow_implicit_invocation"


class CodexScanner(FolderScanner):
    project_roots = (".agents/skills", ".codex/skills")
    deepest = 6
    looks_inside_skills = True
    moved_by = config.MOVED_BY

    def read_settings(self, world: World, reader: Reader) -> Settings:
        return config.read_config(world, reader)

    def read_plugins(self, setup: Setup) -> Iterable[Plugin]:
        return plugins.read_plugins(setup)

    def read_servers(self, setup: Setup) -> Iterable[Server]:
        return config.servers(setup.world, setup.settings)

    def searched_folders(self, setup: Setup) -> list[Path]:
        return config.project_folders(setup.world, setup.settings, setup.reader)

    def other_roots(self, setup: Setup) -> Iterator[Root]:
        world = setup.world
        yield Root(Tier.USER, world.home / ".agents/skills")
        yield Root(Tier.USER, self.own_folder(world) / "skills")
        yield Root(Tier.BUNDLED, built_in.system_skills(world))
        yield Root(Tier.MANAGED, config.system_folder(world) / "skills")

    def revised(self, setup: Setup, skills: list[Skill]) -> Iterator[Skill]:
        prefixes = plugins.Prefixes(setup.reader)
        for skill in skills:
            is_named = skill.state is not State.NOT_LOADED
            prefix = prefixes.at(os.path.dirname(skill.real_path)) if is_named else ""
            if prefix:
                skill = skill._replace(name=f"{prefix}:{skill.name}")
            yield skill
        yield from built_in.unwritten(setup.world, skills)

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
        if hidden := refusals.hidden_folder(self.about.title, found):
            return hidden
        if os.path.islink(found.path):
            text = f"{found.path.name} is itself a link, and Codex follows only links to folders."
            return Reason(Cause.LINK_SKIPPED, text)
        return None

    def rejects(self, skill: Skill) -> Reason | None:
        title = self.about.title
        header = skill.header

        def given(*keys: str) -> list[str]:
            return [key for key in keys if header.frontmatter.values.get(key) is not None]

        refusal = (
            refusals.misencoded(title, header)
            or refusals.unparsed(title, header)
            or refusals.mistyped(title, header, str, *given("name", "description"))
            or refusals.mistyped(title, header, dict, *given("metadata"))
            or refusals.too_long(title, "name", len(skill.name), _LONGEST_NAME)
        )
        if refusal is None and not skill.description:
            return refusals.bad_value(title, "it has no description", "description")
        return refusal


def _policy(data: bytes) -> object:
    return as_dict(yaml_value(data.decode("utf-8-sig", "replace"))).get("policy")
