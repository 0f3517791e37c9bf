"""A skill's last missed request as a finding: a warning while it is recent, and unmended."""

import re
from collections.abc import Iterable

from skill_studio.core.cause import Cause
from skill_studio.core.phrases import short_name_list
from skill_studio.core.skill import Skill
from skill_studio.core.text import one_line, text_of
from skill_studio.diagnosis.causes import finding_of
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.engine.catalog import Catalog
from skill_studio.engine.instructions import instruction_files
from skill_studio.evidence.past_conversation import runnable_by_name
from skill_studio.evidence.requests import Miss, PastRequest
from skill_studio.sources.logs.index import modified

RECENT_SECONDS = 14 * 86_400


def last_misses(catalog: Catalog, requests: Iterable[PastRequest]) -> list[Finding]:
    """One finding for each skill that missed any of the requests, which come newest first."""
    skills = runnable_by_name(catalog)
    last: dict[str, tuple[PastRequest, Miss]] = {}
    for request in requests:
        for miss in request.missed:
            if miss.name in skills:
                last.setdefault(miss.name, (request, miss))
    return [_of_miss(catalog, skills[name], *missed) for name, missed in last.items()]


def passed_over(skill: Skill, message: str, request: str, rival: str) -> Finding:
    """The finding for a request that does not reach a skill. `rival` is what it reaches."""
    found = finding_of(Cause.PASSED_OVER, message, skill.id, skill.path)
    return found._replace(line=skill.header.line_of("description"), key=rival, request=request)


def _of_miss(catalog: Catalog, skill: Skill, request: PastRequest, miss: Miss) -> Finding:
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
    if change or request.when < catalog.world.now - RECENT_SECONDS:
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
    if request.rivals and not any(_is_offered(catalog, name) for name in request.rivals):
        return f"{short_name_list(request.rivals)} is no longer offered."
    return _told_since(catalog, skill, request.when)


def _is_offered(catalog: Catalog, name: str) -> bool:
    return any(each.state.is_offered for each in catalog.by_name.get(name, ()))


def _told_since(catalog: Catalog, skill: Skill, when: float) -> str:
    # The name may be a plain word, so it counts only where it is marked as a skill's.
    name = re.escape(skill.name)
    naming = re.compile(rf"`[/$]?{name}`|(?<![\w:-]){name} (?:skill|技能)")
    for path in instruction_files(catalog).values():
        data = catalog.reader.read(path) if modified(path) > when else None
        if isinstance(data, bytes) and naming.search(text_of(data)):
            return f"{catalog.world.pretty(path)} names it, and has changed since."
    return ""
