"""The permission mode, and the rules for the Skill tool."""

from enum import StrEnum

from skill_studio.agents.claude.names import wanted_aliases
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.skill import Skill
from skill_studio.core.tools import parse_rule
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import as_text
from skill_studio.sources.settings import Setting, Settings


class Mode(StrEnum):
    MANUAL = "manual"
    ACCEPT_EDITS = "acceptEdits"
    AUTO = "auto"
    PLAN = "plan"
    DONT_ASK = "dontAsk"
    BYPASS = "bypassPermissions"


_MODES = {"default": Mode.MANUAL} | {mode.value: mode for mode in Mode}


def permission_mode(survey: Survey) -> tuple[Mode, str]:
    """The permission mode, and the words for how we know it."""
    sources = {
        "as the flag says": survey.world.permission_mode,
        "as the settings say": as_text(survey.settings.value("permissions", "defaultMode")),
        "as in the last conversation here": survey.logged_mode,
    }
    for source, name in sources.items():
        if name and name in _MODES:
            return _MODES[name], source
    return Mode.MANUAL, "assumed"


class SkillPermissions:
    """The allow and deny rules for the Skill tool."""

    def __init__(self, settings: Settings) -> None:
        self._allowed = _skill_rules(settings, "allow")
        self._denied = _skill_rules(settings, "deny")
        self.denies_all = any(parse_rule(rule.value)[1] is None for rule in self._denied)

    def allows(self, skill: Skill) -> bool:
        return any(_covers(rule, _names(skill)) for rule in self._allowed)

    def denial(self, skill: Skill) -> Reason | None:
        # A denial goes by an alias even where something else has taken that.
        names = (*_names(skill), *wanted_aliases(skill))
        rule = next((rule for rule in self._denied if _covers(rule, names)), None)
        if rule is None:
            return None
        effect = "it stays listed but the model's call fails"
        if self.denies_all:
            effect = "no skill is listed at all"
        text = f"permissions.deny has {rule.value}, so {effect}."
        return Reason(Cause.DENIED, text, rule.path, rule.value)


def _skill_rules(settings: Settings, key: str) -> list[Setting]:
    rules = settings.texts("permissions", key)
    return [rule for rule in rules if parse_rule(rule.value)[0] == "Skill"]


def _names(skill: Skill) -> tuple[str, ...]:
    return skill.handles or (skill.name,)


def _covers(rule: Setting, names: tuple[str, ...]) -> bool:
    _, limit = parse_rule(rule.value)
    if limit is None:
        return True
    limit = limit.removeprefix("/")
    if limit.endswith((" *", ":*")):
        return any(name.startswith(limit[:-2]) for name in names)
    return limit in names
