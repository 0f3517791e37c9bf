"""The causes by code, as `causes.toml` documents them."""

import tomllib
from enum import Enum
from pathlib import Path
from typing import NamedTuple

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


class Cause(NamedTuple):
    group: str
    severity: Severity
    stage: Stage
    when: str
    effect: str
    advice: str
    blocks: bool = False
    choice: bool = False


CAUSES = {
    code: Cause(
        group,
        **fields
        | {"severity": Severity(fields["severity"]), "stage": Stage[fields["stage"].upper()]},
    )
    for group, table in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text("utf-8")
    ).items()
    for code, fields in table.items()
}


def finding_of(code: str, message: str, skill_id: str = "", path: Path | None = None) -> Finding:
    """A finding with its cause's usual effect and advice."""
    cause = CAUSES[code]
    return Finding(code, cause.severity, message, cause.effect, cause.advice, skill_id, path)
