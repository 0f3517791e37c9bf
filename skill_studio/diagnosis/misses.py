"""A skill's last missed request as a finding: a warning while it is recent, and unmended."""

from collections.abc import Iterable

from skill_studio.core.cause import Cause
from skill_studio.core.phrases import brief, short_name_list
from skill_studio.core.skill import Skill
from skill_studio.core.text import UNSAFE, one_line, text_of
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.instructions import instruction_files
from skill_studio.evidence.past_conversation import runnable_by_name
from skill_studio.evidence.requests import Miss, PastRequest
from skill_studio.sources.logs.index import modified

RECENT_SECONDS = 14 * 86_400
_LONGEST_QUOTE = 160


def last_misses(catalog: Catalog, requests: Iterable[PastRequest]) -> list[Finding]:
    """For each skill that missed a request: its last miss that is a problem, or else its last.

    The requests come newest first.
    """
    skills = runnable_by_name(catalog)
    last: dict[str, Finding] = {}
    for request in requests:
        is_old = request.when < catalog.world.now - RECENT_SECONDS
        for miss in request.missed:
            known = last.get(miss.name)
            if miss.name not in skills or (known and (known.is_problem or is_old)):
                continue
            found = _of_miss(catalog, skills[miss.name], request, miss, is_old=is_old)
            if known is None or found.is_problem:
                last[miss.name] = found
    return sorted(last.values(), key=lambda found: -found.missed_at)


def instruction_for(skill: Skill, request: str) -> str:
    """The line that tells the model to use a skill for a request."""
    # Inside a code span, the agent takes no @word for a file to import.
    return f"- Use the `{skill.name}` skill for requests such as: `{_quote(request)}`"


def _quote(request: str) -> str:
    return brief(UNSAFE.sub(" ", request), _LONGEST_QUOTE).replace("`", "'")


def passed_over(skill: Skill, message: str, request: str, rival: str) -> Finding:
    """The finding for a request that does not reach a skill. `rival` is what it reaches."""
    found = finding_of(Cause.PASSED_OVER, message, skill.id, skill.path)
    return found._replace(line=skill.header.line_of("description"), key=rival, request=request)


def _of_miss(
    catalog: Catalog, skill: Skill, request: PastRequest, miss: Miss, *, is_old: bool
) -> Finding:
    sentences = [f"Missed on {request.title}: {miss.sign.value}."]
    entry = request.entry(skill.name)
    if entry and not entry.text:
        sentences.append("It was listed by name only.")
    if request.rivals:
        sentences.append(f"The model called {short_name_list(request.rivals)}.")
    change = change_since(catalog, skill, request)
    message = " ".join(filter(None, (*sentences, change)))
    found = passed_over(skill, message, request.text, next(iter(request.rivals), ""))
    found = found._replace(missed_at=request.when)
    if change or is_old:
        found = found._replace(severity=Severity.HINT)
    return found.without_secrets()


def change_since(catalog: Catalog, skill: Skill, request: PastRequest) -> str:
    """A sentence on what has changed that bears on a miss; empty if nothing has."""
    then, now = request.entry(skill.name), catalog.entries.get(skill.id)
    if not skill.state.is_offered:
        return "It is no longer offered."
    # A skill on standby has no entry until it wakes.
    text = now.text if now else catalog.rules.lister.whole_text(skill)
    if then and then.text and skill.path and modified(skill.path) > request.when:
        # Either may have been cut short, by the budget and not by an edit.
        shorter, longer = sorted((one_line(then.text), one_line(text)), key=len)
        is_cut = not shorter or (shorter.endswith("…") and longer.startswith(shorter[:-1]))
        if shorter != longer and not is_cut:
            return "Its description has changed since."
    settings = (file.path for file in catalog.survey.settings.files)
    # A skill that was typed gets room for a while, which is no remedy.
    if then and not then.text and text and any(modified(at) > request.when for at in settings):
        return "It has its description now."
    if request.rivals and not any(offered_copy(catalog, name) for name in request.rivals):
        return f"{short_name_list(request.rivals)} is no longer offered."
    return _told_since(catalog, skill, request)


def offered_copy(catalog: Catalog, name: str) -> Skill | None:
    """The skill of this name that the model is told of, now or once it wakes."""
    return next((each for each in catalog.by_name.get(name, ()) if each.state.is_offered), None)


def _told_since(catalog: Catalog, skill: Skill, request: PastRequest) -> str:
    """No log holds the instructions, so only a line that quotes the request is known to be new."""
    for path in instruction_files(catalog).values():
        data = catalog.reader.read(path) if modified(path) > request.when else None
        if isinstance(data, bytes) and instruction_for(skill, request.text) in text_of(data):
            return f"{catalog.world.pretty(path)} now says to use it for this request."
    return ""
