"""The causes by code, as `causes.toml` documents them."""

import tomllib
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from skill_studio.core.cause import Cause
from skill_studio.diagnosis.finding import Finding, Severity


class Stage(Enum):
    """What a skill has to get through, in order."""

    FOUND = "found"
    PARSED = "parsed"
    NAME = "wins its name"
    ENABLED = "enabled"
    ACTIVATED = "activated"
    BUDGET = "in budget"
    CALLABLE = "callable"


class CauseInfo(NamedTuple):
    group: str
    severity: Severity
    stage: Stage
    when: str
    effect: str
    advice: str
    blocks: bool = False
    choice: bool = False
    foreign: bool = False
    misplaced: bool = False


def _read_causes() -> dict[Cause, CauseInfo]:
    groups = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    causes = {}
    for group, table in groups.items():
        for code, fields in table.items():
            severity = Severity(fields.pop("severity"))
            stage = Stage[fields.pop("stage").upper()]
            causes[Cause(code)] = CauseInfo(group, severity, stage, **fields)
    return causes


CAUSES = _read_causes()


def finding_of(cause: Cause, message: str, skill_id: str = "", path: Path | None = None) -> Finding:
    """A finding with its cause's usual effect and advice."""
    info = CAUSES[cause]
    return Finding(cause, info.severity, message, info.effect, info.advice, skill_id, path)
