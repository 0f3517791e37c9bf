"""What Claude Code sends when a skill runs."""

from skill_studio.agents.claude.listing import DEFAULT_MODEL, model_of
from skill_studio.agents.claude.places import plugin_data_dir
from skill_studio.core.header import Document
from skill_studio.core.marked import Mark, MarkedText, Replacement
from skill_studio.core.skill import Kind, Skill, Tier
from skill_studio.core.snippets import find_snippets
from skill_studio.core.substitution import Syntax, fill_variables, substitute
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import as_text

BASE_DIRECTORY = "Base directory for this skill: "
_SHELL_DISABLED = "[shell command execution disabled by policy]"


def variables_of(survey: Survey, skill: Skill) -> dict[str, str | None]:
    """`None` stands for a value that only a running agent has."""
    usual_effort = "medium" if model_of(survey).name == DEFAULT_MODEL else None
    variables = {
        "CLAUDE_PROJECT_DIR": survey.world.cwd.as_posix(),
        "CLAUDE_SESSION_ID": None,
        "CLAUDE_EFFORT": skill.header.effort
        or as_text(survey.settings.value("effortLevel"))
        or usual_effort,
    }
    if skill.folder and _has_base_directory(skill):
        variables["CLAUDE_SKILL_DIR"] = skill.folder.as_posix()
    if skill.root.plugin_dir:
        data = plugin_data_dir(survey.world, skill.root.plugin_id)
        variables |= {
            "CLAUDE_PLUGIN_ROOT": skill.root.plugin_dir.as_posix(),
            "CLAUDE_PLUGIN_DATA": data.as_posix(),
        }
    return variables


def runs_snippets(survey: Survey, skill: Skill) -> bool:
    return skill.tier is not Tier.MCP and not survey.settings.value("disableSkillShellExecution")


def render(
    survey: Survey, skill: Skill, document: Document, typed: str, syntax: Syntax
) -> MarkedText:
    content = substitute(document.body, typed, document.header.argument_names, syntax)
    content = fill_variables(content, variables_of(survey, skill))
    snippets = find_snippets(content.text) if skill.tier is not Tier.MCP else []
    if runs_snippets(survey, skill):
        content = content.marking((start, end, Mark.SHELL) for start, end, _ in snippets)
    else:
        content = content.replaced(
            Replacement(start, end, _SHELL_DISABLED, Mark.ADDED) for start, end, _ in snippets
        )
    return (
        content.with_prefix(f"{BASE_DIRECTORY}{skill.folder}\n\n")
        if _has_base_directory(skill)
        else content
    )


def _has_base_directory(skill: Skill) -> bool:
    return skill.folder is not None and not (
        skill.tier is Tier.PLUGIN and skill.kind is Kind.COMMAND
    )
