from collections.abc import Sequence
from functools import partial

from skill_studio.cli.command import Shown, argument, command, flag
from skill_studio.cli.context import CommandContext
from skill_studio.core.phrases import brief
from skill_studio.core.skill import Tier
from skill_studio.core.text import plural
from skill_studio.evidence.history import History, Use
from skill_studio.evidence.past_conversation import PastConversation
from skill_studio.evidence.requests import PastRequest
from skill_studio.present import history as wording
from skill_studio.present.lines import BLANK, line
from skill_studio.present.requests import outcome_runs, request_record
from skill_studio.present.states import release_note
from skill_studio.services.history import read_conversation, read_history
from skill_studio.services.misses import RequestFinder

EXAMPLES = """\
skill-studio history
skill-studio history last       what was listed, touched and run in the newest conversation
skill-studio history --requests
skill-studio history 491bc20b --json
skill-studio history --all-projects"""
_SHOWN = 10
_MOST_REQUESTS = 30
_LONGEST_REQUEST = 200


@command("history", EXAMPLES, shows=Shown.LISTING)
@argument("conversation", "ID", 'the start of a conversation\'s id, or "last"', nargs="?")
@flag("--all-projects", "the conversations and uses of every project")
@flag("--requests", "also print your own requests, with what fired and what was missed")
def run(context: CommandContext) -> int:
    catalog = context.catalog(nested=True)
    everywhere = context.options.all_projects
    if note := release_note(catalog):
        context.out.message(note)
    if context.options.conversation:
        chosen = read_conversation(catalog, context.options.conversation, everywhere=everywhere)
        conversations: Sequence[PastConversation] = [chosen]
        record = partial(wording.conversation_record, chosen, has_entries=True)
        print_rest = partial(context.out.lines, wording.conversation_lines(chosen, with_id=True))
    else:
        history = read_history(catalog, everywhere=everywhere)
        conversations = history.conversations
        record = partial(wording.history_record, history)
        print_rest = partial(_print_history, context, history)
    is_asked = context.options.requests
    requests = RequestFinder().in_conversations(catalog, conversations) if is_asked else []
    if context.options.json:
        added = {"requests": list(map(request_record, requests))} if is_asked else {}
        context.out.json(record() | added)
        return 0
    if is_asked and conversations:
        _print_requests(context, requests, None if context.options.conversation else _MOST_REQUESTS)
    print_rest()
    return 0


def _print_requests(context: CommandContext, requests: list[PastRequest], most: int | None) -> None:
    out, shown = context.out, requests[:most]
    note = f"the newest {most}; --json has more" if len(shown) < len(requests) else ""
    out.heading(plural(len(requests), "request"), note)
    for request in shown:
        when = f"  {request.title}  "
        out.lines(
            [
                line((when, "muted"), brief(request.text, _LONGEST_REQUEST), hang=len(when)),
                line(" " * len(when), *outcome_runs(request), hang=len(when)),
            ]
        )
    out.line()


def _print_history(context: CommandContext, history: History) -> None:
    out = context.out
    if not (history.conversations or history.used):
        out.line(history.note)
        return
    _print_conversations(context, history)
    out.lines([BLANK, wording.used_heading(history)])
    _print_uses(context, history.used)
    if not history.used:
        out.lines([wording.NOTHING_RAN])
    if elsewhere := history.used_elsewhere:
        out.section(wording.USED_ELSEWHERE, f"{len(elsewhere):,}")
        _print_uses(context, elsewhere)
    if never := history.never_used:
        out.section(wording.NEVER_USED, f"{len(never):,}")
        _print_never_used(context, never, len(history.conversations))
    out.lines(wording.difference_lines(history))


def _print_conversations(context: CommandContext, history: History) -> None:
    total = len(history.conversations)
    shown = f"the newest {_SHOWN}" if total > _SHOWN else ""
    context.out.heading(plural(total, "conversation"), shown)
    rows = []
    for past in history.conversations[:_SHOWN]:
        about = past.project if history.is_everywhere else past.version
        summary = wording.conversation_summary(past)
        rows.append((past.short_id, past.title, (about, "muted"), summary))
    context.out.table(rows, indent="  ")


def _print_uses(context: CommandContext, uses: list[Use]) -> None:
    rows = [(use.name, wording.use_summary(use), (wording.last_day(use), "muted")) for use in uses]
    context.out.table(rows, indent="  ")


def _print_never_used(context: CommandContext, uses: list[Use], conversations: int) -> None:
    rows = []
    for use in uses:
        if use.skill and use.skill.tier is not Tier.BUNDLED:
            listed = f"listed in {use.listed_in:,} of {conversations:,}"
            rows.append((use.name, (use.skill.tier, "muted"), listed))
    context.out.table(rows, indent="  ")
    if bundled := len(uses) - len(rows):
        context.out.line((f"  {plural(bundled, 'bundled skill')}", "muted"))
