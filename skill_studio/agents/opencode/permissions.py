"""opencode's permission rules for skills, of which the last match decides, and edits to them."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from skill_studio.agents.opencode import config
from skill_studio.agents.shared.switches import value_in
from skill_studio.core.cause import Cause, Reason
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill, Tier
from skill_studio.engine.ruleset import OFF, ON, Switches
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import JsonFile, as_dict, as_text
from skill_studio.sources.settings import Setting, Settings

_PERMISSION = "permission"
_SKILL = "skill"


class Rule(NamedTuple):
    pattern: str
    action: str
    path: Path
    agent: str = ""
    """Empty for a rule that holds for all."""
    is_tool_switch: bool = False
    """It stands for an entry of `tools`."""

    def reason(self, cause: Cause, effect: str) -> Reason:
        """The reason that quotes this rule.

        `effect` finishes a sentence that starts with the rule.
        """
        subject = f'The permission rule "{self.pattern}": "{self.action}"'
        key = self.pattern
        if self.is_tool_switch:
            subject = "The setting tools.skill: false"
            key = "tools.skill"
        if self.agent:
            subject += f" of the agent {self.agent}"
        if config.is_variable(self.path):
            return Reason(cause, f"{subject} in {self.path} {effect}.", key=key)
        return Reason(cause, f"{subject} {effect}.", self.path, key)


class OpenCodePermissions:
    """The rules that reach the skill tool: the general ones, and then the starting agent's."""

    def __init__(self, settings: Settings) -> None:
        agent = config.starting_agent(settings)
        ordered = _rules(settings)
        # `mode` is an older name for `agent`.
        for table in ("agent", "mode"):
            ordered += _rules(settings, table, agent)
        self._exact = {rule.pattern: (at, rule) for at, rule in enumerate(ordered)}
        self._wild = [pattern for pattern in self._exact if "*" in pattern or "?" in pattern]

    def deciding(self, name: str) -> Rule | None:
        patterns = [pattern for pattern in self._wild if _matches(name, pattern)]
        if name in self._exact:
            patterns.append(name)
        if not patterns:
            return None
        _, rule = max(self._exact[pattern] for pattern in patterns)
        return rule

    def denies(self, name: str) -> bool:
        rule = self.deciding(name)
        return rule is not None and rule.action == "deny"


def _table_of(value: object) -> dict[str, object]:
    """A permission's actions by pattern. A lone action stands for every name."""
    return {"*": value} if isinstance(value, str) else as_dict(value)


def _rules(settings: Settings, *keys: str) -> list[Rule]:
    """The settings' rules. `tools` gives each tool one, which its `permission` replaces."""
    agent = keys[-1] if keys else ""
    by_tool: dict[str, list[Rule]] = {}
    for tool, (is_on, path) in settings.table(*keys, "tools").items():
        action = "allow" if is_on else "deny"
        by_tool[tool] = [Rule("*", action, path, agent, is_tool_switch=True)]
    for tool, rules in _merged(settings.each(*keys, _PERMISSION), agent).items():
        by_tool[tool] = list(rules.values())
    return [rule for tool in by_tool if _matches(_SKILL, tool) for rule in by_tool[tool]]


def _merged(layers: Iterable[Setting], agent: str) -> dict[str, dict[str, Rule]]:
    """The rules by tool and pattern, in the order that merging the files leaves them."""
    by_tool: dict[str, dict[str, Rule]] = {}
    for permission, path in layers:
        for tool, value in _table_of(permission).items():
            rules = by_tool.setdefault(tool, {})
            if isinstance(value, str):
                rules.clear()
            for pattern, action in _table_of(value).items():
                rules[pattern] = Rule(pattern, as_text(action), path, agent)
    return by_tool


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern.replace("[", "[[]"))


def _switch(survey: Survey, skills: Sequence[Skill], level: str, scope: Tier) -> list[SettingEdit]:
    """The edits that switch skills.

    They drop each skill's own rule if that is enough, and otherwise put one last.
    """
    is_denied = level == OFF
    names = dict.fromkeys(skill.name for skill in skills)

    def unmet(rules: OpenCodePermissions) -> list[str]:
        return [name for name in names if rules.denies(name) != is_denied]

    current = OpenCodePermissions(survey.settings)
    changing = dict.fromkeys(unmet(current))
    if not changing:
        return []
    for rule in filter(None, map(current.deciding, changing)):
        if rule.is_tool_switch and not is_denied:
            place = survey.world.pretty(rule.path)
            raise StudioError(f"tools.skill is false, for every skill. Change it in {place}.")

    path = _settings_file(survey, scope)
    before = value_in(survey.settings, path, _PERMISSION)
    own = _table_of(before).get(_SKILL)

    def rules_with(table: dict[str, object]) -> OpenCodePermissions:
        return _permissions_with(survey.settings, path, _table_of(before) | {_SKILL: table or None})

    others = {key: action for key, action in _table_of(own).items() if key not in changing}
    added = dict.fromkeys(unmet(rules_with(others)), "deny" if is_denied else "allow")
    table = others | added
    after = rules_with(table)
    if in_vain := unmet(after):
        raise StudioError(_outranked(survey, path, in_vain[0], after))

    if isinstance(before, str):
        return [SettingEdit(path, (_PERMISSION,), _table_of(before) | {_SKILL: table})]
    if not others or isinstance(own, str):
        return [SettingEdit(path, (_PERMISSION, _SKILL), table or None)]
    # Removing the old rules first puts the new ones at the end.
    values = [*changing.items(), *added.items()]
    return [SettingEdit(path, (_PERMISSION, _SKILL, name), value) for name, value in values]


def _settings_file(survey: Survey, scope: Tier) -> Path:
    folder = survey.world.cwd
    if scope is Tier.USER:
        folder = config.own_folder(survey.world)
    existing = [file.path for file in survey.settings.files if file.exists]
    in_folder = [path for path in existing if path.parent == folder]
    return in_folder[-1] if in_folder else folder / config.FILES[0]


def _permissions_with(
    settings: Settings, path: Path, permission: dict[str, object]
) -> OpenCodePermissions:
    given = {tool: value for tool, value in permission.items() if value is not None}
    files: list[JsonFile] = []
    for file in settings.files:
        if file.path == path:
            file = file._replace(data=file.data | {_PERMISSION: given})
        files.append(file)
    return OpenCodePermissions(Settings(tuple(files)))


def _outranked(survey: Survey, path: Path, name: str, rules: OpenCodePermissions) -> str:
    pretty = survey.world.pretty
    stronger = "another file"
    if rule := rules.deciding(name):
        owner = f" of the agent {rule.agent}" if rule.agent else ""
        stronger = f'the rule "{rule.pattern}"{owner} in {pretty(rule.path)}'
    return (
        f"A rule for {name} in {pretty(path)} would have no effect, because {stronger} comes later."
    )


SWITCHES = Switches((ON, OFF), _switch)
