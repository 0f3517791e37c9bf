"""What a real model chose."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from skill_studio.engine.catalog import Catalog
from skill_studio.present.lines import BLANK, Line, line
from skill_studio.triggers.live.outcomes import LiveOutcome, Trial, Verdict, listed_text, score
from skill_studio.tui.paint.layout import fitted, shown
from skill_studio.tui.paint.wrapping import row_starts

_INDENT = "  "
_GUTTER = " │ "


def trial_lines(catalog: Catalog, trials: Sequence[Trial], note: str, width: int) -> list[Line]:
    lines = []
    if len(trials) > 1:
        lines += [line((score(trials), "bold")), BLANK]
    for trial in sorted(trials, key=lambda each: each.passed):
        trigger, verdict = trial
        wish = "" if trigger.should_trigger else "not: "
        lines.append(line(_mark(trial), "  ", (wish, "muted"), trigger.prompt, hang=2))
        if not trial.passed or len(trials) == 1:
            lines.append(line(_INDENT, (verdict.summary, "muted"), hang=2))
        if trigger.should_trigger and verdict.outcome is LiveOutcome.LOST:
            lines += [BLANK, *_descriptions(catalog, verdict, width), BLANK]
    if lines[-1] is not BLANK:
        lines.append(BLANK)
    return [*lines, line((note, "muted"))]


def _mark(trial: Trial) -> tuple[str, str]:
    label = trial.verdict.label
    if trial.verdict.outcome is LiveOutcome.ERROR:
        return f"! {label}", "warn bold"
    if trial.passed:
        return f"✓ {label}", "ok"
    return f"✗ {label}", "bad bold"


def _descriptions(catalog: Catalog, verdict: Verdict, width: int) -> list[Line]:
    room = max((width - len(_INDENT) - len(_GUTTER)) // 2, 2)
    ours = verdict.skill.name
    theirs = verdict.rival
    columns = [_rows(listed_text(catalog, name), room) for name in (ours, theirs)]
    lines = [_pair(ours, theirs, room, "bold")]
    lines += [_pair(left, right, room, "") for left, right in zip_longest(*columns, fillvalue="")]
    return lines


def _rows(text: str, room: int) -> list[str]:
    text = shown(text)
    edges = (*row_starts(text, room, 0), len(text))
    return [text[start:end].rstrip() for start, end in pairwise(edges)]


def _pair(left: str, right: str, room: int, style: str) -> Line:
    runs = [(fitted(left, room), style), (_GUTTER, "faint"), (fitted(right, room), style)]
    return line(_INDENT, *runs, wraps=False)
