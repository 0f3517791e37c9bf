"""Findings, and the explanation that they are part of."""

from collections.abc import Sequence

from skill_studio.core.cause import Cause
from skill_studio.core.skill import State
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.why.chain import StageStatus
from skill_studio.diagnosis.why.explanation import Explanation, Shown
from skill_studio.present.lines import (
    BLANK,
    Line,
    Run,
    bar,
    heading,
    line,
    to_action,
    to_skill,
)
from skill_studio.sources.world import World
from skill_studio.triggers.lexical.ranking import Match, Ranking
from skill_studio.tui.paint.layout import fitted_name, width_of

SEVERITY_STYLES = {Severity.ERROR: "bad", Severity.WARNING: "warn", Severity.HINT: "accent"}
_STATUS_STYLES = {
    StageStatus.PASSED: "ok",
    StageStatus.BLOCKED: "bad bold",
    StageStatus.NOT_CHECKED: "warn",
    StageStatus.NOT_REACHED: "muted dim",
}
_LABEL_WIDTH = 15
_WORDY_CHAIN = 64
_MOST_MATCHES = 5
_SCORE_CELLS = 8
_ROOM_FOR_FAULT = 12


def finding_title(finding: Finding) -> list[Run]:
    style = SEVERITY_STYLES[finding.severity]
    return [(f" {finding.severity} ", f"{style} on-{style} bold"), (f" {finding.code} ", style)]


def explanation_lines(why: Explanation, world: World, fix_key: str, width: int) -> list[Line]:
    lines = [*_verdict(why), line("  ", (why.basis.how, "muted"), hang=2), BLANK]
    if why.file:
        style = "ok" if why.file.wakes else ""
        lines += [heading("File"), line((why.file.text, style)), BLANK]
    if why.prompt:
        own_id = why.skill.id if why.skill else ""
        lines += [heading("Prompt"), line(why.prompt.text)]
        lines += [*ranking_lines(why.prompt.ranking, own_id, width), BLANK]
    lines += _chain(why, width)
    for shown in why.causes:
        lines += [BLANK, *_cause(shown, world, fix_key, width)]
    if why.today:
        lines += _remarks("Today", [why.today], width)
    lines += _remarks("In the agent's logs", why.logs, width)
    lines += _remarks("What files cannot show", why.beyond_files, width)
    return lines


def _verdict(why: Explanation) -> list[Line]:
    style = "warn"
    if why.state is State.UNKNOWN:
        sign = "?"
    elif why.is_blocked:
        sign = "✗"
        if why.blocked_by and why.blocked_by.severity is Severity.ERROR:
            style = "bad"
    elif why.basis.lead:
        sign = "!"
    else:
        sign = "✓"
        if not any(shown.finding.is_problem for shown in why.causes):
            style = "ok"
    headline, rest = why.verdict_parts
    lines = [line((f"{sign} {headline}", f"{style} bold"), hang=2)]
    if rest:
        lines.append(line(f"  {rest}", hang=2))
    return lines


def _remarks(title: str, sentences: Sequence[str], width: int) -> list[Line]:
    if not sentences:
        return []
    items = [line(("· ", "muted"), (each, "muted"), hang=2) for each in sentences]
    return [BLANK, heading(title), *items]


def _chain(why: Explanation, width: int) -> list[Line]:
    if width < _WORDY_CHAIN:
        return [_short_chain(why)]
    lines = []
    for link in why.chain:
        label = (f"{link.status.glyph} {link.label:<{_LABEL_WIDTH}}", _STATUS_STYLES[link.status])
        style = "" if link.status is StageStatus.BLOCKED else "muted"
        lines.append(line(label, (link.text, style), hang=_LABEL_WIDTH + 2))
    return lines


def _short_chain(why: Explanation) -> Line:
    runs = []
    for link in why.chain:
        unbreakable = f"{link.status.glyph} {link.label}".replace(" ", "\xa0")
        runs.append((f"{unbreakable}  ", _STATUS_STYLES[link.status]))
    return line(*runs)


def _cause(shown: Shown, world: World, fix_key: str, width: int) -> list[Line]:
    finding = shown.finding
    title = finding_title(finding)
    rule = ("─" * (width - width_of(*title)), "faint")
    lines = [line(*title, rule), line(finding.message)]
    if finding.path:
        place = world.pretty(finding.path)
        if finding.line:
            place += f":{finding.line}"
        lines.append(line((place, "muted")))
    lines += _excerpt(shown, width)
    lines.append(line(("So   ", "muted"), finding.effect, hang=5))
    lines.append(line(("Fix  ", "ok"), finding.advice, hang=5))
    if finding.fix:
        caution = "" if finding.fix.is_safe else "; it may change the meaning"
        key = (f" {fix_key} ", "key on-accent", to_action("fix"))
        lines.append(
            line("     ", key, (f" shows the edit{caution}", "muted", to_action("fix")), hang=5)
        )
    elif finding.cause is Cause.MISSING_FILE:
        key = (f" {fix_key} ", "key on-accent", to_action("fix"))
        lines.append(line("     ", key, (" creates the file", "muted", to_action("fix")), hang=5))
    return lines


def _excerpt(shown: Shown, width: int) -> list[Line]:
    """The line at fault, with a caret under the fault."""
    finding, excerpt = shown
    if not excerpt:
        return []
    style = SEVERITY_STYLES[finding.severity]
    number = f" {excerpt.line} │ "
    if len(excerpt.before) > width - len(number) - _ROOM_FOR_FAULT:
        kept = max(width // 2, 1)
        excerpt = excerpt._replace(before=excerpt.before[-kept:])
    fault = (excerpt.fault, f"{style} on-{style}")
    margin = "│ ".rjust(len(number))
    return [
        line((number, "muted"), excerpt.before, fault, excerpt.after, wraps=False),
        line((margin, "muted"), (excerpt.caret, f"{style} bold"), wraps=False),
    ]


def ranking_lines(ranking: Ranking, own_id: str, width: int) -> list[Line]:
    best = max((each.score for each in (*ranking.matches, *ranking.blocked)), default=0) or 1
    name_width = min(max(width // 3, 14), 30)

    def row(sign: str, match: Match, style: str) -> Line:
        weight = "bold" if match.skill.id == own_id else "text"
        name = (fitted_name(match.skill.name, name_width), weight, to_skill(match.skill.id))
        score = (bar(match.score / best, _SCORE_CELLS).ljust(_SCORE_CELLS + 1), style)
        words = (" ".join(match.words), "accent")
        note = f"  {match.note}" if match.note else ""
        return line((f"{sign:>2} ", style), name, " ", score, words, (note, "warn"), hang=5)

    lines = []
    for place, match in enumerate(ranking.matches[:_MOST_MATCHES], 1):
        style = "muted" if match.is_weak else "ok"
        lines.append(row(str(place), match, style))
    lines += [row("✗", match, "warn") for match in ranking.blocked]
    if ranking.is_close_call:
        lines.append(line(("A close call: the model could pick either.", "warn")))
    return [*lines, line((ranking.estimate, "muted italic"))]
