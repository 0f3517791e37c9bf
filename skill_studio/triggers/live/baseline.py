"""Which skill took each prompt in an earlier result, and what has moved since."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from skill_studio.core.errors import UsageError
from skill_studio.sources.json_files import as_dict, as_list, as_text, read_json
from skill_studio.sources.reader import Reader
from skill_studio.triggers.live.outcomes import Tally


class Baseline(NamedTuple):
    model: str
    """The model that answered; empty for the offline estimate."""
    chosen: dict[str, str]
    """The skill that took each prompt. Prompts that got an error are left out."""


class Shift(NamedTuple):
    """The prompts that one skill has gained and lost."""

    name: str
    gained: list[str]
    lost: list[str]


class BaselineComparison(NamedTuple):
    model: str
    compared: int
    """How many prompts have an answer both then and now."""
    skills: list[Shift]


def read_baseline(path: Path) -> Baseline:
    file = read_json(path, Reader())
    if not file.exists:
        raise UsageError(f"--baseline: {path} does not exist.")
    if file.error:
        raise UsageError(f"--baseline: {path} {file.error}.")
    # A prompt that lost its letters would drop out of the comparison unnoticed.
    if "\ufffd" in str(file.data):
        raise UsageError(f"--baseline: {path} is not saved as UTF-8.")
    live = as_dict(file.data.get("live"))
    if "prompts" not in live:
        return _estimate(path, file.data)
    chosen = {}
    for record in map(as_dict, as_list(live["prompts"])):
        if not record.get("errors"):
            chosen[as_text(record.get("prompt"))] = as_text(record.get("chosen"))
    return Baseline(as_text(live.get("model")), chosen)


def _estimate(path: Path, data: dict[str, Any]) -> Baseline:
    chosen = {}
    for suite in map(as_dict, as_list(data.get("skills"))):
        for test in map(as_dict, as_list(suite.get("tests"))):
            if test.get("passed") is None:
                continue
            has_fired = test.get("passed") == test.get("should_trigger")
            winner = suite.get("name") if has_fired else test.get("rival")
            chosen[as_text(test.get("prompt"))] = as_text(winner)
    if not any(as_dict(suite).get("tests") for suite in as_list(data.get("skills"))):
        raise UsageError(f"--baseline: {path} holds no result of test --json or --live --json.")
    return Baseline("", chosen)


def compare(baseline: Baseline, tallies: Iterable[Tally]) -> BaselineComparison:
    shared = [each for each in tallies if each.prompt in baseline.chosen and not each.errors]
    shifts: dict[str, Shift] = {}
    for tally in shared:
        before = baseline.chosen[tally.prompt]
        now = tally.chosen
        if before == now:
            continue
        if before:
            shifts.setdefault(before, Shift(before, [], [])).lost.append(tally.prompt)
        if now:
            shifts.setdefault(now, Shift(now, [], [])).gained.append(tally.prompt)
    return BaselineComparison(baseline.model, len(shared), sorted(shifts.values()))
