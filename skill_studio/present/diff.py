"""A comparison with a commit: for a terminal, a pull-request comment, or a program."""

import re
from collections.abc import Iterator

from skill_studio.core.cause import Cause
from skill_studio.core.text import cut_to_cells, one_line, plural, visible
from skill_studio.diagnosis.diff.regressions import CommitComparison, Effect, Flip, SkillChange
from skill_studio.present.lines import BLANK, Line, heading, line

_FLIPS = "Trigger tests that flip (estimated from shared words)"
_GOOD = (Effect.GAINED, Effect.RESTORED)
_LONGEST_QUOTE = 600
# GitHub refuses a comment of more than 65,536 characters.
_LONGEST_COMMENT = 60_000


def diff_record(comparison: CommitComparison) -> dict[str, object]:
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
    """Each detail of a change: our label, and text that may be a skill's."""
    if change.reason and not _is_over_budget(change):
        yield "why", change.reason.text
    if change.descriptions:
        yield "was", change.descriptions[0]
        yield "now", change.descriptions[1]
    for grant in change.grants:
        yield f"new {grant.kind}", grant.text


def _outcome(flip: Flip) -> str:
    result = "now passes" if flip.passes else "now fails"
    expected = "should fire" if flip.should_trigger else "should not fire"
    return f"{result}, {expected}"


def _winner(flip: Flip) -> str:
    return flip.rival if flip.should_trigger and not flip.passes else ""


def _verdict(comparison: CommitComparison) -> str:
    if count := len(comparison.regressions):
        verb = "reaches" if count == 1 else "reach"
        skills = plural(count, "skill")
        return f"{skills} that the change did not touch no longer {verb} the model whole."
    if comparison.changes or comparison.flips or comparison.plugin_grants:
        return "No untouched skill stopped reaching the model whole."
    return "No skill's state, description or grants changed."


def _size(comparison: CommitComparison) -> str:
    text = f"The whole listing takes {_from_to(*comparison.wanted)} {comparison.unit}"
    old, new = comparison.budgets
    if old is None or new is None:
        return f"{text}."
    return f"{text}, of a budget of {_from_to(old, new)}."


def _from_to(old: int, new: int) -> str:
    return f"{new:,}" if old == new else f"{old:,} → {new:,}"


def diff_lines(comparison: CommitComparison, agent_title: str, ref: str) -> list[Line]:
    lines = [line((f"{agent_title}, now against {ref} ({comparison.commit[:10]})", "muted"))]
    for title, changes in _groups(comparison):
        lines += [BLANK, heading(title)]
        for change in changes:
            lines += _change_lines(change)
    if comparison.plugin_grants:
        lines += [BLANK, heading("Plugins")]
    for plugin_id, grant in comparison.plugin_grants:
        lines.append(line(f"  {plugin_id}  new {grant.kind}  ", one_line(grant.text)))
    if comparison.flips:
        lines += [BLANK, heading(_FLIPS)]
    for flip in comparison.flips:
        outcome = (_outcome(flip), "ok" if flip.passes else "bad")
        lines.append(line(f"  {flip.name}  ", outcome, "  ", one_line(flip.prompt)))
        if winner := _winner(flip):
            lines.append(line(("    rival  ", "muted"), winner))
    verdict = (_verdict(comparison), "bold bad" if comparison.regressions else "bold")
    return [*lines, BLANK, line(_size(comparison)), line(verdict)]


def _change_lines(change: SkillChange) -> list[Line]:
    style = "ok" if change.effect in _GOOD else "warn"
    effect = (change.effect, "bad" if change.is_regression else style)
    lines = [line(f"  {change.name}  ", effect, "  ", (_states(change), "muted"))]
    details = list(_details(change))
    longest = max((len(label) for label, _ in details), default=0)
    for label, text in details:
        lines.append(line((f"    {label:<{longest}}  ", "muted"), one_line(text)))
    return lines


def diff_markdown(comparison: CommitComparison, agent_title: str, ref: str) -> list[str]:
    """A pull-request comment. All outside text is in code spans, where nothing is markup."""
    lines = [
        f"### Skills, as {agent_title} gets them",
        "",
        f"**{_verdict(comparison)}**",
        "",
        f"Against {_code(ref)} ({_code(comparison.commit[:10])}). {_size(comparison)}",
    ]
    body = list(_markdown_body(comparison))
    length = 0
    for count, row in enumerate(body):
        length += len(row.encode(errors="replace")) + 1
        if length > _LONGEST_COMMENT:
            left_out = plural(len(body) - count, "more line")
            return [*lines, "", f"Left out to fit a comment: {left_out}. See `skill-studio diff`."]
        lines.append(row)
    return lines


def _markdown_body(comparison: CommitComparison) -> Iterator[str]:
    for note in comparison.notes:
        yield from ("", f"Note: {_code(note)}")
    for title, changes in _groups(comparison):
        yield from ("", f"#### {title}", "")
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
