"""What is played through without a model: a conversation, a trace, a rendered skill."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from skill_studio.core.text import plural
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.runner import CallOutcome
from skill_studio.engine.turns import Delegated, Invoked, Restarted, Touched, Turn
from skill_studio.present.lines import Line, line

if TYPE_CHECKING:
    from skill_studio.engine.preview import Preview
    from skill_studio.engine.trace import Trace


_OUTCOME_STYLES = {CallOutcome.RAN: "ok", CallOutcome.ASKS: "warn"}


def start_line(catalog: Catalog) -> Line:
    count = plural(len(catalog.listing.entries), "skill")
    return line(("Start", "bold"), (f"  {count} listed", "muted"))


def turn_lines(turn: Turn, number: str = "") -> list[Line]:
    """A step with its outcome, and what happened in it. What is sent is for the caller to quote."""
    title = ((number, "key"), (turn.step, "bold"))
    if isinstance(turn, Invoked | Delegated):
        summary = (turn.summary, _OUTCOME_STYLES.get(turn.outcome, "bad"))
        return [line(*title, "  ", summary), *(line("  ", each, hang=2) for each in turn.events)]
    style = "ok" if turn.listing.entries else "muted"
    return [line(*title), *(line("  ", (each, style), hang=2) for each in turn.events)]


def conversation_record(
    catalog: Catalog, start: Turn | None, turns: Iterable[Turn]
) -> dict[str, object]:
    """The opening and each step. `start` is a sub-agent's, if the conversation is one's."""
    opening: dict[str, object] = {"listing": catalog.listing.lines}
    if start:
        opening = _turn_record(start)
    return opening | {"steps": [_turn_record(turn) for turn in turns]}


def _turn_record(turn: Turn) -> dict[str, object]:
    record: dict[str, object] = {"listing": turn.listing.lines}
    if isinstance(turn, Touched):
        woken = [{"name": skill.name, "pattern": pattern} for skill, pattern in turn.woken]
        return record | {"discovered": turn.discovered, "woken": woken}
    if isinstance(turn, Restarted):
        return record | {"asleep": [skill.name for skill in turn.asleep]}
    reason = turn.reason.text if turn.reason else None
    record |= {"outcome": turn.outcome, "content": turn.content, "reason": reason}
    if isinstance(turn, Invoked):
        return record | {"fork": turn.fork}
    return record | {
        "preloaded": [each.name for each in turn.preloads if not each.dropped],
        "dropped": [each.name for each in turn.preloads if each.dropped],
    }


def trace_record(traced: "Trace") -> dict[str, object]:
    steps = [
        {"trip": step.trip, "who": step.who, "summary": step.summary, "tokens": step.tokens}
        for step in traced.steps
    ]
    tokens = {
        "sent": traced.sent,
        "last": traced.last,
        "up_front": traced.up_front,
        "saved": traced.saved,
    }
    exchanges = [exchange._asdict() for exchange in traced.exchanges]
    return {"exchanges": exchanges, "steps": steps, "tokens": tokens, "notes": traced.notes}


def preview_record(view: "Preview") -> dict[str, object]:
    spans = [
        {"start": start, "end": end, "kind": mark, "source": source}
        for start, end, mark, source in view.content.spans
    ]
    return {
        "name": view.skill.name,
        "state": view.skill.state,
        "content": view.content.text,
        "spans": spans,
        "fork": view.forks,
        "call": view.admission.outcome,
        "tokens": view.tokens,
    }
