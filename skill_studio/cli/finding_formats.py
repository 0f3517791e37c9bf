"""Findings for a program to read: JSON, GitHub's annotations and SARIF."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from skill_studio import __version__
from skill_studio.core.cause import Cause
from skill_studio.core.text import visible
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.sources.repository import repository_root

_DATA_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _DATA_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def finding_record(catalog: Catalog, found: Finding) -> dict[str, object]:
    skill = catalog.by_id.get(found.skill_id)
    return {
        "code": found.code,
        "severity": found.severity,
        "message": found.message,
        "path": str(found.path) if found.path else None,
        "line": found.line,
        "fix": found.advice,
        "column": found.column if found.line else None,
        "effect": found.effect,
        "skill": skill.name if skill else None,
        "fixable": _fixable(found),
    }


def annotations(catalog: Catalog, findings: Sequence[Finding]) -> Iterator[str]:
    """The gravest first, because GitHub shows only so many."""
    base = _base(catalog)
    for found in sorted(findings, key=lambda found: found.severity.rank):
        properties = _properties(found, base).items()
        listed = ",".join(
            f"{key}={value.translate(_PROPERTY_ESCAPES)}" for key, value in properties
        )
        level = "notice" if found.severity is Severity.HINT else found.severity
        yield f"::{level} {listed}::{_text(found).translate(_DATA_ESCAPES)}"


def _properties(found: Finding, base: Path) -> dict[str, str]:
    properties = {"title": found.code}
    if found.path:
        properties["file"] = _inside(found.path, base) or str(found.path)
    if found.line:
        properties["line"] = str(found.line)
        properties["col"] = str(found.column)
        if found.width:
            properties["endColumn"] = str(found.column + found.width - 1)
    return properties


def sarif(catalog: Catalog, findings: Sequence[Finding]) -> dict[str, object]:
    base = _base(catalog)
    causes = sorted({found.cause for found in findings})
    driver = {"name": "skill-studio", "version": __version__, "rules": list(map(_rule, causes))}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": [_result(found, base) for found in findings],
    }
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _rule(cause: Cause) -> dict[str, object]:
    info = CAUSES[cause]
    return {
        "id": cause,
        "name": cause.name.title().replace("_", ""),
        "shortDescription": {"text": info.when},
        "fullDescription": {"text": f"{info.when} {info.effect}"},
        "help": {"text": f"{info.effect} {info.advice}"},
        "properties": {"tags": [info.group]},
        "defaultConfiguration": {"level": _level(info.severity)},
    }


def _result(found: Finding, base: Path) -> dict[str, object]:
    # GitHub refuses a whole upload for one result that has no location.
    location = {"physicalLocation": _location(found, found.path or base, base)}
    return {
        "ruleId": found.code,
        "level": _level(found.severity),
        "message": {"text": _text(found)},
        "locations": [location],
    }


def _location(found: Finding, path: Path, base: Path) -> dict[str, object]:
    inside = _inside(path, base)
    region = {"startLine": found.line or 1, "startColumn": found.column}
    if found.width:
        region["endColumn"] = found.column + found.width
    uri = quote(inside, errors="surrogateescape") if inside else path.as_uri()
    return {"artifactLocation": {"uri": uri}, "region": region}


def _fixable(found: Finding) -> str | None:
    if found.fix is None:
        return None
    return "safe" if found.fix.is_safe else "unsafe"


def _base(catalog: Catalog) -> Path:
    """Both formats name files from the repository's root."""
    return repository_root(catalog.world.cwd) or catalog.world.cwd


def _inside(path: Path, base: Path) -> str | None:
    return path.relative_to(base).as_posix() if path.is_relative_to(base) else None


def _level(severity: Severity) -> str:
    return "note" if severity is Severity.HINT else severity


def _text(found: Finding) -> str:
    return visible(f"{found.message} {found.effect} {found.advice}")
