"""Findings, and the explanation that they are part of."""

from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.why.chain import Status
from skill_studio.diagnosis.why.explanation import Explanation, Shown
from skill_studio.sources.world import World
from skill_studio.triggers.lexical import Match, Ranking
from skill_studio.tui.paint.lines import BLANK, Line, Run, bar, fitted, heading, line, width_of

SEVERITY_STYLES = {Severity.ERROR: "bad", Severity.WARNING: "warn", Severity.HINT: "accent"}
_STATUS_STYLES = {Status.PASSED: "ok", Status.BLOCKED: "bad bold", Status.NOT_REACHED: "muted dim"}
_LABEL_WIDTH = 15
_WORDY_CHAIN = 64
_MOST_MATCHES = 5


def finding_title(finding: Finding) -> list[Run]:
    style = SEVERITY_STYLES[finding.severity]
    return [(f" {finding.severity} ", f"{style} on-{style} bold"), (f" {finding.code} ", style)]


def explanation_lines(why: Explanation, world: World, fix_key: str, width: int) -> list[Line]:
    style = (
        "ok"
        if why.blocked_by is None
        else "bad"
        if why.blocked_by.severity is Severity.ERROR
        else "warn"
    )
    if why.blocked_by is None and any(shown.finding.is_problem for shown in why.causes):
        style = "warn"
    sign = "✓ " if why.blocked_by is None else "✗ "
    lines = [line((sign + why.verdict, f"{style} bold"), hang=2), BLANK]
    if why.file:
        lines += [
            heading("File", width),
            line((why.file.text, "ok" if why.file.wakes else "")),
            BLANK,
        ]
    if why.prompt:
        lines += [heading("Prompt", width), line(why.prompt.text)]
        lines += [
            *ranking_lines(why.prompt.ranking, why.skill.id if why.skill else "", width),
            BLANK,
        ]
    lines += _chain(why, width)
    for shown in why.causes:
        lines += [BLANK, *_cause(shown, world, fix_key, width)]
    for title, sentences in (
        ("In the agent's logs", why.logs),
        ("What files cannot show", why.beyond_files),
    ):
        if sentences:
            lines += [
                BLANK,
                heading(title, width),
                *(line(("· ", "muted"), (each, "muted"), hang=2) for each in sentences),
            ]
    return lines


def _chain(why: Explanation, width: int) -> list[Line]:
    if width < _WORDY_CHAIN:
        # Unbreakable spaces keep each link whole.
        links = [
            (
                f"{link.status.glyph} {link.label}".replace(" ", "\xa0") + "  ",
                _STATUS_STYLES[link.status],
            )
            for link in why.chain
        ]
        return [line(*links)]
    return [
        line(
            (f"{link.status.glyph} {link.label:<{_LABEL_WIDTH}}", _STATUS_STYLES[link.status]),
            (link.text, "" if link.status is Status.BLOCKED else "muted"),
            hang=_LABEL_WIDTH + 2,
        )
        for link in why.chain
    ]


def _cause(shown: Shown, world: World, fix_key: str, width: int) -> list[Line]:
    finding, excerpt = shown
    style, title = SEVERITY_STYLES[finding.severity], finding_title(finding)
    lines = [line(*title, ("─" * (width - width_of(*title)), "faint")), line(finding.message)]
    if finding.path:
        lines.append(
            line(
                (world.pretty(finding.path) + (f":{finding.line}" if finding.line else ""), "muted")
            )
        )
    if excerpt:
        number = f" {excerpt.line} │ "
        before = (
            excerpt.before[-max(width // 2, 1) :]
            if len(excerpt.before) > width - len(number) - 12
            else excerpt.before
        )
        cut = excerpt._replace(before=before)
        lines.append(
            line(
                (number, "muted"),
                before,
                (cut.fault, f"{style} on-{style}"),
                cut.after,
                wraps=False,
            )
        )
        lines.append(
            line((f"{'│ ':>{len(number)}}", "muted"), (cut.caret, f"{style} bold"), wraps=False)
        )
    lines += [
        line(("So   ", "muted"), finding.effect, hang=5),
        line(("Fix  ", "ok"), finding.advice, hang=5),
    ]
    if finding.fix:
        caution = "" if finding.fix.is_safe else "; it may change the meaning"
        lines.append(
            line(
                "     ",
                (f" {fix_key} ", "key on-accent@do:fix"),
                (f" shows the edit{caution}", "muted@do:fix"),
                hang=5,
            )
        )
    return lines


def ranking_lines(ranking: Ranking, own_id: str, width: int) -> list[Line]:
    best = max((each.score for each in (*ranking.matches, *ranking.blocked)), default=0) or 1
    name_width = min(max(width // 3, 14), 30)

    def row(sign: str, match: Match, style: str) -> Line:
        name = (
            fitted(match.skill.name, name_width),
            f"{'bold' if match.skill.id == own_id else 'text'}@skill:{match.skill.id}",
        )
        note = f"  {match.note}" if match.note else ""
        words = (
            (f"{bar(match.score / best, 8):<9}", style),
            (" ".join(match.words), "accent"),
            (note, "warn"),
        )
        return line((f"{sign:>2} ", style), name, " ", *words, hang=5)

    lines = [
        row(str(place), each, "muted" if each.is_weak else "ok")
        for place, each in enumerate(ranking.matches[:_MOST_MATCHES], 1)
    ]
    lines += [row("✗", each, "warn") for each in ranking.blocked]
    lines += (
        [line(("A close call: the model could pick either.", "warn"))]
        if ranking.is_close_call
        else []
    )
    return [*lines, line((ranking.estimate, "muted italic"))]
