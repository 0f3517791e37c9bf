"""Matching a prompt to skills by shared words, with no model; running and adding trigger tests."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from skill_studio.changes.disk import current_bytes
from skill_studio.changes.edits.json_text import appended, edited
from skill_studio.changes.plan import Plan, Write
from skill_studio.core.errors import StudioError
from skill_studio.core.skill import Skill
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.own_skills import PROJECT, RepositorySkills
from skill_studio.sources.evals import (
    CASE_LISTS,
    EVALS_FOLDER,
    LABEL,
    PROMPT_KEYS,
    EvalsFault,
    Trigger,
    read_triggers,
)
from skill_studio.sources.json_files import as_dict, as_list
from skill_studio.triggers.lexical.ranking import Index, Ranking
from skill_studio.triggers.suite import (
    HOW_TO_ADD,
    Suite,
    TriggerReport,
    due_for_tests,
    run_triggers,
)

TESTS_FILE = f"{EVALS_FOLDER}/triggers.json"
_BOM = "\ufeff"


class Matcher:
    """Ranks skills for prompts. It indexes a catalog once, however many prompts follow."""

    def __init__(self) -> None:
        self._index: Index | None = None

    def index(self, catalog: Catalog) -> Index:
        index = self._index
        if index is None or index.catalog is not catalog:
            index = self._index = Index(catalog)
        return index

    def ranking(self, catalog: Catalog, prompt: str) -> Ranking:
        return self.index(catalog).match(prompt)


def all_due(skills: RepositorySkills) -> dict[Catalog, list[Skill]]:
    """The skills whose tests count, by the listing that each competes in.

    What the repository gives out is tested as its users get it, and not again as installed here.
    """
    due = {}
    for audience, catalog in skills.catalogs.items():
        due[catalog] = due_for_tests(catalog)
        if audience == PROJECT:
            due[catalog] = [each for each in due[catalog] if not skills.gives_out(each)]
    return due


def run_tests(chosen: Mapping[Catalog, Sequence[Skill]]) -> TriggerReport:
    reports = (run_triggers(catalog, skills) for catalog, skills in chosen.items())
    return TriggerReport(tuple(suite for report in reports for suite in report.suites))


def run_named_tests(
    chosen: Mapping[Catalog, Sequence[Skill]], names: Iterable[str]
) -> TriggerReport:
    """The results. A skill without tests is an error if it is named outright, or none has any."""
    report = run_tests(chosen)
    untested = {skill.id: skill.name for skills in chosen.values() for skill in skills}
    for suite in report.suites:
        untested.pop(suite.skill.id, None)
    if report.suites:
        # A glob stands for those of its skills that have tests.
        named = {skill.id for name in names for each in chosen for skill in each.named(name)}
        untested = {key: name for key, name in untested.items() if key in named}
    if untested:
        listed = ", ".join(sorted(untested.values()))
        raise StudioError(f"There are no trigger tests for {listed}. {HOW_TO_ADD}")
    return report


def suite_of(catalog: Catalog, skill: Skill) -> Suite | None:
    """The results for one skill, if it has tests."""
    # A skill of another project, opened for its draft, has no rivals here.
    if skill.id not in catalog.by_id:
        return None
    suites = run_triggers(catalog, [catalog.by_id[skill.id]]).suites
    return suites[0] if suites else None


def add_test_plan(folder: Path, prompt: str, *, should_trigger: bool) -> Plan:
    """The plan that adds a trigger test, in the shape and layout of those that the skill has."""
    found = list(read_triggers(folder))
    tests = [each for each in found if isinstance(each, Trigger)]
    path = tests[0].path if tests else folder / TESTS_FILE
    for each in found:
        name = each.path.relative_to(folder).as_posix()
        if isinstance(each, EvalsFault) and each.path == path:
            raise StudioError(f"{name} {each.text}. Mend that first.")
        if isinstance(each, Trigger) and each.prompt.strip() == prompt.strip():
            raise StudioError(f"{name} already says that this {_expectation(each.should_trigger)}.")
    name = path.relative_to(folder).as_posix()
    old = current_bytes(path)
    try:
        whole = (old or b"").decode()
    except UnicodeDecodeError:
        raise StudioError(f"{name} is not saved as UTF-8.") from None
    text = whole.removeprefix(_BOM)
    add = _with_line if path.suffix.lower() == ".jsonl" else _with_case
    try:
        new = whole.removesuffix(text) + add(text, Trigger(prompt, should_trigger, path))
    except ValueError as error:
        raise StudioError(f"{name} {error}.") from None
    title = f"Add a request that {_expectation(should_trigger)} to {name}"
    return Plan(title, (Write(path, old, new.encode()),))


def _expectation(should_trigger: bool) -> str:
    return "should trigger" if should_trigger else "should not trigger"


def _with_line(text: str, test: Trigger) -> str:
    ending = "\r\n" if "\r\n" in text else "\n"
    last = json.loads(text.strip().rpartition("\n")[2])
    if not text.endswith("\n"):
        text += ending
    return text + json.dumps(_case(test, [last]), ensure_ascii=False) + ending


def _with_case(text: str, test: Trigger) -> str:
    if not text.strip():
        text = "[]\n"
    data = json.loads(text)
    if isinstance(data, list):
        return appended(text, (), _case(test, data))
    members = as_dict(data)
    for key in CASE_LISTS:
        cases = members.get(key)
        if cases == [] or any(LABEL in as_dict(case) for case in as_list(cases)):
            return appended(text, (key,), _case(test, as_list(cases)))
    key = LABEL if test.should_trigger else "should_not_trigger"
    if key not in members:
        _, steps = edited(text, (key,), [test.prompt])
        return steps[-1]
    return appended(text, (key,), test.prompt)


def _case(test: Trigger, others: list[object]) -> dict[str, object]:
    last = as_dict(others[-1]) if others else {}
    key = next((key for key in PROMPT_KEYS if key in last), PROMPT_KEYS[0])
    return {key: test.prompt, LABEL: test.should_trigger}
