"""Why a skill did not fire in one past conversation, from that conversation's log."""

from dataclasses import replace

from skill_studio.core.cause import Cause
from skill_studio.core.skill import Skill, State
from skill_studio.core.text import plural
from skill_studio.diagnosis.causes import Stage, finding_of
from skill_studio.diagnosis.finding import Finding
from skill_studio.diagnosis.why.answer import Explanation, ShownFinding
from skill_studio.diagnosis.why.chain import ChainLink, StageStatus
from skill_studio.diagnosis.why.choice import PASSED_OVER, RequestOutcome
from skill_studio.diagnosis.why.concerns import shows_when_run
from skill_studio.diagnosis.why.explanation import explain
from skill_studio.engine.catalog import Catalog
from skill_studio.evidence.basis import Basis, Evidence, state_shown
from skill_studio.evidence.log_differences import Since
from skill_studio.evidence.past_conversation import PastConversation, Story


def explain_past(catalog: Catalog, subject: str | Skill, past: PastConversation) -> Explanation:
    today = explain(catalog, subject)
    name = today.skill.name if today.skill else today.name.removeprefix("/")
    story = past.story_of(name)
    if not past.listings and not story.was_called:
        lead = f"The log of {past.title} holds no listing, so it cannot tell."
        sequel = f"Today: {today.verdict}"
        return replace(today, headline=lead, sequel=sequel, basis=Basis(lead=lead))

    since = Since(catalog, past.started)
    copies = list(today.copies)
    change = since.own_change(copies)
    if not change and copies and story.entry is None:
        change = since.moved(copies)
    cause, reason = _cause(today, past, story, change, since.removal)
    state = state_shown(story.entry is not None or story.was_called, story.is_described)
    if story.was_called and story.entry is None:
        state = State.ACTIVE
    causes: tuple[ShownFinding, ...] = (ShownFinding(cause, None),) if cause else ()
    if cause and cause is today.blocked_by:
        causes = today.causes[:1]
        if today.state is not State.UNKNOWN:
            state = today.state
    concern = None if cause or change else _concern(today, story)
    if concern:
        reason = f"{reason} By today's files: {today.headline}".lstrip()
        causes = today.causes
    choice = _choice(story)
    how = f"Logged: conversation {past.short_id}"
    how += f", by release {past.version}." if past.version else "."
    return replace(
        today,
        headline=f"In the conversation of {past.title} {story.clause}. {reason}".strip(),
        blocked_by=cause,
        sequel="",
        concern=concern,
        is_assumed=False,
        is_mistyped=False,
        choice=choice,
        chain=(*_listing_links(story), choice.link, _runs_link(today)),
        causes=causes,
        basis=Basis(Evidence.LOGGED, how, state=state),
        seen_blocked=not story.was_called and (story.was_refused or not story.is_described),
        today="" if concern or (cause and cause is today.blocked_by) else today.verdict,
    )


def _cause(
    today: Explanation, past: PastConversation, story: Story, change: str, removal: str
) -> tuple[Finding | None, str]:
    """The cause of what the log shows, if we can tell it, and a sentence on it.

    A log shows what happened, not why. Today's files say why if they are as they were.
    """
    if story.was_called:
        return None, ""
    blocker = today.blocked_by
    if story.was_refused:
        if blocker and not change:
            return blocker, f"By today's files: {blocker.message}"
        return None, "The call was refused, was not approved, or named no skill."
    if story.is_described:
        return None, "The model could see it, so that was the model's own choice."
    if story.entry:
        return _without_description(today, change)
    if change:
        return None, f"Today's files cannot say why. {change}"
    if blocker is None or today.state.is_listed:
        if removal:
            return None, f"Today's files cannot say why. {removal}"
        return None, "No change that we see explains it: that run may have had other flags."
    if today.state.can_wake:
        if not past.steps:
            return blocker, "No file was touched, so nothing woke it."
        return blocker, f"The agent touched {plural(len(past.steps), 'file')}, and none woke it."
    return blocker, f"By today's files: {blocker.message}"


def _concern(today: Explanation, story: Story) -> Finding | None:
    """Today's concern, if it bears on how far the skill got then."""
    concern = today.concern
    if concern is None or today.is_assumed or not (story.is_described or story.was_called):
        return None
    has_run = story.was_called or story.was_typed
    return concern if shows_when_run(concern) == has_run else None


def _without_description(today: Explanation, change: str) -> tuple[Finding, str]:
    blocker = today.blocked_by
    is_by_choice = today.skill is not None and today.skill.cause is not Cause.OVER_BUDGET
    if blocker and today.state is State.NAME_ONLY and is_by_choice and not change:
        return blocker, f"By today's files: {blocker.message}"
    if today.skill and today.skill.cause is Cause.DESCRIPTIONS_OMITTED and today.skill.reason:
        text = today.skill.reason.text
        return finding_of(Cause.DESCRIPTIONS_OMITTED, text, today.skill.id), text
    # Today's figures are not that conversation's, so none is given.
    reason = "The listing was over its budget, so the model saw nothing of what it is for."
    if change:
        reason = f"A full budget does that, and so can a setting. {change}"
    skill_id = today.skill.id if today.skill else ""
    return finding_of(Cause.OVER_BUDGET, "It was listed by name only.", skill_id), reason


def _listing_links(story: Story) -> tuple[ChainLink, ChainLink]:
    if story.entry is None:
        absent = ChainLink("listed", StageStatus.BLOCKED, "In none of its listings")
        return absent, ChainLink("described", StageStatus.NOT_REACHED, "")
    when = "In a later listing" if story.is_late else "In the first listing"
    listed = ChainLink("listed", StageStatus.PASSED, when)
    if story.is_described:
        return listed, ChainLink("described", StageStatus.PASSED, "The model saw its description")
    return listed, ChainLink("described", StageStatus.BLOCKED, "Only its name was sent")


def _choice(story: Story) -> RequestOutcome:
    if story.was_called:
        return RequestOutcome(StageStatus.PASSED, "By the log: called", "")
    if story.was_refused:
        return RequestOutcome(StageStatus.PASSED, "By the log: called in vain", "")
    if story.is_described:
        return PASSED_OVER
    return RequestOutcome(StageStatus.NOT_REACHED, "", "")


def _runs_link(today: Explanation) -> ChainLink:
    """The last link. What a skill did after its call is not read from the log."""
    link = today.chain[-1]
    if link.label != Stage.RUNS.value or link.status is StageStatus.NOT_REACHED:
        return ChainLink(Stage.RUNS.value, StageStatus.NOT_CHECKED, "The log does not tell")
    return link._replace(text=f"Today: {link.text}")
