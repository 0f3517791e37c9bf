"""The text of a listing entry, and the size of the budget."""

import re
import unicodedata
from dataclasses import replace

from skill_studio.agents.claude import bundled, models
from skill_studio.agents.claude.settings import variable
from skill_studio.core.budget import Offer, offer
from skill_studio.core.skill import Kind, Skill, State, Tier
from skill_studio.core.text import utf16_head, utf16_length
from skill_studio.engine.ruleset import Model
from skill_studio.engine.sub_agents import agent_model
from skill_studio.engine.survey import Survey

HEADING = "The following skills are available for use with the Skill tool:"
DEFAULT_MODEL = models.FAMILIES["opus"]
DEFAULT_FRACTION = 0.01

_ESCAPE_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_NOT_PLAIN = re.compile(r"[^ -~]+")
_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_HIDDEN_CATEGORIES = ("Cc", "Cf", "Cs", "Co", "Zl", "Zp")
_EMOJI_JOINERS = "\u200d\ufe0f"
_DROPPED = "\0"


def model_of(survey: Survey) -> Model:
    world = replace(survey.world, model=agent_model(survey) or survey.world.model)
    return models.model_in_use(world, survey.settings)


def budget_of(survey: Survey, model: Model) -> int:
    fixed = variable("SLASH_COMMAND_TOOL_CHAR_BUDGET", survey.world, survey.settings)
    fraction = survey.settings.value("skillListingBudgetFraction") or DEFAULT_FRACTION
    share = int(model.window * model.characters_per_token * fraction)
    return survey.world.budget or models.whole_number(fixed) or share


def whole_text(skill: Skill) -> str:
    """The description as it would be listed if no length were too long."""
    if skill.tier is Tier.BUNDLED:
        # The agent trusts its own text, so line breaks and angle brackets stay.
        return skill.description
    text = skill.description
    if skill.suffix:
        text = f"{text} {skill.suffix}"
    if when := skill.header.when_to_use:
        text = f"{text} - {when}"
    if skill.kind is Kind.WORKFLOW and skill.tier is not Tier.PLUGIN:
        return text
    return printable(text).replace("<", "&lt;").replace(">", "&gt;")


def offer_of(skill: Skill, longest: int, score: float) -> Offer:
    if skill.state is State.NAME_ONLY:
        return offer(skill.id, f"- {skill.name}", "")
    text = whole_text(skill)
    if utf16_length(text) > longest:
        text = re.sub("[\ud800-\udfff]", "\ufffd", utf16_head(text, longest - 1)) + "…"
    head = f"- {skill.name} ({skill.alias})" if skill.alias else f"- {skill.name}"
    offered = offer(skill.id, head, text, score)
    if skill.tier is not Tier.BUNDLED:
        return offered
    if measured := bundled.stand_in_width(skill):
        offered = offered._replace(width=min(measured, len(f"{head}: ") + longest))
    return offered._replace(is_protected=not bundled.is_command(skill))


def printable(text: str) -> str:
    """The text as the agent cleans it.

    Escape codes vanish, and each run of control or invisible characters becomes one space.
    """
    if text.isprintable() and (text.isascii() or not _INVISIBLE.search(text)):
        return text
    return _NOT_PLAIN.sub(_printable_run, _ESCAPE_CODE.sub("", text))


def _printable_run(run: re.Match[str]) -> str:
    kept: list[str] = []
    before = run.string[run.start() - 1 : run.start()]
    for at, char in enumerate(run[0]):
        is_keycap = run[0].startswith("\u20e3", at + 1)
        if char in _EMOJI_JOINERS and (_is_emoji(before) or is_keycap):
            kept.append(char)
            continue
        kept.append(_DROPPED if _is_hidden(char) else char)
        before = char
    return re.sub(f"{_DROPPED}+", " ", "".join(kept))


def _is_hidden(char: str) -> bool:
    category = unicodedata.category(char)
    is_unassigned = category == "Cn" and not _is_new_emoji(char)
    return category in _HIDDEN_CATEGORIES or is_unassigned or bool(_INVISIBLE.match(char))


def _is_emoji(char: str) -> bool:
    return char > "\x7f" and (
        unicodedata.category(char)[0] == "S" or char in "‼⁉ℹ〰〽" or _is_new_emoji(char)
    )


def _is_new_emoji(char: str) -> bool:
    """Whether it lies among the emoji. Python's Unicode tables are older than the agent's."""
    return "\U0001f300" <= char <= "\U0001faff"
