"""What Claude Code sends when a skill runs."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from skill_studio.agents.claude import on_demand
from skill_studio.agents.claude.listing import DEFAULT_MODEL, model_of
from skill_studio.agents.claude.permissions import Mode, permission_mode
from skill_studio.agents.claude.places import config_dir, plugin_data_dir
from skill_studio.core.header import Document
from skill_studio.core.marked import Mark, MarkedText, Replacement
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.core.snippets import find_snippets
from skill_studio.core.substitution import Syntax, fill_variables, substitute
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import as_dict, as_text

if TYPE_CHECKING:
    from skill_studio.agents.claude.shell.approval import Objection, ShellRules

BASE_DIRECTORY = "Base directory for this skill: "
_SHELL_DISABLED = "[shell command execution disabled by policy]"
_RUN_THIS = "run this first, exactly as written, and use its output:"
_AUTHORING = "workflow-authoring"
_AUTHORING_HINT = (
    "If the user asks you to modify this workflow or write a new script,"
    f" load the `{_AUTHORING}` skill first."
)
_OPTION = re.compile(r"\$\{user_config\.([^}\s$]+)\}")
_VARIABLE = re.compile(r"\$\{([A-Z_]+)\}")


def variables_of(survey: Survey, skill: Skill) -> dict[str, str | None]:
    """The variables that are filled in. `None` is a value that only a running agent has."""
    variables = {
        "CLAUDE_PROJECT_DIR": survey.world.cwd.as_posix(),
        "CLAUDE_SESSION_ID": None,
        "CLAUDE_EFFORT": skill.header.effort or _usual_effort(survey),
    }
    if skill.folder and _has_base_directory(skill):
        variables["CLAUDE_SKILL_DIR"] = skill.folder.as_posix()
    if skill.root.plugin_dir:
        data = plugin_data_dir(survey.world, skill.root.plugin_id)
        variables["CLAUDE_PLUGIN_ROOT"] = skill.root.plugin_dir.as_posix()
        variables["CLAUDE_PLUGIN_DATA"] = data.as_posix()
    return variables


def _usual_effort(survey: Survey) -> str | None:
    if chosen := as_text(survey.settings.value("effortLevel")):
        return chosen
    is_default_model = model_of(survey).name.removesuffix("[1m]") == DEFAULT_MODEL
    return "medium" if is_default_model else None


def runs_snippets(survey: Survey, skill: Skill) -> bool:
    if skill.tier is Tier.MCP or skill.kind is Kind.WORKFLOW:
        return False
    return not survey.settings.value("disableSkillShellExecution")


def render(
    survey: Survey, skill: Skill, document: Document, typed: str, syntax: Syntax
) -> MarkedText:
    if skill.kind is Kind.WORKFLOW:
        return MarkedText(_workflow_request(survey, skill, typed))
    content = substitute(document.body, typed, document.header.argument_names, syntax)
    content = fill_variables(content, variables_of(survey, skill))
    content = content.replaced(_filled_options(survey, skill, content.text))
    if skill.tier is not Tier.MCP:
        content = _with_snippets(survey, skill, content)
    if _has_base_directory(skill):
        return content.with_prefix(f"{BASE_DIRECTORY}{skill.folder}\n\n")
    return content


def objections(survey: Survey, skill: Skill, commands: list[str]) -> list["Objection | None"]:
    """What the permission check says to each of a skill's snippets."""
    if not commands:
        return []
    variables = variables_of(survey, skill)
    rules = _shell_rules(survey, skill, variables)

    def filled(variable: re.Match[str]) -> str:
        # The shell never sees a variable of the agent's, even one whose value we do not know.
        return variables.get(variable[1], variable[0]) or variable[1]

    return [rules.objection(_VARIABLE.sub(filled, command)) for command in commands]


def _shell_rules(survey: Survey, skill: Skill, variables: Mapping[str, str | None]) -> "ShellRules":
    """What this skill's snippets are held to. Its own rules have their variables filled in."""
    world = survey.world

    def listed(key: str) -> tuple[str, ...]:
        return tuple(rule.value for rule in survey.settings.texts("permissions", key))

    mode, _ = permission_mode(survey)
    is_powershell = skill.header.text("shell").lower() == "powershell"
    tool = "PowerShell" if is_powershell else "Bash"
    own = [fill_variables(MarkedText(rule), variables).text for rule in skill.header.allowed_tools]
    if mode is Mode.BYPASS:
        own.append(tool)
    granted = map(world.path, listed("additionalDirectories"))
    return on_demand.approval.ShellRules(
        cwd=world.cwd,
        home=world.home,
        working_folders=(world.cwd, *world.added_dirs, *granted),
        allow=(*own, *listed("allow")),
        ask=listed("ask"),
        deny=listed("deny"),
        tool=tool,
        accepts_edits=mode is Mode.ACCEPT_EDITS,
    )


