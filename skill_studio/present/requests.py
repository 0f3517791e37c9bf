"""The user's past requests: what became of each, and why, as things stood then."""

from skill_studio.core.text import one_line, plural
from skill_studio.diagnosis.misses import change_since
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.past_conversation import runnable_by_name
from skill_studio.evidence.requests import MissSign, PastRequest
from skill_studio.present.history import iso_time
from skill_studio.present.lines import BLANK, Line, Run, joined, line
from skill_studio.triggers.lexical.ranking import ESTIMATE

_EVIDENCE = {
    MissSign.TYPED: "typed",
    MissSign.ASKED: "typed",
    MissSign.NAMED: "named",
    MissSign.ESTIMATE: "estimate",
}


def _outcomes(request: PastRequest) -> list[tuple[str, str, str, str]]:
    """For each skill that had a part in it: a sign, its name, what happened, and a style."""
    outcomes = []
    for name, sign in request.missed:
        if sign is MissSign.ESTIMATE:
            outcomes.append(("?", name, sign.value, "accent"))
        else:
            outcomes.append(("✗", name, sign.value, "warn"))
    outcomes += [("✓", name, "", "ok") for name in request.called]
    outcomes += [("✓", name, "your request ran it", "ok") for name in request.mentioned]
    refused = (name for name in request.refused if name not in request.called)
    return outcomes + [("!", name, "called, but it did not run", "warn") for name in refused]


def outcome_runs(request: PastRequest, *, is_brief: bool = False) -> list[Run]:
    """What fired and what was missed, for one line. A brief one leaves out plugins' names."""
    runs: list[Run] = []
    for sign, name, how, style in _outcomes(request):
        shown = name.rpartition(":")[2] if is_brief else name
        runs.append((f"{sign} {one_line(shown)}: {how}".removesuffix(": "), style))
    if runs:
        return joined(runs, "  ")
    return [("· no skill" if request.logged.was_answered else "· no answer is logged", "muted")]


def explanation_lines(catalog: Catalog, request: PastRequest) -> list[Line]:
    """The request, and for each of its skills what the model had been told by then."""
    lines = [line((text, "bold")) for text in request.text.splitlines()]
    skills = runnable_by_name(catalog) if request.conversation.folder else {}
    for sign, name, how, style in _outcomes(request):
        title = f"{sign} {one_line(name)}: {how or 'the model called it'}."
        lines += [BLANK, line((title, style), hang=2), line("  ", _told(request, name), hang=2)]
        miss = request.miss_of(name)
        if miss and name in skills and (change := change_since(catalog, skills[name], request)):
            lines.append(line("  ", (change, "ok"), hang=2))
        if miss and miss.sign is MissSign.ESTIMATE:
            lines.append(line("  ", (f"{ESTIMATE} It goes by today's text.", "muted"), hang=2))
    return [*lines, BLANK, line((_setting(request), "muted"))]


def _told(request: PastRequest, name: str) -> str:
    entry = request.entry(name)
    if request.listed is None:
        return "The log does not say how it was listed."
    if entry is None:
        return "It was not listed to the model."
    if not entry.text:
        return "It was listed by name only, so the model saw nothing of what it is for."
    return f"The model had been told: {one_line(entry.text)}"


def _setting(request: PastRequest) -> str:
    """What the model had to choose from."""
    past = request.conversation
    sentences = []
    if not request.logged.was_answered:
        sentences.append("No answer is logged, so nothing counts as missed.")
    elif not (request.called or request.refused):
        sentences.append("The model called no skill.")
    if request.listed is not None:
        bare = sum(not entry.text for entry in request.listed.values())
        by_name = f", {bare:,} by name only" if bare else ""
        sentences.append(f"It knew of {plural(len(request.listed), 'skill')}{by_name}.")
    facts = ", ".join(filter(None, (past.model, past.version and f"release {past.version}")))
    where = "" if past.folder else f" in {past.project}"
    sentences.append(f"The conversation began on {past.title}{where}{facts and f' ({facts})'}.")
    return " ".join(sentences)


def request_record(request: PastRequest) -> dict[str, object]:
    return {
        "conversation": request.conversation.id,
        "time": iso_time(request.when),
        "text": request.text,
        "called": request.called,
        "missed": [{"name": name, "evidence": _EVIDENCE[sign]} for name, sign in request.missed],
    }
