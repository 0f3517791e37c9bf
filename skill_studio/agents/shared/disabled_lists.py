"""`skills.disabled` of Gemini CLI and Qwen Code: every file's list counts, in any letter case."""

from collections.abc import Sequence
from pathlib import Path

from skill_studio.agents.shared.setting_edits import list_edit, value_in
from skill_studio.agents.shared.verdicts import Verdict, disabled_by
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import as_list, as_text
from skill_studio.sources.settings import Settings

_KEYS = ("skills", "disabled")
_KEY = ".".join(_KEYS)


class DisabledLists:
    def __init__(self, settings: Settings) -> None:
        self._items = {item.value.lower(): item for item in settings.texts(*_KEYS)}

    def verdict(self, skill: Skill) -> Verdict | None:
        for name in _names(skill):
            if name in self._items:
                return disabled_by(_KEY, self._items[name])
        return None


def disabling(survey: Survey, skills: Sequence[Skill], file: Path) -> list[SettingEdit]:
    names = as_list(value_in(survey.settings, file, *_KEYS))
    present = {as_text(name).lower() for name in names}
    chosen = {skill.name.lower(): skill.name for skill in skills}
    added = [name for key, name in chosen.items() if key not in present]
    return [SettingEdit(file, _KEYS, names + added)] if added else []


def enabling(
    survey: Survey, skills: Sequence[Skill], own_files: Sequence[Path]
) -> list[SettingEdit]:
    """The edits that take the skills' names out of each list."""
    chosen = {name for skill in skills for name in _names(skill)}
    edits = []
    for value, file in survey.settings.each(*_KEYS):
        names = as_list(value)
        kept = [name for name in names if as_text(name).lower() not in chosen]
        if kept == names:
            continue
        if file not in own_files:
            place = survey.world.pretty(file)
            raise StudioError(f"{place} has it in {_KEY}, and managed settings override yours.")
        edits.append(list_edit(file, _KEYS, kept))
    return edits


def _names(skill: Skill) -> tuple[str, str]:
    """The names by which a list matches a skill.

    An extension's skill is also matched without its prefix.
    """
    return skill.name.lower(), skill.name.removeprefix(f"{skill.root.group}:").lower()