def _with_snippets(survey: Survey, skill: Skill, content: MarkedText) -> MarkedText:
    snippets = find_snippets(content.text)
    if not runs_snippets(survey, skill):
        notices = (Replacement(*each[:2], _SHELL_DISABLED, Mark.ADDED) for each in snippets)
        return content.replaced(notices)
    if permission_mode(survey)[0] is not Mode.AUTO:
        return content.marking((start, end, Mark.SHELL) for start, end, _ in snippets)
    found = objections(survey, skill, [each.command for each in snippets])
    replacements = []
    for (start, end, command), objection in zip(snippets, found, strict=True):
        text = content.text[start:end]
        if objection and objection.hindrance is on_demand.approval.Hindrance.UNAPPROVED:
            text = _handed_over(command)
        replacements.append(Replacement(start, end, text, Mark.SHELL))
    return content.replaced(replacements)


def _handed_over(command: str) -> str:
    if "\n" in command:
        return f"[{_RUN_THIS}]\n```\n{command}\n```"
    return f"[{_RUN_THIS} `{command}`]"


def _filled_options(survey: Survey, skill: Skill, text: str) -> Iterator[Replacement]:
    """The replacements for `${user_config.KEY}` in a plugin's skill."""
    if skill.tier is not Tier.PLUGIN or "${user_config." not in text:
        return
    values = _option_values(survey, skill.root.plugin_id)
    for option in _OPTION.finditer(text):
        if option[1] in values:
            yield Replacement(*option.span(), values[option[1]], Mark.VARIABLE)


def _option_values(survey: Survey, plugin_id: str) -> dict[str, str]:
    plugin = next((each for each in survey.plugins if each.id == plugin_id), None)
    declared = as_dict(plugin.manifest.data.get("userConfig")) if plugin else {}
    chosen = _chosen_options(survey, plugin_id)
    values = {}
    for key, declaration in declared.items():
        option = as_dict(declaration)
        value = chosen.get(key, option.get("default"))
        if option.get("sensitive") is True:
            values[key] = f"[sensitive option '{key}' not available in skill content]"
        elif value is not None:
            values[key] = _option_text(value)
    return values


def _chosen_options(survey: Survey, plugin_id: str) -> dict[str, object]:
    """The values that the user gave a plugin's options.

    A project's settings cannot set an option.
    """
    users_file = config_dir(survey.world) / "settings.json"
    chosen: dict[str, object] = {}
    for options, path in survey.settings.each("pluginConfigs", plugin_id, "options"):
        if path.parent.name != ".claude" or path in (users_file, survey.world.settings):
            chosen |= as_dict(options)
    return chosen


def _option_text(value: object) -> str:
    items = value if isinstance(value, list) else [value]
    return ",".join(item if isinstance(item, str) else json.dumps(item) for item in items)


def _workflow_request(survey: Survey, skill: Skill, typed: str) -> str:
    """The message that asks the model to start a workflow. It never sees the script."""
    call = f"name: {json.dumps(skill.name, ensure_ascii=False)}"
    if typed:
        call += f", args: {json.dumps(typed, ensure_ascii=False)}"
    about = [skill.description, skill.header.when_to_use]
    if skill.tier is Tier.PLUGIN:
        about = [text.replace("<", "&lt;") for text in about]
    paragraphs = [f'Run the "{skill.name}" workflow.', *about, f"Invoke: Workflow({{ {call} }})"]
    if any(each.name == _AUTHORING and each.state is State.ACTIVE for each in survey.skills):
        paragraphs.append(_AUTHORING_HINT)
    return "\n\n".join(filter(None, paragraphs))


def _has_base_directory(skill: Skill) -> bool:
    is_plugin_command = skill.tier is Tier.PLUGIN and skill.kind is Kind.COMMAND
    return skill.folder is not None and not is_plugin_command
