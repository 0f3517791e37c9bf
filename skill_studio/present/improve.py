"""What a rewrite will send, and what the new description gained, lost and costs."""

from collections.abc import Iterator, Sequence

from skill_studio.core.secrets import redact_text
from skill_studio.core.text import one_line, plural
from skill_studio.engine.catalog import Catalog
from skill_studio.present.costs import budget_text
from skill_studio.present.lines import BLANK, Line, labelled, line
from skill_studio.present.live import baseline_lines, run_record
from skill_studio.services.improve.cases import CaseKind
from skill_studio.services.improve.judgement import OWN_KINDS, PassCount, Retrial, passes
from skill_studio.services.improve.rewrite import Improvement, Rewriter

_LABELS = {
    CaseKind.TEST: "Its tests",
    CaseKind.HELD_OUT: "Held out",
    CaseKind.MISSED: "Missed requests",
    CaseKind.RIVAL: "Others' tests",
}
_LABEL_WIDTH = 17
_MOST_BROKEN = 3
_LITTLE_ROOM = 200


def missed_lines(rewriter: Rewriter) -> list[Line]:
    """The user's own requests, whole, for them to read before any is sent."""
    count = plural(len(rewriter.missed), "request")
    lead = line(f"{rewriter.target.skill.name} missed {count} of yours:")
    return [lead, *(line("  - ", one_line(request), hang=4) for request in rewriter.missed)]


def cautions(rewriter: Rewriter) -> Iterator[str]:
    """What limits the run, to know before paying for it."""
    target = rewriter.target
    asked, unasked, broken = rewriter.others
    for fault in broken[:_MOST_BROKEN]:
        yield f"{fault} Nothing will show if the rewrite takes its requests."
    if unasked:
        yield (
            f"{plural(unasked, 'test')} of other skills will not be asked, "
            "to stay within --max-requests."
        )
    if not (asked or broken):
        yield "No other skill has trigger tests, so nothing will show if it takes their requests."
    if target.room < min(_LITTLE_ROOM, target.longest):
        yield (
            f"The budget has room for a description of about {target.room:,} characters. "
            "A longer one may cost another skill its own: skill-studio fit makes room."
        )


def headline(result: Improvement) -> str:
    name = result.target.skill.name
    own = passes(result.retrials, *OWN_KINDS)
    if result.refusal:
        return f"{name} keeps its description. {result.refusal}"
    if result.description is None:
        return (
            f"{name} passes {own.before:,} of {own.total:,} already, so no rewrite was asked for."
        )
    score = f"{own.after:,} of {own.total:,}, up from {own.before:,}"
    return f"With the new description, {name} passes {score}."


def improvement_lines(result: Improvement) -> list[Line]:
    """All but the diff."""
    lines = [line((one_line(headline(result)), "bold"))]
    for kind, label in _LABELS.items():
        count = passes(result.retrials, kind)
        if count.total and count.before is not None:
            lines.append(labelled(label, _count_text(count), _LABEL_WIDTH))
    if result.after:
        lines.append(labelled("Budget", _cost_text(result, result.after), _LABEL_WIDTH))
    moved = [_moved(each, "✗ lost", "bad bold") for each in result.retrials if each.is_lost]
    moved += [_moved(each, "✓ gained", "ok") for each in result.retrials if each.is_gained]
    if moved:
        lines += [BLANK, *moved, BLANK]
    return [*lines, *baseline_lines(result.results[-1]), line((_source_note(result), "muted"))]


def _count_text(count: PassCount) -> str:
    if count.after is None:
        return f"{count.before:,} of {count.total:,} pass now"
    return f"{count.before:,} → {count.after:,} of {count.total:,} pass"


def _cost_text(result: Improvement, after: Catalog) -> str:
    old, new = _sent(result, result.target.catalog), _sent(result, after)
    return f"{old:,} → {new:,} for this skill; {budget_text(after.listing)}"


def _sent(result: Improvement, catalog: Catalog) -> int:
    entry = catalog.entries.get(result.target.skill.id)
    return entry.cost if entry else 0


def _moved(retrial: Retrial, mark: str, style: str) -> Line:
    kind, skill, trigger = retrial.case
    remarks = {CaseKind.HELD_OUT: ["held out"], CaseKind.RIVAL: [f"a test of {skill.name}"]}
    said = remarks.get(kind, [])
    if not trigger.should_trigger:
        said.append("should not trigger")
    elif retrial.is_lost and retrial.after:
        said.append(f"now goes to {retrial.after.verdict.rival or 'no listed skill'}")
    note = f"  ({one_line(', '.join(said))})" if said else ""
    return line((f"{mark:10}", style), one_line(trigger.prompt), (note, "muted"), hang=10)


def _source_note(result: Improvement) -> str:
    run = result.results[-1].run
    return one_line(
        f"Asked {run.model}, through {run.route.title}. "
        f"Requests made: {run.requests:,}. Saved answers used: {_saved(result):,}."
    )


def _saved(result: Improvement) -> int:
    return sum(each.run.saved for each in result.results)


def improvement_record(result: Improvement) -> dict[str, object]:
    """The keys that join those of the change."""
    skill = result.target.skill
    retrials = result.retrials
    own = passes(retrials, *OWN_KINDS)
    return {
        "name": skill.name,
        "refused": result.refusal or None,
        "description": {"before": redact_text(skill.description), "after": result.description},
        "passed": {"before": own.before, "after": own.after},
        "cases": {kind: passes(retrials, kind)._asdict() for kind in CaseKind},
        "gained": _requests([each for each in retrials if each.is_gained]),
        "lost": _requests([each for each in retrials if each.is_lost]),
        "sent": {
            "before": _sent(result, result.target.catalog),
            "after": _sent(result, result.after) if result.after else None,
        },
        "live": run_record(result.results[-1]) | {"saved": _saved(result)},
    }


def _requests(retrials: Sequence[Retrial]) -> list[str]:
    return list(dict.fromkeys(each.case.trigger.prompt for each in retrials))
