import time
from argparse import ArgumentParser
from datetime import UTC, datetime

from skill_studio.cli.context import CommandContext
from skill_studio.core.skill import Tier
from skill_studio.core.text import plural
from skill_studio.evidence.history import History, read_conversation, read_history
from skill_studio.evidence.log_differences import LogDifference, day
from skill_studio.evidence.past_conversation import PastConversation
from skill_studio.evidence.recent import release_note
from skill_studio.evidence.use_tally import Use
from skill_studio.sources.logs.log import LoggedListing

EXAMPLES = """\
skill-studio history
skill-studio history last       what was listed, touched and run in the newest conversation
skill-studio history 491bc20b --json
skill-studio history --all-projects"""
_SHOWN = 10
_ID_LENGTH = 8


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "conversation", nargs="?", metavar="ID", help='the start of a conversation\'s id, or "last"'
    )
    parser.add_argument(
        "--all-projects", action="store_true", help="the conversations and uses of every project"
    )


def run(context: CommandContext) -> int:
    catalog = context.catalog(nested=True)
    everywhere = context.options.all_projects
    if note := release_note(catalog):
        context.out.message(note)
    if context.options.conversation:
        chosen = read_conversation(catalog, context.options.conversation, everywhere=everywhere)
        if context.options.json:
            context.out.json(_conversation_record(chosen, has_entries=True))
        else:
            _print_conversation(context, chosen)
        return 0
    history = read_history(catalog, everywhere=everywhere)
    if context.options.json:
        context.out.json(_record(history))
    elif history.conversations or history.used:
        _print_overview(context, history)
    else:
        context.out.line(history.note)
    return 0


def _record(history: History) -> dict[str, object]:
    conversations = history.conversations
    return {
        "conversations": [_conversation_record(each, has_entries=False) for each in conversations],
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
        "last_used": use.last and _iso(use.last),
        "counted": use.counted.times,
        "last_counted": use.counted.last and _iso(use.counted.last),
    }


def _conversation_record(past: PastConversation, *, has_entries: bool) -> dict[str, object]:
    runs = [
        {"time": _iso(run.when), "name": run.name, "by": run.caller, "failed": run.failed}
        for run in past.runs
    ]
    return {
        "id": past.id,
        "path": past.path,
        "project": past.project,
        "time": _iso(past.started),
        "version": past.version,
        "model": past.model,
        "listings": [_listing_record(each, has_entries=has_entries) for each in past.listings],
        "runs": runs,
        "steps": past.steps,
    }


def _listing_record(listing: LoggedListing, *, has_entries: bool) -> dict[str, object]:
    record: dict[str, object] = {
        "time": _iso(listing.when),
        "initial": listing.is_initial,
        "names": [entry.name for entry in listing.entries],
    }
    if has_entries:
        record["listing"] = [entry.line for entry in listing.entries]
    return record


def _iso(when: float) -> str:
    return datetime.fromtimestamp(when, UTC).isoformat(timespec="seconds")


def _print_overview(context: CommandContext, history: History) -> None:
    total = len(history.conversations)
    shown = f"  the newest {_SHOWN}" if total > _SHOWN else ""
    context.out.line((plural(total, "conversation"), "bold"), (shown, "muted"))
    rows = []
    for past in history.conversations[:_SHOWN]:
        about = past.project if history.is_everywhere else past.version
        rows.append((past.id[:_ID_LENGTH], past.title, (about, "muted"), past.summary))
    context.out.table(rows, indent="  ")
    _print_uses(context, "Used", history.used)
    _print_uses(context, "Used elsewhere, or before these logs", history.used_elsewhere)
    _print_never_used(context, history)
    _print_differences(context, history)


def _print_uses(context: CommandContext, title: str, uses: list[Use]) -> None:
    rows = []
    for use in uses:
        last = day(use.last_anywhere) if use.last_anywhere else ""
        rows.append((use.name, use.summary, (last, "muted")))
    if rows:
        context.out.line()
        context.out.heading(title)
        context.out.table(rows, indent="  ")


def _print_never_used(context: CommandContext, history: History) -> None:
    if not history.never_used:
        return
    context.out.line()
    context.out.heading("Never used here")
    rows = []
    for use in history.never_used:
        if use.skill and use.skill.tier is not Tier.BUNDLED:
            listed = f"listed in {use.listed_in:,} of {len(history.conversations):,}"
            rows.append((use.name, (use.skill.tier, "muted"), listed))
    context.out.table(rows, indent="  ")
    if bundled := len(history.never_used) - len(rows):
        context.out.line((f"  {plural(bundled, 'bundled skill')}", "muted"))


def _print_differences(context: CommandContext, history: History) -> None:
    if history.compared is None:
        return
    verb = "differs from" if history.differences else "agrees with"
    context.out.line()
    context.out.heading(
        f"The listing logged on {day(history.compared.started)} {verb} our prediction"
    )
    rows = []
    for difference in history.differences:
        style = "muted" if difference.explanation else "warn"
        rows.append((difference.name, (difference.sentence, style)))
    context.out.table(rows, indent="  ", cut=False)


def _print_conversation(context: CommandContext, past: PastConversation) -> None:
    about = f"  {past.id}  {past.version}  {past.model}".rstrip()
    context.out.line((past.title, "bold"), (about, "muted"))
    for moment in past.timeline:
        clock = time.strftime("%H:%M:%S", time.localtime(moment.when))
        context.out.table([((clock, "muted"), moment.summary)], indent="  ")
        context.out.table([((line, "muted"),) for line in moment.lines], indent="    ")
