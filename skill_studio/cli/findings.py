"""Findings for a person to read."""

from collections import Counter
from collections.abc import Iterable, Sequence

from skill_studio.cli.output import Output, Styled
from skill_studio.core.phrases import first_few
from skill_studio.core.text import one_line, plural
from skill_studio.diagnosis.excerpt import Excerpt, Excerpts
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog

STYLES = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.HINT: "cyan"}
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
    found, style = group[0], STYLES[group[0].severity]
    out.line(
        Styled(f"{found.severity} {found.code}", f"bold {style}"),
        "  ",
        Styled(_place(catalog, found), "dim"),
    )
    out.line("  ", one_line(found.message))
    if excerpt:
        gutter = f"  {excerpt.line} │ "
        out.line(Styled(gutter, "dim"), excerpt.text)
        out.line(
            Styled(" " * (len(gutter) - 2) + "│ ", "dim"), Styled(excerpt.caret, f"bold {style}")
        )
    if lines := [str(each.line) for each in group[1:]]:
        out.line(
            Styled("  Also ", "dim"),
            f"line{'s' * (len(lines) > 1)} {first_few(lines, _MOST_LINES_NAMED)}",
        )
    out.line(Styled("  So   ", "dim"), one_line(found.effect))
    out.line(Styled("  Fix  ", "dim"), one_line(found.advice))
    out.line()


def print_report(
    out: Output, catalog: Catalog, findings: Sequence[Finding], *, is_whole: bool
) -> None:
    """Hints first and errors last, nearest the prompt. Unless `is_whole`, a code that repeats is cut short."""
    excerpts = Excerpts(catalog)
    for severity in reversed(Severity):
        seen, hidden = Counter[str](), Counter[str]()
        for group in gathered(found for found in findings if found.severity is severity):
            found = group[0]
            seen[found.code] += 1
            if not is_whole and seen[found.code] > _MOST_OF_A_CODE.get(severity, len(findings)):
                hidden[found.code] += len(group)
            elif severity is Severity.HINT and not is_whole:
                place = Styled(f"  {_place(catalog, found)}  ", "dim")
                out.line(
                    Styled(f"hint {found.code}", STYLES[severity]), place, one_line(found.message)
                )
            else:
                print_finding(out, catalog, group, excerpts.of(found))
        if hidden:
            counts = ", ".join(f"{count:,} {code}" for code, count in hidden.most_common())
            out.line(
                Styled(
                    f"… and {plural(hidden.total(), f'more {severity}')} that --all shows: {counts}",
                    "dim",
                )
            )
        if hidden or (seen and severity is Severity.HINT and not is_whole):
            out.line()


def print_places(out: Output, catalog: Catalog, findings: Iterable[Finding]) -> None:
    for found in findings:
        out.line(
            Styled(f"{found.severity} {found.code}", STYLES[found.severity]),
            "  ",
            _place(catalog, found),
        )


def summary(findings: Sequence[Finding], checked: int) -> str:
    counts = Counter(found.severity for found in findings)
    told = ", ".join(
        plural(counts[severity], severity) for severity in Severity if counts[severity]
    )
    safe, unsafe = (
        sum(bool(f.fix and f.fix.is_safe is wanted) for f in findings) for wanted in (True, False)
    )
    fixes = [f"--fix mends {safe:,}"] * bool(safe) + [
        f"--fix --unsafe mends {safe + unsafe:,}"
    ] * bool(unsafe)
    return (
        f"{plural(checked, 'skill')}: {told or 'nothing to report'}."
        + f" {'; '.join(fixes)}." * bool(fixes)
    )


def _place(catalog: Catalog, found: Finding) -> str:
    skill = catalog.by_id.get(found.skill_id)
    where = catalog.world.pretty(found.path) if found.path else ""
    where += f":{found.line}:{found.column}" if where and found.line else ""
    return one_line(
        where if skill is None or (where and found.path == skill.path) else f"{skill.name}  {where}"
    )
