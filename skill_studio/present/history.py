"""What the agent's logs show, of one conversation and of many."""

import time
from datetime import UTC, datetime

from skill_studio.core.text import one_line, plural
from skill_studio.evidence.history import History, Use
from skill_studio.evidence.log_differences import LogDifference, day
from skill_studio.evidence.past_conversation import Moment, PastConversation
from skill_studio.present.lines import BLANK, Line, heading, line
from skill_studio.sources.logs.log import LoggedListing

USED_ELSEWHERE = "Used elsewhere, or before these logs"
NEVER_USED = "Never used"
NOTHING_RAN = line(("No skill has run here.", "muted"))
_LATEST_MOMENTS = 4


def conversation_summary(past: PastConversation) -> str:
    ran = dict.fromkeys(run.name for run in past.runs if not run.failed)
    files = plural(len(past.steps), "file")
    return f"{len(past.listed):,} listed, {files}, ran {', '.join(ran) or 'none'}"


def conversation_lines(past: PastConversation, *, with_id: bool = False) -> list[Line]:
    """What happened, in order, and then each listing as it was sent."""
    facts = [past.version, past.model]
    if with_id:
        facts.insert(0, past.id)
    lines = [heading(past.title, " · ".join(filter(None, facts)))]
    sent: list[Line] = []
    for moment in past.timeline:
        lines.append(_moment_line(moment))
        if moment.lines:
            sent += [BLANK, heading("Listed", _clock(moment))]
            sent += [line(one_line(entry), hang=2) for entry in moment.lines]
    return lines + sent


def latest_lines(past: PastConversation) -> list[Line]:
    """The last few things that the agent did, however long its conversation grows."""
    moments = [_moment_line(each) for each in past.timeline[-_LATEST_MOMENTS:]]
    if not moments:
        return []
    return [heading("Latest", past.title), *moments, BLANK]


def used_heading(history: History) -> Line:
    return heading("Ran", f"in {plural(len(history.conversations), 'conversation')}")


def use_summary(use: Use) -> str:
    """Its uses, which the agent counts, and then the runs that these logs show."""
    counts = {"by the model": use.by_model, "by you": use.by_user, "in vain": use.failed}
    parts = [plural(use.counted.times, "use")] if use.counted.times else []
    if runs := [f"{count:,} {how}" for how, count in counts.items() if count]:
        parts.append(f"logged runs: {', '.join(runs)}")
    said = "; ".join(parts) or "never used"
    return said if use.skill else f"{said} (not installed here)"


def last_day(use: Use) -> str:
    """The day of its last use in any project; empty if none is known."""
    last = max(filter(None, (use.last, use.counted.last)), default=None)
    return day(last) if last else ""


def difference_lines(history: History) -> list[Line]:
    """How the newest logged listing stands against our prediction."""
    if history.compared is None:
        return []
    lines = [BLANK, heading("Against our prediction", history.compared.title)]
    for difference in history.differences:
        style = "muted" if difference.explanation else "warn"
        sentence = (one_line(difference.sentence), style)
        lines.append(line(f"{difference.name}  ", sentence, hang=2))
    if not history.differences:
        lines.append(line(("The logged listing is just what we predict.", "ok")))
    return lines


def _moment_line(moment: Moment) -> Line:
    style = "ok" if moment.lines else ""
    return line((f"{_clock(moment)}  ", "muted"), (moment.summary, style), hang=10)


def _clock(moment: Moment) -> str:
    return time.strftime("%H:%M:%S", time.localtime(moment.when))


def history_record(history: History) -> dict[str, object]:
    conversations = history.conversations
    return {
        "conversations": [conversation_record(each, has_entries=False) for each in conversations],
        "skills": [_use_record(use) for use in history.uses],
        "never_used": [use.name for use in history.never_used],
        "differences": [_difference_record(each) for each in history.differences],
    }


def _difference_record(difference: LogDifference) -> dict[str, object]:
    return {
        "name": difference.name,
        "logged": difference.logged,
        "predicted": difference.predicted,
        "explained": bool(difference.explanation),
        "message": difference.sentence,
    }


def _use_record(use: Use) -> dict[str, object]:
    return {
        "name": use.name,
        "installed": bool(use.skill),
        "by_model": use.by_model,
        "by_user": use.by_user,
        "failed": use.failed,
        "listed_in": use.listed_in,
        "last_used": use.last and iso_time(use.last),
        "counted": use.counted.times,
        "last_counted": use.counted.last and iso_time(use.counted.last),
    }


def conversation_record(past: PastConversation, *, has_entries: bool) -> dict[str, object]:
    runs = [
        {"time": iso_time(run.when), "name": run.name, "by": run.caller, "failed": run.failed}
        for run in past.runs
    ]
    return {
        "id": past.id,
        "path": past.path,
        "project": past.project,
        "time": iso_time(past.started),
        "version": past.version,
        "model": past.model,
        "listings": [_listing_record(each, has_entries=has_entries) for each in past.listings],
        "runs": runs,
        "steps": past.steps,
    }


def _listing_record(listing: LoggedListing, *, has_entries: bool) -> dict[str, object]:
    record: dict[str, object] = {
        "time": iso_time(listing.when),
        "initial": listing.is_initial,
        "names": [entry.name for entry in listing.entries],
    }
    if has_entries:
        record["listing"] = [entry.line for entry in listing.entries]
    return record


def iso_time(when: float) -> str:
    return datetime.fromtimestamp(when, UTC).isoformat(timespec="seconds")
