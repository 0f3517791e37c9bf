"""The text of a listing entry, and the size of the budget."""

import re
import unicodedata

from skill_studio.agents.claude import bundled
from skill_studio.agents.claude.settings import variable
from skill_studio.core.budget import Offer, offer
from skill_studio.core.skill import Skill, State, Tier
from skill_studio.core.text import utf16_head, utf16_length
from skill_studio.engine.ruleset import Model
from skill_studio.engine.survey import Survey

HEADING = "The following skills are available for use with the Skill tool:"
DEFAULT_MODEL = "claude-opus-5-6"
DEFAULT_FRACTION = 0.01
_SMALL_WINDOW_MODEL = re.compile(
    r"claude-(?:3|(?:opus|sonnet|haiku)-4(?:-[0-6](?![0-9])|-[0-9]{8}|(?!-[0-9])))"
)

_ESCAPE_CODE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
_NOT_PLAIN = re.compile(r"[^ -~]+")
_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_EMOJI_JOINERS = "\u200d\ufe0f"
_DROPPED = "\0"


def model_of(survey: Survey, default: str = DEFAULT_MODEL) -> Model:
    world, settings = survey.world, survey.settings
    name = (
        world.model
        or variable("ANTHROPIC_MODEL", world, settings)
        or settings.value("model")
        or default
    )
    if _SMALL_WINDOW_MODEL.search(name):
        return Model(name, 1_000_000 if name.lower().endswith("[1m]") else 200_000, 4)
    return Model(name, 1_000_000, 3)


def budget_of(survey: Survey, model: Model) -> int:
    fixed = variable("SLASH_COMMAND_TOOL_CHAR_BUDGET", survey.world, survey.settings).strip()
    fraction = survey.settings.value("skillListingBudgetFraction") or DEFAULT_FRACTION
    from_variable = int(fixed) if re.fullmatch(r"[0-9]{1,15}", fixed) else 0
    return (
        survey.world.budget
        or from_variable
        or int(model.window * model.characters_per_token * fraction)
    )


def longest_text(survey: Survey) -> int:
    return bundled.longest_text(survey.settings)


def whole_text(skill: Skill) -> str:
    """The description as it would be listed if no length were too long."""
    if skill.tier is Tier.BUNDLED:
        # The agent trusts its own text, so line breaks and angle brackets stay.
        return skill.description
    text = f"{skill.description} {skill.suffix}" if skill.suffix else skill.description
    when = skill.header.when_to_use
    return printable(f"{text} - {when}" if when else text).replace("<", "&lt;").replace(">", "&gt;")


def offer_of(skill: Skill, longest: int, score: float) -> Offer:
    if skill.state is State.NAME_ONLY:
        return offer(skill.id, f"- {skill.name}", "")
    text = whole_text(skill)
    if utf16_length(text) > longest:
        text = re.sub("[\ud800-\udfff]", "\ufffd", utf16_head(text, longest - 1)) + "…"
    offered = offer(
        skill.id,
        f"- {skill.name} ({skill.alias})" if skill.alias else f"- {skill.name}",
        text,
        score,
    )
    if skill.tier is Tier.BUNDLED:
        measured = bundled.stand_in_width(skill)
        width = min(measured, len(f"{offered.head}: ") + longest) if measured else offered.width
        return offered._replace(width=width, is_protected=not bundled.is_command(skill))
    return offered


def printable(text: str) -> str:
    """Escape codes vanish, and each run of control or invisible characters becomes one space."""
    if text.isascii() and text.isprintable():
        return text
    return _NOT_PLAIN.sub(_printable_run, _ESCAPE_CODE.sub("", text))


def _printable_run(run: re.Match[str]) -> str:
    kept: list[str] = []
    before = run.string[run.start() - 1 : run.start()]
    for at, char in enumerate(run[0]):
        joins_emoji = char in _EMOJI_JOINERS and (
            _is_emoji(before) or run[0].startswith("\u20e3", at + 1)
        )
        is_hidden = unicodedata.category(char) in (
            "Cc",
            "Cf",
            "Cs",
            "Co",
            "Zl",
            "Zp",
        ) or _is_unassigned(char)
        kept.append(_DROPPED if (is_hidden or _INVISIBLE.match(char)) and not joins_emoji else char)
        before = before if joins_emoji else char
    return re.sub(f"{_DROPPED}+", " ", "".join(kept))


def _is_emoji(char: str) -> bool:
    return char > "\x7f" and (
        unicodedata.category(char)[0] == "S" or char in "‼⁉ℹ〰〽" or _is_new_emoji(char)
    )


def _is_unassigned(char: str) -> bool:
    return unicodedata.category(char) == "Cn" and not _is_new_emoji(char)


def _is_new_emoji(char: str) -> bool:
    """Python's Unicode tables are older than the agent's."""
    return "\U0001f300" <= char <= "\U0001faff"
