"""The skills inside Claude Code's binary. Their text is not ours, so each has our summary and its measured width."""

from collections.abc import Iterator
from typing import NamedTuple

from skill_studio.agents.survey import Extras
from skill_studio.core.skill import Reason, Root, Skill, State, Tier
from skill_studio.sources.reader import Reader
from skill_studio.sources.settings import Settings
from skill_studio.sources.world import World


class Bundled(NamedTuple):
    summary: str
    width: int = 0
    """Of its whole entry; 0 for one that the model is not told of."""
    competes: bool = False
    """It can lose its description like any other skill."""


BUNDLED = {
    "dataviz": Bundled("Designs charts, plots and dashboards", 1447),
    "update-config": Bundled("Changes the agent's settings, hooks and permissions", 707),
    "keybindings-help": Bundled("Customises the agent's keyboard shortcuts", 248),
    "code-review": Bundled("Looks for bugs in a diff or pull request", 1075),
    "simplify": Bundled("Tidies up code that was just changed", 188),
    "fewer-permission-prompts": Bundled("Proposes permission rules for harmless commands", 191),
    "loop": Bundled("Repeats a prompt on a timer", 344),
    "claude-api": Bundled("Reference for the Claude API and its SDKs", 1184),
    "workflow-authoring": Bundled("Helps to write workflow scripts", 252),
    "run": Bundled("Starts the project's app to try a change", 368),
    "plugin-authoring": Bundled("Helps to write plugins", 275),
    "init": Bundled("Writes a first CLAUDE.md", 67, competes=True),
    "security-review": Bundled("Checks pending changes for security flaws", 90, competes=True),
    "deep-research": Bundled("Researches a question across many sources"),
    "verify": Bundled("Checks that a change works"),
    "debug": Bundled("Looks into a problem with the agent's own session"),
    "batch": Bundled("Spreads a large change over parallel agents"),
    "doctor": Bundled("Checks the agent's installation"),
    "run-skill-generator": Bundled("Writes a skill that runs this project"),
}
# Not skills, but their names are taken, so none can be an alias.
BUILT_IN_COMMANDS = frozenset(
    {"add-dir", "agents", "clear", "compact", "config", "context", "diff", "effort", "exit", "export", "help", "hooks"}
    | {"ide", "login", "logout", "mcp", "memory", "model", "permissions", "plan", "plugin", "rename", "resume"}
    | {"rewind", "skills", "status", "tasks", "theme", "usage"}
)
ROOT = Root(Tier.BUNDLED)
_OWN_SWITCHES = {"plugin-authoring": "cc-plugin-plugin-authoring@builtin"}
_NO_TEXT = b"This skill is built into the agent. Its text is not on disk, so it cannot be shown.\n"


def bundled_skills(world: World, settings: Settings, reader: Reader, extras: Extras) -> Iterator[Skill]:
    for name, bundled in BUNDLED.items():
        skill = Skill(f"bundled:{name}", name, ROOT, description=bundled.summary, content=_NO_TEXT)
        key = _OWN_SWITCHES.get(name, "disableBundledSkills")
        switch = settings.get("enabledPlugins", key) if name in _OWN_SWITCHES else settings.get(key)
        if switch and switch.value is (name not in _OWN_SWITCHES):
            yield skill.because(
                State.OFF, Reason("overridden", f"The setting {key} switches it off.", switch.path, key)
            )
        else:
            yield skill


def is_command(skill: Skill) -> bool:
    """These come last in the listing."""
    return skill.tier is Tier.BUNDLED and BUNDLED[skill.name].competes


def is_hidden_from_model(skill: Skill) -> bool:
    return not BUNDLED[skill.name].width if skill.tier is Tier.BUNDLED else skill.header.hidden_from_model
