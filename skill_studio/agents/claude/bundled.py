"""The skills inside Claude Code's binary.

Their text is not ours to ship. It comes from the newest log, or else each has our summary and
its measured width.
"""

from collections.abc import Iterator
from typing import NamedTuple

from skill_studio.agents.claude import on_demand
from skill_studio.agents.claude.exclusions import bundled_off, workflows_off
from skill_studio.agents.claude.places import has_logs
from skill_studio.agents.shared.built_in import NO_TEXT, ROOT
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Kind, Root, Skill, State, Tier
from skill_studio.engine.survey import SurveyInputs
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
_COMMANDS_ROOT = Root(Tier.BUNDLED, kind=Kind.COMMAND)
"""For a name that only a log knows, and that stands among those that compete."""
_LONGEST_TEXT = 1_536
_PLUGINS = {"plugin-authoring": "cc-plugin-plugin-authoring@builtin"}


def bundled_skills(world: World, settings: Settings, inputs: SurveyInputs) -> Iterator[Skill]:
    logged = None
    if inputs.reads_logs and has_logs(world):
        logged = on_demand.bundled_log.logged_texts(world, settings)
    all_off = bundled_off(world, settings)
    root_of_new = ROOT
    for name, text in (logged or dict.fromkeys(BUNDLED, "")).items():
        skill = Skill(f"bundled:{name}", name, root_of_new, description=text, content=NO_TEXT)
        if known := BUNDLED.get(name):
            skill = skill._replace(root=ROOT, description=text or known.summary)
            if known.competes:
                root_of_new = _COMMANDS_ROOT
        reason = _plugin_off(_PLUGINS[name], settings) if name in _PLUGINS else all_off
        if name == "workflow-authoring":
            reason = reason or workflows_off(world, settings)
        yield skill.because(State.OFF, reason) if reason else skill


def _plugin_off(key: str, settings: Settings) -> Reason | None:
    switch = settings.get("enabledPlugins", key)
    if switch is None or switch.value is not False:
        return None
    return Reason(Cause.OVERRIDDEN, f"The setting {key} switches it off.", switch.path, key)


def longest_text(settings: Settings) -> int:
    return int(settings.value("skillListingMaxDescChars") or _LONGEST_TEXT)


def stand_in_width(skill: Skill) -> int | None:
    """The real width of a bundled skill's entry, if all we have is our summary."""
    known = BUNDLED.get(skill.name) if skill.tier is Tier.BUNDLED else None
    return known.width if known and skill.description == known.summary else None


def is_command(skill: Skill) -> bool:
    """Whether it is a bundled command. Those come last, and can lose their description."""
    if skill.tier is not Tier.BUNDLED:
        return False
    known = BUNDLED.get(skill.name)
    return known.competes if known else skill.root == _COMMANDS_ROOT


def is_hidden_from_model(skill: Skill) -> bool:
    if skill.tier is Tier.BUNDLED:
        return stand_in_width(skill) == 0
    return skill.header.hidden_from_model
