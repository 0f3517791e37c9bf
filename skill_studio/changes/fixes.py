"""One plan from the fixes of many findings."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.edits.settings import settings_plan, splice_between
from skill_studio.changes.plan import (
    ConflictError,
    Link,
    Operation,
    Plan,
    Remove,
    Splice,
    Write,
    spliced,
)
from skill_studio.changes.skills.links import relocation
from skill_studio.changes.targets import OWN_TIERS, read_only_reason
from skill_studio.core.text import plural
from skill_studio.diagnosis import finding as fixes
from skill_studio.diagnosis.finding import Edit, Finding, FixStep
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.ruleset import SettingEdit
from skill_studio.sources.reader import located, real

_MAY_HOLD_SECRETS = (".json", ".jsonc", ".toml")


class Fixing(NamedTuple):
    plan: Plan
    fixed: tuple[Finding, ...]


def fix_plan(catalog: Catalog, findings: Iterable[Finding], *, unsafe: bool = False) -> Plan:
    return plan_fixes(catalog, findings, unsafe=unsafe).plan


def plan_fixes(catalog: Catalog, findings: Iterable[Finding], *, unsafe: bool = False) -> Fixing:
    """Each fix goes in whole or not at all. Raises `ConflictError` if a file has changed since it was checked."""
    chosen, notes = _Chosen(), []
    fixed, deferred = [], 0
    for finding in findings:
        if finding.fix is None:
            continue
        if reason := _read_only(catalog, finding):
            notes.append(f"{reason} It is not fixed.")
        elif not (unsafe or finding.fix.is_safe):
            continue
        elif chosen.take(finding.fix.steps):
            fixed.append(finding)
        else:
            deferred += 1
    if deferred:
        notes.append(
            f"{plural(deferred, 'fix', 'fixes')} would overlap these. Fix again afterwards."
        )
    # Edits come first, because they name files by where they are now.
    operations = [
        *(_write(catalog, edits) for edits in chosen.edits.values()),
        *settings_plan("", chosen.settings, settings=catalog.survey.settings).operations,
        *(operation for link in chosen.links for operation in _linked(link)),
        *relocation(catalog, chosen.moves),
    ]
    title = f"Fix {fixed[0].code}" if len(fixed) == 1 else f"Fix {plural(len(fixed), 'finding')}"
    plan = Plan(title, tuple(operations), tuple(dict.fromkeys(notes)))
    return Fixing(plan, tuple(fixed))


def _read_only(catalog: Catalog, finding: Finding) -> str | None:
    """The user's settings can be changed for any skill, and the user's own link to any."""
    skill, steps = catalog.by_id.get(finding.skill_id), finding.fix.steps if finding.fix else ()
    if skill is None or all(isinstance(step, SettingEdit) for step in steps):
        return None
    is_own_entry = skill.tier in OWN_TIERS and not any(isinstance(step, Edit) for step in steps)
    return None if is_own_entry else read_only_reason(catalog, skill)


class _Chosen:
    """Files are known by their real paths, so one that is reached twice is fixed once."""

    def __init__(self) -> None:
        self.edits: dict[str, list[Edit]] = {}
        self.settings: list[SettingEdit] = []
        self.links: list[fixes.Link] = []
        self.moves: dict[Path, Path] = {}
        self._taken: set[object] = set()
        self._keys: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        self._places: set[Path] = set()
        self._above_places: set[Path] = set()

    def take(self, steps: Iterable[FixStep]) -> bool:
        fresh = [step for step in steps if _identity(step) not in self._taken]
        if any(map(self._collides, fresh)):
            return False
        for step in fresh:
            self._taken.add(_identity(step))
            self._places.update(places := _places(step))
            self._above_places.update(above for place in places for above in place.parents)
            if isinstance(step, Edit):
                self.edits.setdefault(real(step.path), []).append(step)
            elif isinstance(step, SettingEdit):
                self.settings.append(step)
                self._keys[real(step.path)].append(step.keys)
            elif isinstance(step, fixes.Link):
                self.links.append(step)
            else:
                self.moves[step.source] = step.target
        return True

    def _collides(self, step: FixStep) -> bool:
        if isinstance(step, Edit):
            file = real(step.path)
            return bool(self._keys.get(file)) or any(
                _overlap(step, other) for other in self.edits.get(file, ())
            )
        if isinstance(step, SettingEdit):
            file = real(step.path)
            return file in self.edits or any(
                keys[: len(step.keys)] == step.keys[: len(keys)] for keys in self._keys[file]
            )
        return any(
            place in self._above_places or not self._places.isdisjoint((place, *place.parents))
            for place in _places(step)
        )


def _overlap(one: Edit, other: Edit) -> bool:
    """Text put in at the very edge of another edit may have been meant for either side of it."""
    if one.old and other.old:
        return one.start < other.end and other.start < one.end
    return one.start <= other.end and other.start <= one.end


def _identity(step: FixStep) -> object:
    if isinstance(step, Edit | SettingEdit):
        return real(step.path), repr(step[1:])
    return _places(step), step.target if isinstance(step, fixes.Link) else None


def _places(step: FixStep) -> tuple[Path, ...]:
    if isinstance(step, fixes.Move):
        return located(step.source), located(step.target)
    return (located(step.path),) if isinstance(step, fixes.Link) else ()


def _write(catalog: Catalog, edits: list[Edit]) -> Write:
    path = edits[0].path
    old = current_bytes(path)
    if old is None or any(
        old[edit.start : edit.end] != edit.old or edit.end > len(old) for edit in edits
    ):
        raise ConflictError(f"{catalog.world.pretty(path)} has changed since it was checked.")
    ordered = sorted(edits, key=lambda edit: (edit.start, edit.end))
    if path.suffix in _MAY_HOLD_SECRETS:
        narrowed = ((edit.start, splice_between(edit.old, edit.new)) for edit in reversed(ordered))
        splices = tuple(Splice(start + at, gone, put) for start, (at, gone, put) in narrowed)
        return Write(path, old, spliced(old, splices), splices=splices)
    parts, at = list[bytes](), 0
    for edit in ordered:
        parts += (old[at : edit.start], edit.new)
        at = edit.end
    return Write(path, old, b"".join((*parts, old[at:])))


def _linked(link: fixes.Link) -> list[Operation]:
    made = Link(link.path, link.target)
    return [Remove(link.path), made] if link.replaces else [made]
