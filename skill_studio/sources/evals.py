"""The trigger tests that authors keep in a skill's `evals/` folder, under any file name."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skill_studio.sources.folders import list_folder
from skill_studio.sources.json_files import as_dict, as_list, as_text
from skill_studio.sources.reader import Unreadable, read_bytes

EVALS_FOLDER = "evals"
LARGEST_FILE = 5_000_000
CASE_LISTS = ("evals", "cases", "queries", "tests")
PROMPT_KEYS = ("query", "prompt", "text")
_LABELLED_LISTS = {"should_trigger": True, "should_not_trigger": False}


class Trigger(NamedTuple):
    prompt: str
    should_trigger: bool
    path: Path


class EvalsFault(NamedTuple):
    path: Path
    text: str
    """Finishes the sentence "The file …"."""


def read_triggers(skill_folder: Path) -> Iterator[Trigger | EvalsFault]:
    """The trigger tests and their faults. JSON without `should_trigger` is another kind of test."""
    for entry in sorted(list_folder(skill_folder / EVALS_FOLDER), key=lambda each: each.name):
        if entry.name.lower().endswith((".json", ".jsonl")) and not entry.name.startswith("."):
            yield from _in_file(Path(entry.path))


def _in_file(path: Path) -> Iterator[Trigger | EvalsFault]:
    data = read_bytes(path, LARGEST_FILE)
    if isinstance(data, Unreadable):
        yield EvalsFault(path, data.detail)
        return
    has_lines = path.suffix.lower() == ".jsonl"
    values = []
    parts = data.splitlines() if has_lines else [data]
    for number, part in enumerate(parts):
        if not part.strip():
            continue
        try:
            values.append(json.loads(part))
        except json.JSONDecodeError as error:
            yield EvalsFault(
                path, f"is not valid JSON ({error.msg.lower()}, line {number + error.lineno})"
            )
            return
        except UnicodeDecodeError:
            yield EvalsFault(path, "is not saved as UTF-8")
            return
        except (ValueError, RecursionError):
            yield EvalsFault(path, "is not valid JSON (a number or its nesting is out of range)")
            return
    cases = _cases(values if has_lines or not values else values[0])
    for number, (prompt, label) in enumerate(cases, 1):
        if not isinstance(label, bool):
            yield EvalsFault(
                path, f"has a should_trigger that is not true or false, in test {number}"
            )
        elif not prompt.strip():
            yield EvalsFault(path, f'has no "query" or "prompt" in test {number}')
        else:
            yield Trigger(prompt, label, path)


def _cases(value: object) -> Iterator[tuple[str, object]]:
    for cases in (value, *map(as_dict(value).get, CASE_LISTS)):
        for case in map(as_dict, as_list(cases)):
            if "should_trigger" in case:
                yield _prompt(case), case["should_trigger"]
    for key, label in _LABELLED_LISTS.items():
        for listed in as_list(as_dict(value).get(key)):
            yield _prompt(listed), label


def _prompt(case: object) -> str:
    for place in (case, *map(as_dict(case).get, PROMPT_KEYS)):
        if prompt := as_text(place):
            return prompt
    return ""
