"""Findings for a person to read."""

from collections import Counter
from collections.abc import Iterable, Sequence

from skill_studio.cli.output import Output
from skill_studio.core.phrases import first_few
from skill_studio.core.text import one_line, plural
from skill_studio.diagnosis.excerpt import Excerpt, Excerpts
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog

STYLES = {Severity.ERROR: "bad", Severity.WARNING: "warn", Severity.HINT: "accent"}
_MOST_OF_A_CODE = {Severity.WARNING: 10, Severity.HINT: 3}
_MOST_LINES_NAMED = 8


def gathered(findings: Iterable[Finding]) -> list[list[Finding]]:
    """The lines that one fix mends together are told once."""
    groups: dict[object, list[Finding]] = {}
    for at, found in enumerate(findings):
        is_shared = found.fix is not None and found.line is not None
        groups.setdefault((found.code, id(found.fix)) if is_shared else at, []).append(found)
    return list(groups.values())


def print_finding(
    out: Output, catalog: Catalog, group: Sequence[Finding], excerpt: Excerpt | None
) -> None:
    found = group[0]
    style = f"bold {STYLES[found.severity]}"
    place = (_place(catalog, found), "muted")
    out.line((f"{found.severity} {found.code}", style), "  ", place)
    out.line("  ", one_line(found.message))
    if excerpt:
        number = f"  {excerpt.line} "
        out.line((f"{number}│ ", "muted"), excerpt.text)
        out.line((" " * len(number) + "│ ", "muted"), (excerpt.caret, style))
    if lines := [str(each.line) for each in group[1:]]:
        noun = "lines" if len(lines) > 1 else "line"
        out.line(("  Also ", "muted"), f"{noun} {first_few(lines, _MOST_LINES_NAMED)}")
    out.line(("  So   ", "muted"), one_line(found.effect))
    out.line(("  Fix  ", "muted"), one_line(found.advice))
    out.line()


def print_report(
    out: Output, catalog: Catalog, findings: Sequence[Finding], *, is_whole: bool
) -> None:
    """Errors come last, nearest the prompt. Unless `is_whole`, a code that repeats is cut short."""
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
                label = (f"hint {found.code}", STYLES[severity])
                out.line(label, place, one_line(found.message))
            else:
                print_finding(out, catalog, group, excerpts.of(found))
        if hidden:
            more = plural(hidden.total(), f"more {severity}")
            counts = ", ".join(f"{count:,} {code}" for code, count in hidden.most_common())
            out.line((f"… and {more} that --all shows: {counts}", "muted"))
        if hidden or (seen and is_brief):
            out.line()


def print_places(out: Output, catalog: Catalog, findings: Iterable[Finding]) -> None:
    for found in findings:
        out.line(
            (f"{found.severity} {found.code}", STYLES[found.severity]),
            "  ",
            _place(catalog, found),
        )


def summary(findings: Sequence[Finding], checked: int) -> str:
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
