"""opencode's permission rules for skills: the last one that matches decides."""

from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from skill_studio.agents.common import value_in
from skill_studio.agents.ruleset import SettingEdit
from skill_studio.agents.survey import Survey
from skill_studio.core.errors import StudioError
from skill_studio.sources.json_files import as_dict, as_text
from skill_studio.sources.settings import Settings

_PERMISSION, _SKILL = "permission", "skill"


class Rule(NamedTuple):
    pattern: str
    action: str
    path: Path


class Permissions:
    """The rules that reach the skill tool, in the order that merging the files leaves them."""

    def __init__(self, settings: Settings) -> None:
        tools: dict[str, dict[str, Rule]] = {}
        for permission, path in settings.each(_PERMISSION):
            for tool, value in _table(permission).items():
                rules = {
                    pattern: Rule(pattern, as_text(action), path)
                    for pattern, action in _table(value).items()
                }
                tools[tool] = rules if isinstance(value, str) else tools.get(tool, {}) | rules
        ordered = [
            rule
            for tool, rules in tools.items()
            if _matches(_SKILL, tool)
            for rule in rules.values()
        ]
        self.exact = {rule.pattern: (at, rule) for at, rule in enumerate(ordered)}
        self.wild = [
            each for pattern, each in self.exact.items() if "*" in pattern or "?" in pattern
        ]

    def deciding(self, name: str) -> Rule | None:
        matching = [each for each in self.wild if _matches(name, each[1].pattern)]
        matching += [self.exact[name]] if name in self.exact else []
        return max(matching)[1] if matching else None

    def denies(self, name: str) -> bool:
        return (rule := self.deciding(name)) is not None and rule.action == "deny"


def edits_for(survey: Survey, path: Path, name: str, *, is_denied: bool) -> list[SettingEdit]:
    """Drop the skill's own rule if that is enough, and otherwise put one last."""
    settings, pretty = survey.settings, survey.world.pretty
    if Permissions(settings).denies(name) == is_denied:
        return []
    before = value_in(settings, path, _PERMISSION)
    others = {
        pattern: action
        for pattern, action in _table(_table(before).get(_SKILL)).items()
        if pattern != name
    }
    action = "deny" if is_denied else "allow"
    for table in (others, others | {name: action}):
        after = _table(before) | {_SKILL: table}
        files = (
            file._replace(data={_PERMISSION: after}) if file.path == path else file
            for file in settings.files
        )
        if (rules := Permissions(Settings(tuple(files)))).denies(name) != is_denied:
            continue
        if isinstance(before, str):
            return [SettingEdit(path, (_PERMISSION,), after)]
        if not others or isinstance(_table(before).get(_SKILL), str):
            return [SettingEdit(path, (_PERMISSION, _SKILL), table or None)]
        # Removing the old rule first puts the new one at the end.
        keys = (_PERMISSION, _SKILL, name)
        return [
            SettingEdit(path, keys, None),
            *([SettingEdit(path, keys, action)] if name in table else []),
        ]
    rule = rules.deciding(name)
    stronger = f'the rule "{rule.pattern}" in {pretty(rule.path)}' if rule else "another file"
    raise StudioError(
        f"A rule for {name} in {pretty(path)} would have no effect, because {stronger} comes later."
    )


def _table(value: object) -> dict[str, object]:
    """A lone action stands for every name."""
    return {"*": value} if isinstance(value, str) else as_dict(value)


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[", "[[]"))
