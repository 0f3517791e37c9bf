"""Findings as lines for a person, and as JSON, GitHub's annotations and SARIF for a program."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from skill_studio import __version__
from skill_studio.core.cause import Cause
from skill_studio.core.phrases import first_few
from skill_studio.core.text import one_line, plural, visible
from skill_studio.diagnosis.causes import CAUSES
from skill_studio.diagnosis.excerpt import Excerpt, Excerpts
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import BLANK, Line, Run, line
from skill_studio.sources.repository import repository_root

SEVERITY_STYLES = {Severity.ERROR: "bad", Severity.WARNING: "warn", Severity.HINT: "accent"}
_MOST_OF_A_CODE = {Severity.WARNING: 10, Severity.HINT: 3}
_MOST_LINES_NAMED = 8
_ROOM_FOR_FAULT = 12
_DATA_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _DATA_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def gathered(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The findings in groups, so that the lines which one fix mends are told once."""
    groups: dict[object, list[Finding]] = {}
    for at, found in enumerate(findings):
        is_shared = found.fix is not None and found.line is not None
        groups.setdefault((found.code, id(found.fix)) if is_shared else at, []).append(found)
    return list(groups.values())


def finding_lines(
    catalog: Catalog, group: Sequence[Finding], excerpt: Excerpt | None
) -> list[Line]:
    """A group of findings as a command prints it: a title, and the rest indented."""
    found = group[0]
    label = (f"{found.severity} {found.code}", f"bold {SEVERITY_STYLES[found.severity]}")
    body = [line(one_line(found.message)), *_details(group, excerpt, margin="")]
    return [
        line(label, "  ", (_place(catalog, found), "muted")),
        *(each._replace(gutter=("  ", "")) for each in body),
    ]


def finding_card(
    catalog: Catalog, group: Sequence[Finding], excerpt: Excerpt | None, width: int
) -> list[Line]:
    """A group of findings as the app shows it: under a rule, with the fault kept in sight."""
    found = group[0]
    title = line(*finding_title(found)).text
    rule = ("─" * (width - len(title)), "faint")
    lines = [line(*finding_title(found), rule), line(one_line(found.message))]
    if found.path:
        place = catalog.world.pretty(found.path)
        if found.line:
            place += f":{found.line}"
        lines.append(line((place, "muted")))
    if excerpt and len(excerpt.before) > width - len(f" {excerpt.line} │ ") - _ROOM_FOR_FAULT:
        kept = max(width // 2, 1)
        excerpt = excerpt._replace(before=excerpt.before[-kept:])
    return lines + _details(group, excerpt, margin=" ")


def finding_title(finding: Finding) -> list[Run]:
    style = SEVERITY_STYLES[finding.severity]
    return [(f" {finding.severity} ", f"{style} on-{style} bold"), (f" {finding.code} ", style)]


def _details(group: Sequence[Finding], excerpt: Excerpt | None, margin: str) -> list[Line]:
    """The line at fault with a caret under it, the group's other lines, the effect and the fix."""
    found = group[0]
    lines = []
    if excerpt:
        style = SEVERITY_STYLES[found.severity]
        number = f"{margin}{excerpt.line} │ "
        fault = (excerpt.fault, f"{style} on-{style}")
        caret = (excerpt.caret, f"{style} bold")
        lines.append(line((number, "muted"), excerpt.before, fault, excerpt.after, wraps=False))
        lines.append(line(("│ ".rjust(len(number)), "muted"), caret, wraps=False))
    if others := [str(each.line) for each in group[1:]]:
        noun = "lines" if len(others) > 1 else "line"
        also = f"{noun} {first_few(others, _MOST_LINES_NAMED)}"
        lines.append(line(("Also ", "muted"), also, hang=5))
    lines.append(line(("So   ", "muted"), one_line(found.effect), hang=5))
    lines.append(line(("Fix  ", "ok"), one_line(found.advice), hang=5))
    return lines


def report_lines(
    catalog: Catalog, findings: Sequence[Finding], *, is_whole: bool
) -> Iterator[Line]:
    """A report with the errors last, nearest the prompt.

    Unless `is_whole`, a hint takes one line, and a code that repeats is cut short.
    """
    excerpts = Excerpts(catalog)
    for severity in reversed(Severity):
        is_brief = severity is Severity.HINT and not is_whole
        most = None if is_whole else _MOST_OF_A_CODE.get(severity)
        seen = Counter[str]()
        hidden = Counter[str]()
        for group in gathered(found for found in findings if found.severity is severity):
            found = group[0]
            seen[found.code] += 1
            if most and seen[found.code] > most:
                hidden[found.code] += len(group)
            elif is_brief:
                place = (f"  {_place(catalog, found)}  ", "muted")
                label = (f"hint {found.code}", SEVERITY_STYLES[severity])
                yield line(label, place, one_line(found.message))
            else:
                yield from finding_lines(catalog, group, excerpts.of(found))
                yield BLANK
        if hidden:
            more = plural(hidden.total(), f"more {severity}")
            counts = ", ".join(f"{count:,} {code}" for code, count in hidden.most_common())
            yield line((f"… and {more} that --all shows: {counts}", "muted"))
        if hidden or (seen and is_brief):
            yield BLANK


def place_lines(catalog: Catalog, findings: Iterable[Finding]) -> Iterator[Line]:
    """The code and the place of each finding, and no more."""
    for found in findings:
        label = (f"{found.severity} {found.code}", SEVERITY_STYLES[found.severity])
        yield line(label, "  ", _place(catalog, found))


def summary(findings: Sequence[Finding], checked: int) -> str:
    """The last sentence of a report: the counts, and how many `--fix` would mend."""
    counts = Counter(found.severity for found in findings)
    told = [plural(counts[severity], severity) for severity in Severity if counts[severity]]
    text = f"{plural(checked, 'skill')}: {', '.join(told) or 'nothing to report'}."
    fixes = [found.fix for found in findings if found.fix]
    safe = sum(fix.is_safe for fix in fixes)
    offers = []
    if safe:
        offers.append(f"--fix mends {safe:,}")
    if len(fixes) > safe:
        offers.append(f"--fix --unsafe mends {len(fixes):,}")
    return f"{text} {'; '.join(offers)}." if offers else text


def _place(catalog: Catalog, found: Finding) -> str:
    skill = catalog.by_id.get(found.skill_id)
    where = catalog.world.pretty(found.path) if found.path else ""
    if where and found.line:
        where += f":{found.line}:{found.column}"
    if skill is None or (where and found.path == skill.path):
        return one_line(where)
    return one_line(f"{skill.name}  {where}")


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
    """GitHub's workflow commands, the gravest first, because it shows only so many."""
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
    """The repository's root, from which GitHub and SARIF name files."""
    return repository_root(catalog.world.cwd) or catalog.world.cwd


def _inside(path: Path, base: Path) -> str | None:
    return path.relative_to(base).as_posix() if path.is_relative_to(base) else None


def _level(severity: Severity) -> str:
    return "note" if severity is Severity.HINT else severity


def _text(found: Finding) -> str:
    return visible(f"{found.message} {found.effect} {found.advice}")
