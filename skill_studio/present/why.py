"""Why a skill did not fire: the verdict, the chain behind it, and each cause with its fix."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from skill_studio.core.skill import State
from skill_studio.core.text import one_line
from skill_studio.diagnosis.finding import Finding, Severity
from skill_studio.diagnosis.why.answer import Explanation
from skill_studio.diagnosis.why.chain import StageStatus
from skill_studio.present.findings import finding_card, finding_lines, finding_record, gathered
from skill_studio.present.lines import BLANK, Line, heading, labelled, line
from skill_studio.present.records import reported_skill_record
from skill_studio.present.states import copy_lines, release_note, skill_label, state_label
from skill_studio.present.triggers import ranking_caveat_lines
from skill_studio.services.why import WhyAnswer
from skill_studio.triggers.lexical.ranking import Ranking

_STATUS_STYLES = {
    StageStatus.PASSED: "ok",
    StageStatus.BLOCKED: "bad bold",
    StageStatus.NOT_CHECKED: "warn",
    StageStatus.NOT_REACHED: "muted dim",
}
_LABEL_WIDTH = 17
_WORDY_CHAIN = 64


class WhyScreen(NamedTuple):
    """What the app adds to the page."""

    width: int
    verify_key: str
    fix_offer: Callable[[Finding], list[Line]]
    ranking_rows: Callable[[Ranking], list[Line]]


def subject_lines(answer: WhyAnswer) -> list[Line]:
    """The skill's name, tier and state, if there is a skill. The app has these in its tree."""
    why = answer.explanation
    skill = why.skill
    if skill is None:
        return []
    label = skill_label(skill) if why.state is skill.state else state_label(why.state)
    return [line((one_line(skill.name), "bold"), f"  {skill.tier}  ", label)]


def why_lines(answer: WhyAnswer, screen: WhyScreen | None = None) -> list[Line]:
    why = answer.explanation
    lines = [*_verdict(why), *_basis(answer, screen), BLANK]
    if why.file:
        style = "ok" if why.file.wakes else ""
        lines += [heading("File"), line((one_line(why.file.text), style)), BLANK]
    if why.prompt:
        lines += [heading("Prompt"), line(one_line(why.prompt.text))]
        if screen:
            lines += screen.ranking_rows(why.prompt.ranking)
        lines += [*ranking_caveat_lines(why.prompt.ranking), BLANK]
    if screen and screen.width < _WORDY_CHAIN:
        lines.append(_short_chain(why))
    else:
        lines += _chain(why)
    lines += _causes(answer, screen)
    lines += copy_lines(answer.catalog, answer.other_copies)
    if why.today:
        lines += _remarks("Today", [why.today])
    lines += _remarks("In the agent's logs", why.logs)
    lines += _remarks("What files cannot show", why.beyond_files)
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
    lines = [line((f"{sign} {one_line(why.headline)}", f"{style} bold"), hang=2)]
    if why.sequel:
        lines.append(line(f"  {one_line(why.sequel)}", hang=2))
    return lines


def _basis(answer: WhyAnswer, screen: WhyScreen | None) -> list[Line]:
    """How we know, and a warning if the logs are of another release than the rules."""
    lines = [line("  ", (one_line(answer.explanation.basis.how), "muted"), hang=2)]
    note = release_note(answer.catalog, screen.verify_key if screen else "")
    if note and not answer.is_verified:
        lines.append(line("  ", (note, "warn"), hang=2))
    return lines


def _chain(why: Explanation) -> list[Line]:
    lines = []
    for link in why.chain:
        label = f"{link.status.glyph} {link.label}"
        text = (one_line(link.text), "" if link.status is StageStatus.BLOCKED else "muted")
        lines.append(labelled(label, text, _LABEL_WIDTH, _STATUS_STYLES[link.status]))
    return lines


def _short_chain(why: Explanation) -> Line:
    runs = []
    for link in why.chain:
        unbreakable = f"{link.status.glyph} {link.label}".replace(" ", "\xa0")
        runs.append((f"{unbreakable}  ", _STATUS_STYLES[link.status]))
    return line(*runs)


def _causes(answer: WhyAnswer, screen: WhyScreen | None) -> list[Line]:
    causes = answer.explanation.causes
    excerpts = {id(found): excerpt for found, excerpt in causes}
    lines = []
    for group in gathered(found for found, _ in causes):
        excerpt = excerpts[id(group[0])]
        lines.append(BLANK)
        if screen:
            lines += finding_card(answer.catalog, group, excerpt, screen.width)
            lines += screen.fix_offer(group[0])
        else:
            lines += finding_lines(answer.catalog, group, excerpt)
    return lines


def _remarks(title: str, sentences: Sequence[str]) -> list[Line]:
    if not sentences:
        return []
    items = [line(("· ", "muted"), (one_line(each), "muted"), hang=2) for each in sentences]
    return [BLANK, heading(title), *items]


def why_record(answer: WhyAnswer) -> dict[str, object]:
    catalog = answer.catalog
    why = answer.explanation
    file = why.file
    prompt = why.prompt
    return {
        "name": why.name,
        "state": why.state,
        "evidence": why.basis.evidence,
        "how_known": why.basis.how,
        "release_note": release_note(catalog) or None,
        "causes": [finding_record(catalog, found) for found, _ in why.causes],
        "verdict": why.verdict,
        "blocked_by": why.blocked_by.code if why.blocked_by else None,
        "chain": [
            {"link": link.label, "status": link.status, "message": link.text} for link in why.chain
        ],
        "copies": [reported_skill_record(skill) for skill in why.copies],
        "file": file
        and {"path": file.path, "wakes": file.wakes, "pattern": file.pattern, "message": file.text},
        "prompt": prompt and {"place": prompt.place, "message": prompt.text},
        "today": why.today or None,
        "logs": why.logs,
        "beyond_files": why.beyond_files,
    }
