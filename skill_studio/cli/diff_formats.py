"""A comparison with a commit: for a terminal, a pull-request comment, or a program."""

import re
from collections.abc import Iterator

from skill_studio.cli.output import Output
from skill_studio.core.cause import Cause
from skill_studio.core.text import cut_to_cells, one_line, plural, visible
from skill_studio.diagnosis.diff.flips import Flip
from skill_studio.diagnosis.diff.regressions import CommitComparison, Effect, SkillChange

_FLIPS = "Trigger tests that flip (estimated from shared words)"
_GOOD = (Effect.GAINED, Effect.RESTORED)
_LONGEST_QUOTE = 600
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 60_000


def record(comparison: CommitComparison) -> dict[str, object]:
    plugin_grants = []
    for plugin_id, grant in comparison.plugin_grants:
        plugin_grants.append({"plugin": plugin_id, **grant._asdict()})
    return {
        "commit": comparison.commit,
        "changes": [_change_record(change) for change in comparison.changes],
        "plugin_grants": plugin_grants,
        "flips": [flip._asdict() for flip in comparison.flips],
        "wanted": _pair(comparison.wanted),
        "budget": _pair(comparison.budgets),
        "notes": comparison.notes,
    }


def _pair(values: tuple[object, object]) -> dict[str, object]:
    return {"before": values[0], "after": values[1]}


def _change_record(change: SkillChange) -> dict[str, object]:
    return {
        "name": change.name,
        "before": change.before,
        "after": change.after,
        "effect": change.effect,
        "touched": change.is_touched,
        "regression": change.is_regression,
        "cause": change.reason and change.reason.code,
        "reason": change.reason and change.reason.text,
        "description": _pair(change.descriptions) if change.descriptions else None,
        "grants": [grant._asdict() for grant in change.grants],
    }


def _groups(comparison: CommitComparison) -> Iterator[tuple[str, list[SkillChange]]]:
    others = [change for change in comparison.changes if not change.is_regression]
    if comparison.regressions:
        yield "Not touched, and no longer sent whole", comparison.regressions
    if others:
        yield "Other changes" if comparison.regressions else "Changes", others


def _is_over_budget(change: SkillChange) -> bool:
    return change.reason is not None and change.reason.cause is Cause.OVER_BUDGET


def _states(change: SkillChange) -> str:
    text = str(change.after or "absent")
    if change.before is not change.after:
        text = f"{change.before or 'absent'} → {text}"
    return f"{text}, over the budget" if _is_over_budget(change) else text


def _details(change: SkillChange) -> Iterator[tuple[str, str]]:
    """Our label, and text that may be a skill's."""
    if change.reason and not _is_over_budget(change):
        yield "why", change.reason.text
    if change.descriptions:
        yield "was", change.descriptions[0]
        yield "now", change.descriptions[1]
    for grant in change.grants:
        yield f"new {grant.kind}", grant.text


def _outcome(flip: Flip) -> str:
    result = "now passes" if flip.passes else "now fails"
    wish = "should fire" if flip.should_trigger else "should not fire"
    return f"{result}, {wish}"


def _winner(flip: Flip) -> str:
    return flip.rival if flip.should_trigger and not flip.passes else ""


def print_text(out: Output, comparison: CommitComparison, title: str) -> None:
    out.line((title, "muted"))
    for heading, changes in _groups(comparison):
        out.line()
        out.heading(heading)
        for change in changes:
            _print_change(out, change)
    if comparison.plugin_grants:
        out.line()
        out.heading("Plugins")
        rows = [(name, f"new {each.kind}", each.text) for name, each in comparison.plugin_grants]
        out.table(rows, indent="  ", cut=False)
    if comparison.flips:
        out.line()
        out.heading(_FLIPS)
    for flip in comparison.flips:
        outcome = (_outcome(flip), "ok" if flip.passes else "bad")
        out.table([(flip.name, outcome, flip.prompt)], indent="  ", cut=False)
        if winner := _winner(flip):
            out.table([(("rival", "muted"), winner)], indent="    ")
    out.line()
    out.line(comparison.size)
    out.line((comparison.verdict, "bold bad" if comparison.regressions else "bold"))


def _print_change(out: Output, change: SkillChange) -> None:
    style = "ok" if change.effect in _GOOD else "warn"
    effect = (change.effect, "bad" if change.is_regression else style)
    out.table([(change.name, effect, (_states(change), "muted"))], indent="  ", cut=False)
    details = [((label, "muted"), text) for label, text in _details(change)]
    out.table(details, indent="    ", cut=False)


def markdown(comparison: CommitComparison, agent_title: str, ref: str) -> list[str]:
    """Lists and no tables. All outside text is in code spans, where nothing is markup."""
    lines = [
        f"### Skills, as {agent_title} gets them",
        "",
        f"**{comparison.verdict}**",
        "",
        f"Against {_code(ref)} ({_code(comparison.commit[:10])}). {comparison.size}",
    ]
    body = list(_markdown_body(comparison))
    length = 0
    for count, line in enumerate(body):
        length += len(line.encode(errors="replace")) + 1
        if length > _LONGEST_COMMENT:
            left_out = plural(len(body) - count, "more line")
            return [*lines, "", f"Left out to fit a comment: {left_out}. See `skill-studio diff`."]
        lines.append(line)
    return lines


def _markdown_body(comparison: CommitComparison) -> Iterator[str]:
    for note in comparison.notes:
        yield from ("", f"Note: {_code(note)}")
    for heading, changes in _groups(comparison):
        yield from ("", f"#### {heading}", "")
        for change in changes:
            yield f"- {_code(change.name)}: {change.effect} ({_states(change)})"
            for label, text in _details(change):
                yield f"  - {label}: {_code(text)}"
    if comparison.plugin_grants:
        yield from ("", "#### Plugins", "")
    for plugin_id, grant in comparison.plugin_grants:
        yield f"- {_code(plugin_id)}: new {grant.kind} {_code(grant.text)}"
    if comparison.flips:
        yield from ("", f"#### {_FLIPS}", "")
    for flip in comparison.flips:
        yield f"- {_code(flip.name)}: {_outcome(flip)}: {_code(flip.prompt)}"
        if winner := _winner(flip):
            yield f"  - rival: {_code(winner)}"


def _code(text: str) -> str:
    text = cut_to_cells(visible(one_line(text)), _LONGEST_QUOTE)
    if not text:
        return "nothing"
    if "`" not in text:
        return f"`{text}`"
    fence = "`" * (max(map(len, re.findall("`+", text))) + 1)
    return f"{fence} {text} {fence}"
