"""Asking why, and taking the fix that comes with the answer."""

from skill_studio.changes.fixes import plan_fixes
from skill_studio.changes.journal.apply import apply
from skill_studio.diagnosis.lint.checker import Linter
from skill_studio.diagnosis.why.explanation import explain
from skill_studio.engine.deep_search import with_deep_search


def why(machine, name="notes", agent="claude", **inputs):
    return explain(with_deep_search(machine.catalog(agent), name), name, **inputs)


def causes(machine, code, name="notes", agent="claude"):
    return [found for found, _ in why(machine, name, agent).causes if found.code == code]


def take_fix(machine, found, agent="claude"):
    apply(plan_fixes(machine.catalog(agent), [found], unsafe=True).plan, machine.world)


def lint(catalog, *, portable=False):
    return Linter(portable=portable).lint(catalog)
