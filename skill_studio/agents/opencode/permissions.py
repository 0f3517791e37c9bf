"""opencode's permission rules for skills: the last one that matches decides."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from skill_studio.agents.shared.setting_edits import value_in
from skill_studio.core.errors import StudioError
from skill_studio.engine.ruleset import SettingEdit
from skill_studio.engine.survey import Survey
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


def rule_edits(
    survey: Survey, path: Path, names: Sequence[str], *, is_denied: bool
) -> list[SettingEdit]:
    """Drop each skill's own rule if that is enough, and otherwise put one last."""
    settings, pretty = survey.settings, survey.world.pretty

    def unmet(rules: Permissions) -> list[str]:
        return [name for name in dict.fromkeys(names) if rules.denies(name) != is_denied]

    changing = dict.fromkeys(unmet(Permissions(settings)))
    if not changing:
        return []
    before = value_in(settings, path, _PERMISSION)

    def rules_with(table: dict[str, object]) -> Permissions:
        data = {_PERMISSION: _table(before) | {_SKILL: table}}
        files = (file._replace(data=data) if file.path == path else file for file in settings.files)
        return Permissions(Settings(tuple(files)))

    own = _table(_table(before).get(_SKILL))
    others = {pattern: action for pattern, action in own.items() if pattern not in changing}
    added = dict.fromkeys(unmet(rules_with(others)), "deny" if is_denied else "allow")
    table = others | added
    rules = rules_with(table)
    for name in unmet(rules):
        rule = rules.deciding(name)
        stronger = f'the rule "{rule.pattern}" in {pretty(rule.path)}' if rule else "another file"
        raise StudioError(
            f"A rule for {name} in {pretty(path)} would have no effect, "
            f"because {stronger} comes later."
        )
    if isinstance(before, str):
        return [SettingEdit(path, (_PERMISSION,), _table(before) | {_SKILL: table})]
    if not others or isinstance(_table(before).get(_SKILL), str):
        return [SettingEdit(path, (_PERMISSION, _SKILL), table or None)]
    # Removing the old rules first puts the new ones at the end.
    values = [*dict.fromkeys(changing).items(), *added.items()]
    return [SettingEdit(path, (_PERMISSION, _SKILL, name), value) for name, value in values]


def _table(value: object) -> dict[str, object]:
    """A lone action stands for every name."""
    return {"*": value} if isinstance(value, str) else as_dict(value)


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[", "[[]"))
