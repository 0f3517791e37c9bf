"""What the agents' switches share: lists of skills that are off, and edits to one file."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skill_studio.agents.shared.verdicts import Verdict, overridden
from skill_studio.core.errors import StudioError
from skill_studio.core.fix import SettingEdit
from skill_studio.core.skill import Skill
from skill_studio.engine.ruleset import OFF
from skill_studio.engine.survey import Survey
from skill_studio.sources.json_files import as_list, as_text
from skill_studio.sources.settings import Settings


def value_in(settings: Settings, path: Path, *keys: str) -> object:
    """A setting's value in one file.

    A file that the agent ignores is refused, since an edit there would do nothing.
    """
    file = next((each for each in settings.files if each.path == path), None)
    if file is None:
        raise StudioError(f"The agent does not read {path} here. Switch it at user scope.")
    if file.error:
        raise StudioError(f"{path} {file.error}. Mend it first.")
    return Settings((file,)).value(*keys)


def list_edit(path: Path, keys: tuple[str, ...], items: Iterable[object]) -> SettingEdit:
    """The edit that sets a list. A list that has become empty is removed."""
    return SettingEdit(path, keys, list(items) or None)


class DisabledList(NamedTuple):
    """A setting that lists the names of the skills that are off. Every file's list counts."""

    keys: tuple[str, ...]
    ignores_case: bool = False

    def verdicts(self, settings: Settings, skills: list[Skill]) -> Iterator[Verdict | None]:
        key = ".".join(self.keys)
        items = {self._folded(item.value): item for item in settings.texts(*self.keys)}
        for skill in skills:
            item = next((items[name] for name in self._names(skill) if name in items), None)
            if item:
                yield overridden(
                    f"{key} lists {item.value}, which switches it off.", item.path, key
                )
            else:
                yield None

    def edits(
        self, survey: Survey, skills: Sequence[Skill], level: str, file: Path
    ) -> list[SettingEdit]:
        """The edit, if any is needed, that adds the skills to one file's list or takes them out."""
        before = as_list(value_in(survey.settings, file, *self.keys))
        if level == OFF:
            present = set(map(self._folded, before))
            chosen = {self._folded(skill.name): skill.name for skill in skills}
            after = before + [name for key, name in chosen.items() if key not in present]
        else:
            matching = {name for skill in skills for name in self._names(skill)}
            after = [name for name in before if self._folded(name) not in matching]
        return [] if after == before else [list_edit(file, self.keys, after)]

    def _names(self, skill: Skill) -> list[str]:
        """The names by which the list matches a skill: with its plugin's prefix, and without."""
        bare = skill.name.removeprefix(f"{skill.root.group}:")
        return [self._folded(skill.name), self._folded(bare)]

    def _folded(self, name: object) -> str:
        return as_text(name).lower() if self.ignores_case else as_text(name)
