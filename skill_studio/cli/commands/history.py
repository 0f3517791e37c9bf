from skill_studio.cli.command import Shown, argument, command, flag
from skill_studio.cli.context import CommandContext
from skill_studio.core.skill import Tier
from skill_studio.core.text import plural
from skill_studio.evidence.history import History, Use
from skill_studio.present import history as wording
from skill_studio.present.lines import BLANK
from skill_studio.present.states import release_note
from skill_studio.services.history import read_conversation, read_history

EXAMPLES = """\
skill-studio history
skill-studio history last       what was listed, touched and run in the newest conversation
skill-studio history 491bc20b --json
skill-studio history --all-projects"""
_SHOWN = 10
_ID_LENGTH = 8


@command("history", EXAMPLES, shows=Shown.LISTING)
@argument("conversation", "ID", 'the start of a conversation\'s id, or "last"', nargs="?")
@flag("--all-projects", "the conversations and uses of every project")
def run(context: CommandContext) -> int:
    catalog = context.catalog(nested=True)
    everywhere = context.options.all_projects
    if note := release_note(catalog):
        context.out.message(note)
    if context.options.conversation:
        chosen = read_conversation(catalog, context.options.conversation, everywhere=everywhere)
        context.show(
            lambda: wording.conversation_lines(chosen, with_id=True),
            lambda: wording.conversation_record(chosen, has_entries=True),
        )
        return 0
    history = read_history(catalog, everywhere=everywhere)
    if context.options.json:
        context.out.json(wording.history_record(history))
    elif history.conversations or history.used:
        _print_history(context, history)
    else:
        context.out.line(history.note)
    return 0


def _print_history(context: CommandContext, history: History) -> None:
    out = context.out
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
        rows.append((past.id[:_ID_LENGTH], past.title, (about, "muted"), summary))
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
